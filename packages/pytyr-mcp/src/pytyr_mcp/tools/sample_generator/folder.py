"""The run folder of a sample, filled as the job delivers."""

import os
import re
from functools import cached_property
from itertools import chain, count

from mcp_shared.files.runs import Run
from pytyr_mcp.calls.envelope import Part
from pytyr_mcp.calls.host import Host
from pytyr_mcp.generators.catalogue import Generator
from pytyr_mcp.tools.sample_generator.schema import SampleArguments, Sampled, Yield

DOMAIN = "domain.pddl"


class SampleFolder:
    def __init__(
        self, host: Host, arguments: SampleArguments, generator: Generator, domain: str
    ) -> None:
        self._host, self._domain = host, domain
        self.arguments, self.generator = arguments, generator
        self._reached = (0, 0.0)
        self._slug = re.sub(r"[^A-Za-z0-9_-]+", "_", arguments.batch_name).strip("_") or "batch"
        self.generated: list[Part] = []
        self.invalid: list[Part] = []
        self.sizes: list[tuple[int, int]] = []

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
        delivered = Yield.model_validate_json(item)
        if delivered.position <= self._reached:  # a job that is run again starts over
            return
        self._reached = delivered.position
        if delivered.task:
            self._write(delivered.task)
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
        self.sizes.append((task.index, task.objects))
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
