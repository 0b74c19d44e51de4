"""What the fork server preloads. Importing this loads pytyr, so the server never does."""

from importlib.util import find_spec
from typing import Any

from mcp_shared.jobs import Handler
from pytyr_mcp.generators.inspection import describe, list_profiles
from pytyr_mcp.generators.job import DESCRIBE, LIST
from pytyr_mcp.runner import READY
from pytyr_mcp.sampling.forms import find_forms
from pytyr_mcp.sampling.job import FORMS, SAMPLE
from pytyr_mcp.sampling.sampler import sample

HANDLERS: list[Handler[Any, Any]] = [
    Handler(READY, lambda nothing, _context: nothing),
    Handler(LIST, list_profiles),
    Handler(DESCRIBE, describe),
    Handler(FORMS, find_forms),
    Handler(SAMPLE, sample),
]

if find_spec("pytyr"):  # generators also work where it is not built
    from pytyr_mcp.exploring.explorer import explore
    from pytyr_mcp.exploring.job import EXPLORE
    from pytyr_mcp.labelling.batch import label_batch
    from pytyr_mcp.labelling.job import LABEL
    from pytyr_mcp.proving.job import PROVE
    from pytyr_mcp.proving.prover import prove

    HANDLERS += [Handler(PROVE, prove), Handler(LABEL, label_batch), Handler(EXPLORE, explore)]
