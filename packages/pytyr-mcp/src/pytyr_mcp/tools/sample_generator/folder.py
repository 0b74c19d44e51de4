"""The run folder of a sample, filled as the job delivers, and its reply."""

import os
import re
from collections import Counter
from functools import cached_property
from itertools import chain, count

from mcp_shared.contract import Finding, Outcome
from mcp_shared.files.runs import Run
from pytyr_mcp.calls.envelope import (
    MOST_LISTED,
    SUMMARY_FILES,
    SUMMARY_JSON,
    SUMMARY_MD,
    Part,
    add_page,
    list_cut,
    write_summaries,
)
from pytyr_mcp.calls.host import Host
from pytyr_mcp.generators.catalogue import Generator
from pytyr_mcp.pictures.sample import sample_sections
from pytyr_mcp.tools.sample_generator.schema import (
    Cursor,
    SampleArguments,
    Sampled,
    SampleEnd,
    SampleResult,
    Yield,
)

DOMAIN = "domain.pddl"


class SampleFolder:
    def __init__(
        self, host: Host, arguments: SampleArguments, generator: Generator, domain: str
    ) -> None:
        self._host, self._domain = host, domain
        self.arguments, self.generator = arguments, generator
        self._slug = re.sub(r"[^A-Za-z0-9_-]+", "_", arguments.batch_name).strip("_") or "batch"
        self.generated: list[Part] = []
        self.invalid: list[Part] = []
        self.dropped: Counter[str] = Counter()
        self.shortfalls: list[Finding] = []
        self.items: list[Yield] = []
        """All that was delivered, less the problems' text."""

    @property
    def remaining(self) -> int:
        count = self.arguments.count
        start = self.items[-1].next_draw(count) if self.items else Cursor()
        return start.remaining(len(self.arguments.configs), count)

    @cached_property
    def run(self) -> Run:
        """Claimed at its first use, so that a call that is refused leaves nothing."""
        run = self._host.claim(self.arguments.output_dir, essential=True)
        run.write_text(DOMAIN, self._domain)
        return run

    @cached_property
    def batch(self) -> str:
        """The name of the folder of the problems."""
        names = chain([self._slug], (f"{self._slug}-{number:03}" for number in count(2)))
        return next(name for name in names if self._is_free(name))

    def receive(self, item: str) -> None:
        self.add(Yield.model_validate_json(item))

    def add(self, delivered: Yield) -> None:
        if self.items and delivered.position <= self.items[-1].position:
            return  # a job that is run again starts over
        if delivered.task:
            self._write(delivered.task)
            delivered.task.text = ""
        self.items.append(delivered)
        self.dropped.update(delivered.dropped)
        if delivered.shortfall:
            self.shortfalls.append(delivered.shortfall.finding)
        if rejected := delivered.rejected:
            config = self.arguments.configs[rejected.index - 1]
            self.invalid.append(
                {"kind": rejected.error_category, "config": config} | rejected.model_dump()
            )

    def _write(self, task: Sampled) -> None:
        number = f"-{task.number:03}" if self.arguments.count > 1 else ""
        name = f"{self._slug}-{task.index:03}{number}.pddl"
        path = f"{self.batch}/{name}"
        self.run.write_text(path, task.text)
        self.generated.append(
            {
                "kind": "generated_problem",
                "index": task.index,
                "name": name,
                "path": path,
                "config": self.arguments.configs[task.index - 1],
                "seed": task.seed,
            }
        )

    def _is_free(self, name: str) -> bool:
        folder = self.run.folder / name
        if not os.path.lexists(folder):
            return True
        return folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir())


_FEWEST_REPEATED = 20


def report(folder: SampleFolder, summary: SampleEnd, outcome: Outcome) -> SampleResult:
    result, generated = _result(folder, summary, outcome), folder.generated
    origin = {
        "domain_name": folder.arguments.domain_name,
        "generator_path": result.generator_path,
        "signature": result.signature,
    }
    records = {
        "generated": [_less(each, "kind", "name") for each in generated],
        "invalid": [_less(each, "kind") for each in folder.invalid],
    }
    folder.run.write_json(result.artifacts["configs_json"], origin | records)
    whole = result.summary | {"generated": generated, "invalid": folder.invalid}
    facts = {"generator": folder.generator.name, "licence": result.licence} | result.counts
    figures = {"Tasks": len(generated), "Bad configs": len(folder.invalid)}
    sizes = [(each.task.index, each.task.objects) for each in folder.items if each.task]
    sections = sample_sections(folder.arguments.configs, sizes, folder.dropped)
    add_page(folder.run, result, f"Sample of {folder.generator.name}", figures, sections)
    write_summaries(folder.run, result.model_copy(update={"summary": whole}), facts)
    return result.with_findings(*_cuts(folder))


def _result(folder: SampleFolder, summary: SampleEnd, outcome: Outcome) -> SampleResult:
    root, generated, invalid = folder.run.folder, folder.generated, folder.invalid
    places: Part = {"domain_path": str(root / DOMAIN), "problem_dir": str(root / folder.batch)}
    sources = places | {"generator_path": str(folder.generator.path)}
    headline = sources | {"signature": summary.profile.signature}
    files: Part = {"output_dir": str(root)} | SUMMARY_FILES
    counts = {"generated": len(generated), "invalid": len(invalid)}
    repeated, diagnostics = generated[: _repeated(folder)], invalid[:MOST_LISTED]
    digest = {
        "counts": counts,
        "generated": [each["name"] for each in repeated],
        "invalid_count": len(invalid),
        "note": _in_a_sentence(folder),
    }
    return SampleResult.wrap(
        outcome,
        [
            *map(_finding, invalid),
            *summary.findings,
            *folder.shortfalls,
            *_config_warnings(folder, summary),
        ],
        verified=bool(generated),
        primary=headline | {"generated_count": len(generated), "invalid_count": len(invalid)},
        summary=headline | {"counts": counts, "generated": repeated, "invalid": diagnostics},
        artifacts=sources | files | {"configs_json": f"{folder.batch}/configs.json"},
        prompt_summary=places | files | digest,
        counts=counts,
        items=generated[:MOST_LISTED],
        diagnostics=diagnostics,
        dropped=dict(folder.dropped),
        remaining=folder.remaining if outcome is Outcome.UNKNOWN else None,
        licence=summary.profile.licence,
        output_dir=str(root),
        summary_path=SUMMARY_JSON,
        summary_md_path=SUMMARY_MD,
        **headline,
    )


def _repeated(folder: SampleFolder) -> int:
    """The summaries repeat `items`, which would triple the size of a reply for a large `count`."""
    return min(max(_FEWEST_REPEATED, len(folder.arguments.configs)), MOST_LISTED)


def _cuts(folder: SampleFolder) -> list[Finding]:
    tasks = len(folder.generated)
    return [
        *list_cut("tasks", MOST_LISTED, tasks, SUMMARY_JSON),
        *list_cut("invalid configs", MOST_LISTED, len(folder.invalid), SUMMARY_JSON),
        *list_cut("tasks in its summaries", _repeated(folder), tasks, SUMMARY_JSON),
    ]


def _config_warnings(folder: SampleFolder, summary: SampleEnd) -> list[Finding]:
    arguments, profile = folder.arguments, summary.profile
    if not arguments.configs:
        hint = "describe_generator gives an example."
        return [Finding.warning("no_configs", "No config was given.", hint, path="configs")]
    if arguments.count > 1 and profile.signature and not (profile.takes_seed or arguments.unique):
        message = "The generator takes no seed, so a config's tasks may all be the same."
        return [Finding.warning("unseeded", message, "Set unique.", path="count")]
    return []


def _finding(invalid: Part) -> Finding:
    message = f"{invalid['error_type']}: {invalid['reason']}"
    hint = "describe_generator gives the parameters and a config that works."
    return Finding.error(invalid["kind"], message, hint, path=f"configs[{invalid['index'] - 1}]")


def _in_a_sentence(folder: SampleFolder) -> str:
    arguments = folder.arguments
    asked = arguments.count * len(arguments.configs)
    note = f"{len(folder.generated):,} of {asked:,} tasks were written, each checked on its domain."
    if folder.invalid and not arguments.allow_invalid:
        return f"{note} Sampling stopped at the bad config; allow_invalid would go on."
    return note


def _less(record: Part, *keys: str) -> Part:
    return {key: value for key, value in record.items() if key not in keys}
