"""One population, and the controls of the compiled loop that breeds it."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from solver_mcp.engines.pacing import Slices
from solver_mcp.engines.projects.layout import Arrays
from solver_mcp.engines.projects.priorities import by_start, by_urgency
from solver_mcp.engines.projects.records import AS_GIVEN, BEST, FAR, TO_IMPROVE
from solver_mcp.model import Model
from solver_mcp.model.project import Project, Work


class Walker:
    def __init__(self, arrays: Arrays, random: np.random.Generator) -> None:
        from solver_mcp.engines.projects.kernel import advance

        self._arrays, self._slices = arrays, Slices()
        self.state, static = arrays.new_state(random), arrays.static.new_state(seed=0)
        self.control = self.state.control[0]
        if not self.control["has_static"]:
            static.levels["total"] = 0
        self._advance = partial(
            advance, arrays.new_machine(), self.state, arrays.static.layout, static
        )
        self.rounds = 0

    @property
    def rank(self) -> tuple[float, ...]:
        """Of the best schedule: its penalties, though a hard one also says how near it is."""
        return tuple(round(float(x), 6) for x in self.state.scores[BEST, [0, 1, 3]])

    def best(self) -> list[int]:
        genes, step = self.state.genes[BEST], self._arrays.network.step
        values = self.state.options["value"][genes["option"]]
        return [*values.tolist(), *(-(-genes["start"] // step)).tolist()]

    def construct(self) -> None:
        """The most urgent first, each on the value on which it ends first."""
        tasks = self.state.tasks
        tasks["option"], tasks["roams"] = tasks["first_option"], True
        tasks["wish"], tasks["overloads"] = -FAR, False
        self._load(by_urgency(self._arrays.windows), TO_IMPROVE)

    def load(self, choice: Sequence[int], *, keeps_times: bool) -> None:
        """In place of the first member, as far as it is allowed."""
        network, tasks = self._arrays.network, self.state.tasks
        values, steps = np.array(choice).reshape(2, -1)
        options = self._arrays.option_of[
            np.arange(len(tasks)), values.clip(max=self._arrays.model.values - 1)
        ]
        tasks["option"] = np.where(options < 0, tasks["first_option"], options)
        tasks["wish"] = (
            steps.clip(max=self.control["last"] // network.step) * network.step
            if keeps_times
            else -FAR
        )
        tasks["overloads"] = keeps_times
        self._load(by_start(network, steps), AS_GIVEN)

    def walk(self) -> None:
        """For a moment."""
        self._slices.run(self.breed)

    def breed(self, children: int) -> int:
        self.rounds += children
        return int(self._advance(children))

    def keep_best(self, members: int) -> None:
        """So many members, the best first."""
        genes, scores, count = self.state.genes, self.state.scores, self.control["members"]
        kept = np.lexsort(scores[:count, 2::-1].T)[:members]
        genes[: len(kept)], scores[: len(kept)] = genes[kept], scores[kept]
        self.control["members"] = len(kept)

    def _load(self, order: Sequence[int], how: int) -> None:
        self.state.order[:], self.control["loading"] = order, how
        self._advance(1)


def load_kernel() -> None:
    """Every model has the same types, so the smallest will do."""
    project = Project([Work(1, 0, -1, pauses=False)], np.zeros((1, 1), np.int64), [], 1, 0, [])
    model = Model(np.ones((1, 1), bool), [], project=project)
    Walker(Arrays(model), np.random.default_rng(0)).construct()
