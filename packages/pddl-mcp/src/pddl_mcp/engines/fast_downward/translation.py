"""Fast Downward's translator, run in this process since starting it costs more than it does."""

from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from fast_downward.translate import main, normalize, options, pddl_parser

from mcp_shared.pddl import Task, engine_copy
from pddl_mcp.engines.fast_downward.configurations import AXIOMS, CONDITIONAL_EFFECTS
from pddl_mcp.engines.fast_downward.pruning import Operator, usable_operators


def translate(task: Task, target: Path) -> set[str]:
    """Write the task for the search binary, and name the features that some searches refuse."""
    domain, problem = map(str, write_task(task))
    options.set_options([domain, problem])
    parsed = pddl_parser.open(domain, problem)
    normalize.normalize(parsed)
    sas = main.pddl_to_sas(parsed)
    features = {AXIOMS} if sas.axioms else set()
    if any(condition for each in sas.operators for *_, condition in each.pre_post):
        features.add(CONDITIONAL_EFFECTS)
    if not features:
        _prune(sas)
    with target.open("w") as file:
        sas.output(file)
    return features


def _prune(sas: Any) -> None:
    operators = [
        Operator(
            dict(each.get_applicability_conditions()),
            {variable: value for variable, _, value, _ in each.pre_post},
        )
        for each in sas.operators
    ]
    start, goal = dict(enumerate(sas.init.values)), dict(sas.goal.pairs)
    usable = usable_operators(sas.variables.ranges, start, goal, operators)
    print(f"Pairs of facts leave {len(usable)} of {len(operators)} operators.")
    sas.operators = [sas.operators[number] for number in usable]


def new_folder() -> Path:
    return Path(mkdtemp(dir=Path.cwd()))


def write_task(task: Task) -> tuple[Path, Path]:
    folder, copy = new_folder(), engine_copy(task)
    domain, problem = folder / "domain.pddl", folder / "problem.pddl"
    domain.write_text(copy.domain)
    problem.write_text(copy.problem)
    return domain, problem
