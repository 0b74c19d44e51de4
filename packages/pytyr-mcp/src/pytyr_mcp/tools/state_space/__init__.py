"""`tyr.planning.state_space`."""

from collections import Counter
from contextlib import suppress
from functools import cached_property, partial

from mcp_shared.contract import Failure, Outcome
from mcp_shared.files.runs import Run
from mcp_shared.tools import Tool
from pytyr_mcp.calls.envelope import SUMMARY_FILES, Part, add_page, write_summaries
from pytyr_mcp.calls.host import Host, require_engine
from pytyr_mcp.calls.inputs import TaskFiles
from pytyr_mcp.pictures.space import space_sections
from pytyr_mcp.runner import RUNNER
from pytyr_mcp.tools.state_space.schema import (
    EXPLORE,
    Lines,
    SpaceArguments,
    SpaceRequest,
    SpaceResult,
    Survey,
)

DESCRIPTION = "Write a small PDDL task's reachable states, their cost-to-go and edges as JSONL."

_FILES = {"states": "states.jsonl", "transitions": "transitions.jsonl"}


def state_space(host: Host) -> Tool[SpaceArguments, SpaceResult]:
    name, handler = SpaceResult.TOOL, partial(_explore, host)
    return Tool(name, DESCRIPTION, SpaceArguments, SpaceResult, handler, has_page=True)


class _SpaceFolder:
    def __init__(self, host: Host, output_dir: str) -> None:
        self._host, self._output_dir = host, output_dir
        self.counts = Counter(states=0, transitions=0, goal_states=0)

    @cached_property
    def run(self) -> Run:
        run = self._host.claim(self._output_dir, *_FILES.values())
        for name in _FILES.values():
            run.write_text(name, "")
        return run

    def receive(self, item: str) -> None:
        lines = Lines.model_validate_json(item)
        self.run.append_text(_FILES[lines.kind], lines.text)
        self.counts.update({lines.kind: lines.text.count("\n"), "goal_states": lines.goal_states})

    def start_over(self) -> None:
        for name in _FILES.values() if self.counts["states"] else ():
            self.run.write_text(name, "")
        self.counts.subtract(self.counts.copy())

    def discard(self) -> None:
        """States that failed their check must not be taken for good ones."""
        for name in _FILES.values() if self.counts["states"] else ():
            with suppress(OSError):  # it could not be written either
                (self.run.folder / name).unlink()


async def _explore(host: Host, arguments: SpaceArguments) -> SpaceResult:
    require_engine()
    host.locate(arguments.output_dir)
    files = TaskFiles.read(host, arguments.domain_file, arguments.problem_file)
    seconds, notes = host.allow(arguments.max_time_seconds)
    request = SpaceRequest(
        domain=files.domain, problem=files.problem, max_states=arguments.max_num_states
    )
    folder = _SpaceFolder(host, arguments.output_dir)
    end = await RUNNER.run(EXPLORE, request, seconds, folder.receive, folder.start_over)
    if end.outcome_without_answer is not Outcome.UNKNOWN:
        folder.discard()
        raise Failure(end.outcome_without_answer, files.place(end.findings))
    survey = end.answer or Survey()
    survey.findings = files.place(end.findings + survey.findings) + notes
    return _report(folder, survey, arguments, files)


def _report(
    folder: _SpaceFolder, survey: Survey, arguments: SpaceArguments, files: TaskFiles
) -> SpaceResult:
    counts = {**folder.counts, "dead_ends": survey.dead_ends}
    facts = survey.model_dump(include={"complete", "initial_cost_to_go", "cost_unit"})
    headline = facts | {"counts": counts}
    paths: Part = {"output_dir": str(folder.run.folder)} | SUMMARY_FILES
    paths |= {f"{kind}_jsonl": name for kind, name in _FILES.items()}
    inputs = {"domain_file": str(files.domain_path), "problem_file": str(files.problem_path)}
    note = (
        "Every reachable state is listed."
        if survey.complete
        else "A limit was reached first, so the counts are lower bounds and no cost-to-go is known."
    )
    result = SpaceResult.wrap(
        Outcome.OK if survey.complete else Outcome.UNKNOWN,
        survey.findings,
        verified=survey.verified,
        primary=headline,
        summary=headline | {"metadata": arguments.model_dump(exclude={"output_dir"}) | inputs},
        artifacts=paths,
        prompt_summary=headline | paths | {"note": note},
        output_dir=str(folder.run.folder),
        **headline,
    )
    figures = {name.replace("_", " ").capitalize(): count for name, count in counts.items()}
    states, transitions = (folder.run.folder / name for name in _FILES.values())
    if folder.run.is_whole:
        sections = space_sections(states, transitions, folder.counts)
        add_page(folder.run, result, files.problem_path.name, figures, sections, files.by_path)
    write_summaries(folder.run, result, facts | counts)
    return result
