"""What a generator takes."""

from typing import Any

from pydantic import BaseModel

Settings = dict[str, Any]
"""A config: the keyword arguments of one call of `make_problem`."""


class Parameter(BaseModel):
    name: str
    type: str | None
    required: bool
    default: Any = None


class Profile(BaseModel):
    """What loading a generator shows."""

    licence: str = "not stated"
    signature: str | None = None
    parameters: list[Parameter] = []
    about: str = ""
    unusable: str | None = None
    """Why it cannot be sampled."""

    @property
    def takes_seed(self) -> bool:
        return any(each.name == "seed" for each in self.parameters)
