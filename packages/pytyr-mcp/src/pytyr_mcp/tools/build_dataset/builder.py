"""A data set's steps: try each config, sample each split, label the tasks, write the tables."""

import asyncio
import sqlite3
from collections import Counter
from functools import partial
from hashlib import sha256

from mcp_shared.contract import Failure, Finding, InvalidInput, Outcome, json_path
from mcp_shared.files.inputs import read_input
from mcp_shared.files.runs import SCHEMA_VERSION, Run
from mcp_shared.jobs import Ending, JobEnd
from pytyr_mcp.calls.chunks import JobSeries, in_chunks
from pytyr_mcp.calls.host import Host
from pytyr_mcp.generators.catalogue import Generator
from pytyr_mcp.proving.proof import Effort
from pytyr_mcp.runner import Nothing
from pytyr_mcp.tools.build_dataset.checkpoint import CHECKPOINT, Checkpoint, find_checkpoint
from pytyr_mcp.tools.build_dataset.report import DOMAIN, README, Dataset, report
from pytyr_mcp.tools.build_dataset.schema import (
    LABEL_STATES,
    DatasetArguments,
    DatasetResult,
    Labelled,
    LabelRequest,
)
from pytyr_mcp.tools.build_dataset.tables import STATES_FILE, TASKS_FILE, write_tables
from pytyr_mcp.tools.sample_generator.schema import (
    SAMPLE,
    Rejected,
    SampleEnd,
    SampleRequest,
    Yield,
)

_TASKS_WRITTEN_A_SECOND, _STATES_WRITTEN_A_SECOND = 4000, 100_000

Stop = JobEnd[SampleEnd] | JobEnd[Nothing]
"""The end of a job that did not finish."""


class Builder:
    _run: Run
    _checkpoint: Checkpoint

    def __init__(
        self, host: Host, arguments: DatasetArguments, generator: Generator, jobs: JobSeries
    ) -> None:
        self._host, self._arguments, self._generator, self._jobs = host, arguments, generator, jobs
        self._splits = list(arguments.splits.items())
        self._domain = read_input(
            generator.domain_path, "domain_name", errors="replace", confined=False
        )
        self._call = {
            "format": SCHEMA_VERSION,
            "generator": generator.id.model_dump(),
            "domain": sha256(self._domain.encode()).hexdigest(),
            "splits": [[name, split.model_dump()] for name, split in self._splits],
        } | arguments.model_dump(include={"seed", "states"})
        self._seconds_each, self._notes = host.allow(arguments.max_time_seconds)
        self._licence: str | None = None

    async def build(self) -> DatasetResult:
        try:
            stop = await self._open()
            before = await asyncio.to_thread(self._checkpoint.counts)
            self._jobs.keep_back(
                before[1] / _TASKS_WRITTEN_A_SECOND + before[2] / _STATES_WRITTEN_A_SECOND
            )
            for split in range(len(self._splits)):
                stop = stop or await self._sample(split)
            stop = stop or await self._label()
            return await asyncio.to_thread(self._finish, stop, before)
        except (OSError, sqlite3.OperationalError) as fault:
            message = f"The data set cannot be written: {getattr(fault, 'strerror', fault)}."
            hint = "Free some space, or point the server at another output folder."
            finding = Finding.error("output_not_writable", message, hint)
            raise Failure(Outcome.ERROR, [finding]) from None

    async def _open(self) -> Stop | None:
        """No folder is claimed until the call is known to be good."""
        arguments, earlier, stop = self._arguments, None, None
        if arguments.resume:
            earlier = find_checkpoint(
                self._host.find_folder(arguments.resume, "resume"), self._call
            )
        else:
            stop = await self._try_configs()
        own = TASKS_FILE, STATES_FILE, README, CHECKPOINT
        self._run = self._host.claim(arguments.output_dir, *own, essential=True)
        self._checkpoint = await asyncio.to_thread(
            Checkpoint.create, self._run.folder, self._call, earlier
        )
        self._run.write_text(DOMAIN, self._domain)
        self._licence = self._licence or self._checkpoint.recall("licence")
        if earlier and not self._licence:  # the earlier call ended before it had tried them
            stop = await self._try_configs()
        if self._licence:
            self._checkpoint.note("licence", self._licence)
        return stop

    async def _try_configs(self) -> Stop | None:
        """Raises InvalidInput, with all that are bad."""
        places = [(name, i) for name, split in self._splits for i in range(len(split.configs))]
        request = self._sample_request(
            configs=[config for _, split in self._splits for config in split.configs],
            count=1,
            seed=self._arguments.seed,
            unique=False,
            skip_trivial=False,
        )
        faults: dict[int, Finding] = {}

        def receive(item: str) -> None:
            if rejected := Yield.model_validate_json(item).rejected:
                faults[rejected.index] = _fault(rejected, *places[rejected.index - 1])

        end = await self._jobs.run(SAMPLE, request, receive)
        if faults:
            raise InvalidInput(*faults.values())
        if end.outcome_without_answer is not Outcome.UNKNOWN:
            raise Failure(end.outcome_without_answer, end.findings)
        if end.ending is not Ending.FINISHED:
            return end
        self._licence = end.require_answer().profile.licence
        return None

    async def _sample(self, position: int) -> Stop | None:
        (name, split), sampling = self._splits[position], self._checkpoint.sampling(position)
        if sampling.next_draw.index > len(split.configs):
            return None
        request = self._sample_request(
            configs=split.configs,
            count=split.count,
            # Else two splits with one config would draw the same tasks, and drop them all.
            seed=int.from_bytes(sha256(f"{self._arguments.seed} {name!a}".encode()).digest()[:6]),
            unique=True,
            skip_trivial=True,
            with_contexts=True,
            start=sampling.next_draw,
            kept=await asyncio.to_thread(self._checkpoint.task_forms),
        )

        def receive(text: str) -> None:
            item = Yield.model_validate_json(text)
            reached, known = item.next_draw(split.count), sampling.next_draw
            if (reached.index, reached.attempt) <= (known.index, known.attempt):
                return  # a job that is run again starts over
            sampling.next_draw = reached
            sampling.dropped.update(item.dropped)
            if item.rejected:
                fault = _fault(item.rejected, name, item.rejected.index - 1)
                message = f"A draw failed, so this config has fewer tasks. {fault.message}"
                sampling.findings.append(Finding.warning("shortfall", message, path=fault.path))
            if item.shortfall:
                path = _path(name, item.shortfall.index - 1)
                sampling.findings.append(item.shortfall.finding.model_copy(update={"path": path}))
            self._checkpoint.add_draw(position, item.task, sampling)

        end = await self._jobs.run(SAMPLE, request, receive)
        self._host.on_print(end.stdout)
        return None if end.ending is Ending.FINISHED else end

    async def _label(self) -> Stop | None:
        arguments = self._arguments
        tasks, labelled, _ = await asyncio.to_thread(self._checkpoint.counts)
        request = LabelRequest(
            domain=self._domain,
            states=arguments.states,
            effort=Effort(
                optimal=arguments.optimal, max_states=arguments.max_num_states, threads=1
            ),
            seconds_each=self._seconds_each,
            total=tasks,
            done=labelled,
        )
        problems = self._checkpoint.to_label(arguments.optimal)
        async for request.problems in in_chunks(problems, lambda each: len(each.text)):
            end = await self._jobs.run(LABEL_STATES, request, self._receive_label)
            if end.ending is not Ending.FINISHED:
                return end
            request.done += len(request.problems)
        return None

    def _receive_label(self, item: str) -> None:
        labelled = Labelled.model_validate_json(item)
        self._checkpoint.add_label(labelled, self._arguments.states)
        rows = len(labelled.states.exact)
        self._jobs.keep_back(1 / _TASKS_WRITTEN_A_SECOND + rows / _STATES_WRITTEN_A_SECOND)

    def _finish(self, stop: Stop | None, before: tuple[int, int, int]) -> DatasetResult:
        checkpoint = self._checkpoint
        tallies = write_tables(self._run.folder, checkpoint, self._arguments.splits)
        tasks, labelled, _ = checkpoint.counts()
        remaining, dropped, findings = tasks - labelled, Counter[str](), list(self._notes)
        for position, (_, split) in enumerate(self._splits):
            sampling = checkpoint.sampling(position)
            remaining += sampling.next_draw.remaining(len(split.configs), split.count)
            dropped += sampling.dropped
            findings += sampling.findings
        checkpoint.close()
        outcome = stop.outcome_without_answer if stop else Outcome.OK
        if remaining:
            message = f"{remaining:,} tasks have no label yet, and are not in the tables."
            has_advanced = (tasks, labelled) != before[:2]
            hint = self._jobs.how_to_go_on(self._run.folder, has_advanced=has_advanced)
            findings.insert(0, Finding.warning("dataset_unfinished", message, hint))
        elif outcome is Outcome.UNKNOWN:  # only a second try at some tasks was cut short
            outcome = Outcome.OK
        data = Dataset(self._generator.name, self._licence, tallies, dropped, before[1], remaining)
        findings = [*(stop.findings if stop else ()), *findings]
        return report(self._run, self._arguments, data, outcome, findings)

    @property
    def _sample_request(self) -> partial[SampleRequest]:
        return partial(
            SampleRequest,
            generator=self._generator.id,
            domain=self._domain,
            allow_invalid=True,
            keep_comments=True,
            excluded=[],
            seconds_each=self._host.config.generator_seconds,
        )


def _path(split: str, config: int) -> str:
    return json_path(["splits", split, "configs", config])


def _fault(rejected: Rejected, split: str, config: int) -> Finding:
    message = f"{rejected.error_type}: {rejected.reason}"
    hint = "describe_generator gives the parameters and a config that works."
    return Finding.error(rejected.error_category, message, hint, path=_path(split, config))
