"""What the kernels' arrays are made of."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def record(**fields: str) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


def new_control(kind: np.dtype[Any], random: np.random.Generator) -> Array:
    """One record of zeros, but for the state of the kernel's random numbers."""
    control = np.zeros(1, kind)
    control["random"] = random.integers(1, 2**63)
    return control


def starts_of(owners: Array, count: int) -> Array:
    """Where each owner's items begin, once they are sorted by owner."""
    return np.array(np.r_[0, np.cumsum(np.bincount(owners, minlength=count))], np.uint32)
