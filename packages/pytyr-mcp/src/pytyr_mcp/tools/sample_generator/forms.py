"""The canonical forms of problems, by which repeats are known."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from mcp_shared.contract import InvalidInput
from mcp_shared.jobs import JobContext
from mcp_shared.pddl import Task, TaskReader, read_domain
from mcp_shared.processes import Crash, Pool
from pytyr_mcp.tools.sample_generator.schema import Form, Forms, FormsRequest

FormOf = Callable[[Task], Form]


def form_function(domain: Task) -> FormOf:
    # Loading igraph takes longer than most calls that have no use for it. If it finds matplotlib,
    # it loads that too, which takes five times as long.
    with _hidden("matplotlib"):
        from pytyr_mcp.tools.sample_generator.canonical import canonical_form

    return partial(canonical_form, constants=frozenset(domain.objects))


def find_forms(request: FormsRequest, context: JobContext[Forms]) -> Forms:
    form_of = form_function(read_domain(request.domain))
    work = partial(_form_at, request.problems, TaskReader(request.domain), form_of)
    positions = range(len(request.problems))
    with Pool(work, context.cores, context.memory_bytes) as pool:
        found = dict(pool.map(positions, request.seconds_each))
    forms = (found[position] for position in positions)
    return Forms(forms=[None if isinstance(form, Crash) else form for form in forms])


def _form_at(
    problems: list[str], reader: TaskReader, form_of: FormOf, position: int
) -> Form | None:
    try:
        return form_of(reader.read(problems[position])[0])
    except InvalidInput:
        return None


@contextmanager
def _hidden(module: str) -> Iterator[None]:
    modules: dict[str, Any] = sys.modules
    is_hidden = modules.setdefault(module, None) is None
    try:
        yield
    finally:
        if is_hidden:
            del modules[module]
