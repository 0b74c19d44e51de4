"""One tabu search, and the controls of the compiled loop that moves it."""

import numpy as np

from solver_mcp.engines.pacing import Slices
from solver_mcp.engines.records import new_control
from solver_mcp.engines.shops import records
from solver_mcp.engines.shops.network import Network
from solver_mcp.engines.shops.plans import Plan, Schedule

_TENURE = 4
_PATIENCE = 10_000


class Walker:
    def __init__(self, network: Network, bound: int, random: np.random.Generator) -> None:
        self._state = _state(network, random)
        self._control = self._state.control[0]
        self._control["bound"], self._control["patience"] = bound, _PATIENCE
        self._control["tenure"] = _TENURE
        self._control["changes_over"] = network.changeovers.any()
        self._choices = network.allowed.cumsum().reshape(network.allowed.shape) - 1
        self._slices = Slices()

    def load(self, plan: Plan, thrift: int) -> None:
        self._state.order[:] = plan.order
        self._state.choice[:] = self._choices[np.arange(len(plan.order)), plan.machines]
        self._control["fresh"], self._control["thrift"] = 1, thrift

    def walk(self) -> bool:
        """For a moment. False once it has long found nothing better."""
        from solver_mcp.engines.shops.kernel import advance

        return self._slices.run(lambda rounds: advance(self._state, rounds)) > 0

    def best(self) -> Schedule:
        order, machines, starts = self._state.best.copy()
        return Schedule(
            Plan(order, machines), starts, int(self._control["best"]), int(self._control["thrift"])
        )


def _state(network: Network, random: np.random.Generator) -> records.State:
    shop, size, allowed = network.shop, network.size, network.allowed
    arcs = [*network.before, *network.after]
    limits = np.cumsum([0, *map(len, arcs)])
    ends = np.zeros((2, size + 1), records.END)
    ends["first_arc"][:, :size] = limits[:-1].reshape(2, size)
    ends["last_arc"][:, :size] = limits[1:].reshape(2, size)
    options = np.zeros(allowed.sum(), records.OPTION)
    options["machine"] = allowed.nonzero()[1]
    options["duration"], options["release"] = shop.durations[allowed], shop.releases[allowed]
    return records.State(
        ends=ends,
        arcs=np.array([arc for each in arcs for arc in each], records.ARC),
        changeovers=network.changeovers,
        families=network.families,
        options=options,
        option_start=np.append(0, allowed.sum(axis=1).cumsum()),
        choice=np.zeros(size, np.int64),
        machine=np.zeros(size, np.int64),
        outermost=np.zeros((2, allowed.shape[1]), np.int64),
        order=np.zeros(size, np.int64),
        rank=np.zeros(size, np.int64),
        best=np.zeros((3, size), np.int64),
        taboo=np.zeros(records.TABOO_SLOTS, np.int64),
        critical=np.zeros(size, np.int64),
        scratch=np.zeros(size, np.int64),
        marked=np.zeros(size + 1, bool),
        moves=np.zeros(2, records.MOVE),
        control=new_control(records.CONTROL, random),
    )
