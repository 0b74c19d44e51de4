"""The canonical forms of problems, by which repeats are known."""

from collections.abc import Callable
from functools import partial

from mcp_shared.contract import InvalidInput
from mcp_shared.jobs import JobContext
from mcp_shared.pddl import Task, read_domain, read_task
from mcp_shared.processes import Crash, Pool
from pytyr_mcp.sampling.job import Form, Forms, FormsRequest

FormOf = Callable[[Task], Form]


def form_function(domain: Task) -> FormOf:
    # Loading igraph takes longer than most calls that have no use for it.
    from pytyr_mcp.sampling.canonical import canonical_form

    return partial(canonical_form, constants=frozenset(domain.objects))


def find_forms(request: FormsRequest, context: JobContext[Forms]) -> Forms:
    work = partial(_form_of_problem, request, form_function(read_domain(request.domain)))
    positions = range(len(request.problems))
    with Pool(work, context.cores, context.memory_bytes) as pool:
        found = dict(pool.map(positions, request.seconds_each))
    forms = (found[position] for position in positions)
    return Forms(forms=[None if isinstance(form, Crash) else form for form in forms])


def _form_of_problem(request: FormsRequest, form_of: FormOf, position: int) -> Form | None:
    try:
        return form_of(read_task(request.domain, request.problems[position])[0])
    except InvalidInput:
        return None
