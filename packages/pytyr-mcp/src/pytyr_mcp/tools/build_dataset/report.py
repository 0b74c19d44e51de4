"""A data set's reply, its page and its README."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from mcp_shared.contract import Finding, Outcome
from mcp_shared.files.runs import Run
from pytyr_mcp.calls.envelope import SUMMARY_FILES, Part, add_page, verbatim, write_summaries
from pytyr_mcp.pictures.dataset import Tally, dataset_sections
from pytyr_mcp.tools.build_dataset.schema import DatasetArguments, DatasetResult
from pytyr_mcp.tools.build_dataset.tables import STATES_FILE, TASKS_FILE

README, DOMAIN = "README.md", "domain.pddl"

_GUIDE = f"""`{TASKS_FILE}` has a row for each task of `{DOMAIN}`, and `{STATES_FILE}` one for each
labelled state. Join them on `task`. `cost_to_go` is the least possible where `exact` is true, and
otherwise the cost of some plan, or null. `seen_in` names the earliest other split that has the same
state and goal up to renaming: leave such rows out of a test."""


@dataclass(frozen=True)
class Dataset:
    generator: str
    licence: str | None
    splits: Mapping[str, Tally]
    dropped: Counter[str]
    resumed: int
    remaining: int

    def total(self, name: str) -> int:
        return sum(getattr(each, name) for each in self.splits.values())


def report(
    run: Run, arguments: DatasetArguments, data: Dataset, outcome: Outcome, findings: list[Finding]
) -> DatasetResult:
    tasks, states, exact = map(data.total, ("tasks", "states", "exact"))
    splits = {name: _counts(tally) for name, tally in data.splits.items()}
    headline: Part = {"resumed": data.resumed, "remaining": data.remaining}
    paths: Part = {"output_dir": str(run.folder)} | SUMMARY_FILES
    files = {"tasks_parquet": TASKS_FILE, "states_parquet": STATES_FILE, "readme": README}
    call = arguments.model_dump(exclude={"output_dir", "resume", "max_total_seconds"})
    note = (
        f"{tasks:,} of {tasks + data.remaining:,} tasks are labelled. "
        f"They have {states:,} states, of which {exact:,} are exact."
    )
    unverified = tasks + states - data.total("verified_tasks") - data.total("verified_states")
    result = DatasetResult.wrap(
        outcome,
        [*findings, *_unsettled(run, arguments, data, unverified)],
        verified=bool(tasks) and not (data.remaining or unverified),
        primary=headline | {"tasks": tasks, "states": states},
        summary=headline | {"metadata": call, "splits": splits},
        artifacts=paths | files | {"domain": DOMAIN},
        prompt_summary=headline | paths | {"note": note},
        splits=splits,
        dropped=dict(data.dropped),
        licence=data.licence,
        output_dir=str(run.folder),
        **headline,
    )
    facts = {"generator": data.generator, "licence": data.licence or "not yet known"}
    blocks = [
        "# Planning tasks with labelled states",
        verbatim("\n".join(f"{name}: {value}" for name, value in facts.items())),
        _GUIDE,
        f"## Call\n\n`{DatasetResult.TOOL}` of pytyr-mcp, with these arguments:",
        verbatim(json.dumps(call, indent=2, ensure_ascii=False)),
        f"## Counts\n\n{note}",
        verbatim(json.dumps(splits, indent=2, ensure_ascii=False)),
    ]
    run.write_text(README, "\n\n".join(blocks) + "\n")
    figures = {"Tasks": tasks, "States": states, "Exact": exact}
    add_page(run, result, f"Data set of {data.generator}", figures, dataset_sections(data.splits))
    write_summaries(run, result, facts | headline)
    return result


def _counts(tally: Tally) -> Part:
    return {
        "tasks": tally.tasks,
        "outcomes": dict(tally.outcomes),
        "states": tally.states,
        "exact": tally.exact,
        "dead_ends": tally.dead_ends,
        "seen_in": dict(tally.seen_in),
    }


def _unsettled(
    run: Run, arguments: DatasetArguments, data: Dataset, unverified: int
) -> list[Finding]:
    outcomes = sum((each.outcomes for each in data.splits.values()), Counter[str]())
    narrower = sum(each.coverage["siblings"] for each in data.splits.values())
    inexact = data.total("states") - data.total("exact")
    higher = (
        f"Repeat this call with resume set to {json.dumps(str(run.folder), ensure_ascii=False)}, "
        "and a higher max_time_seconds or max_num_states."
    )
    see = f"The column reason of {TASKS_FILE} says why."
    faulty = outcomes[Outcome.ERROR] + outcomes[Outcome.INVALID_INPUT]
    counts = [
        ("tasks_failed", faulty, "tasks could not be labelled.", see),
        (
            "tasks_unknown",
            outcomes[Outcome.UNKNOWN],
            "tasks reached a limit, and have no states.",
            higher,
        ),
        (
            "not_proved_optimal",
            arguments.optimal * outcomes[Outcome.SOLVED],
            "tasks have a valid plan that may not be best.",
            f"{see} {higher}",
        ),
        (
            "space_too_large",
            (arguments.states == "all") * narrower,
            "tasks have only their plan's states and siblings.",
            higher,
        ),
        (
            "states_inexact",
            arguments.optimal * inexact,
            "states have only an upper bound, or no label.",
            higher,
        ),
    ]
    findings = [Finding.warning(code, f"{n:,} {what}", hint) for code, n, what, hint in counts if n]
    if unconfirmed := unverified - faulty - outcomes[Outcome.UNKNOWN]:
        message = f"{unconfirmed:,} rows were not confirmed by a second method."
        findings.append(Finding.note("unconfirmed", message, "Their column verified is false."))
    return findings
