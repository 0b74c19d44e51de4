"""The spec's `sequence`, and what `freezeUntil` keeps, as the model's timing."""

from collections.abc import Callable
from dataclasses import replace

from solver_mcp.expr.values import Number, text_of
from solver_mcp.model.formulas import ZERO, Fact, Formula, Lookup, Reading, Who, apply, constant
from solver_mcp.model.order import Begun, Break, Gap, Reloading, Timing
from solver_mcp.model.structures import RELOAD
from solver_mcp.model.tabulation import tabulate_placements
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.clock import Clock
from solver_mcp.primitives.clock.past import Past
from solver_mcp.spec.problem import Problem


def lower_timing(problem: Problem, clock: Clock, translator: Translator) -> Timing:
    """It also tells the translator what the rules may read of it."""

    def zero_for_null(formula: Formula, reader: Translator = translator) -> Formula:
        return apply("if", reader.is_null(formula), ZERO, formula)

    values = range(len(problem.data.values))
    starts = list(map(clock.start_of, values))
    latest_starts = list(map(clock.latest_start_of, values))
    start = translator.by_value(starts) if clock.start or clock.pasts else ZERO
    latest_start = translator.by_value(latest_starts) if latest_starts != starts else None
    translator.start, translator.reloads = None if latest_start else start, clock.reloads
    if clock.pasts:
        translator.resumes = translator.by_value([past.resumes for past in clock.pasts])
    legs = translator.on_legs()
    translator.travel = legs.number(clock.travel) if clock.travel else ZERO
    translator.duration = translator.number(clock.duration) if clock.duration else ZERO
    earliest = zero_for_null(translator.number(clock.earliest) if clock.earliest else ZERO)
    travel, duration = zero_for_null(translator.travel, legs), zero_for_null(translator.duration)
    timing = Timing(travel, start, duration, earliest, clock.closed, latest_start=latest_start)
    if clock.windows:
        timing = _with_windows(timing, problem, clock, translator, min(starts))
    if clock.reloads:
        timing = replace(timing, reloading=_reloading(problem, clock, translator, min(starts)))
    timing = replace(timing, breaks=_breaks(problem, clock, translator))
    return _with_past(timing, problem, clock, translator) if clock.pasts else timing


def _with_windows(
    timing: Timing, problem: Problem, clock: Clock, translator: Translator, dawn: Number
) -> Timing:
    table = tabulate_placements(problem.data, [clock.windows], clock.windows_of)

    def gap(number: int) -> Gap:
        begins = translator.by_placement(table, lambda x: x[number - 1][1] if x[number:] else 0)
        return Gap(
            begins, translator.by_placement(table, lambda x: x[number][0] if x[number:] else 0)
        )

    opens = translator.by_placement(table, lambda x: max(dawn, x[0][0]))
    return replace(
        timing,
        earliest=apply("max", timing.earliest, opens),
        gaps=tuple(map(gap, range(1, max(map(len, table.cells))))),
        closes=timing.latest_start and translator.by_placement(table, lambda x: x[-1][1]),
    )


def _reloading(problem: Problem, clock: Clock, translator: Translator, dawn: Number) -> Reloading:
    data, release = problem.data, clock.release
    releases = [release.number_or_null((x, None)) if release else None for x in data.entities]
    for value in data.values:
        clock.max_trips_of((None, value))  # for its faults
    return Reloading(
        translator.by_value([clock.reload_duration_of((None, x)) or 0 for x in data.values]),
        translator.by_entity([dawn if each is None else each for each in releases]),
    )


def _breaks(problem: Problem, clock: Clock, translator: Translator) -> tuple[Break, ...]:
    """Those that have begun, or whose lack is excused, count as none."""
    rows, excused = [], problem.excused.get("sequence.breaks", ())
    for index, value in enumerate(problem.data.values):
        past, row = clock.pasts[index] if clock.pasts else None, []
        for number, (closes, opens, duration) in enumerate(clock.breaks_of((None, value))):
            facts = f"group:{value['id']}", f"no break by {text_of(closes)}"
            is_over = past and (number in past.breaks or facts in excused)
            row.append(
                (0 if is_over else duration, max(opens, past.resumes) if past else opens, closes)
            )
        rows.append(row)
    return tuple(
        Break(
            *(
                translator.by_value([x[number][part] if x[number:] else 0 for x in rows])
                for part in range(3)
            )
        )
        for number in range(max(map(len, rows)))
    )


def _with_past(timing: Timing, problem: Problem, clock: Clock, translator: Translator) -> Timing:
    """Legs that have begun take no time here, as the stops that they lead to have fixed starts."""
    past_of = {name: past for past in clock.pasts for name in past.stops}
    work = {name: times for past in clock.pasts for name, times in past.work.items()}
    legs, resumes = translator.on_legs(), translator.resumes
    assert resumes

    def table(
        read: Callable[[str], Number], reader: Translator = translator, who: Who = Who.A
    ) -> Lookup:
        return reader.by_entity([read(x) if x in past_of else 0 for x in problem.entity_index], who)

    def unless(test: Lookup, then: Formula, otherwise: Lookup) -> Lookup:
        result = apply("if", test, then, otherwise)
        assert isinstance(result, Lookup)
        return result

    is_frozen, has_begun = table(lambda _: 1), table(lambda x: int(x in work))
    starts = table(lambda x: work[x][0] if x in work else 0)
    durations = table(lambda x: work[x][1] - work[x][0] if x in work else 0)
    travel = timing.travel
    if clock.travel or clock.closed:
        if clock.has_choices:
            idle = apply("max", ZERO, apply("-", resumes, Reading(Who.A, Fact.END)))
        else:
            waits = [
                past_of[x].resumes - work[x][1] if x in work else 0 for x in problem.entity_index
            ]
            idle = legs.by_entity([*waits, *[0] * len(clock.pasts)])
        has_left = table(lambda x: int(_has_left(x, past_of[x])), legs)
        way_home = table(lambda x: _way_home(x, past_of[x]), legs)
        travel = apply("if", has_left, way_home, apply("+", travel, idle))
        travel = apply("if", table(lambda _: 1, legs, Who.B), ZERO, travel)
    if reloading := timing.reloading:
        dawn = constant(min(map(clock.start_of, range(len(clock.pasts)))))
        duration, release = reloading
        reloading = Reloading(unless(is_frozen, ZERO, duration), unless(is_frozen, dawn, release))
    return replace(
        timing,
        travel=travel,
        duration=apply("if", has_begun, durations, timing.duration),
        earliest=apply("if", has_begun, starts, apply("max", timing.earliest, resumes)),
        gaps=tuple(Gap(*(unless(has_begun, ZERO, x) for x in gap)) for gap in timing.gaps),
        reloading=reloading,
        frozen=[_begun(past, problem, clock) for past in clock.pasts],
    )


def _begun(past: Past, problem: Problem, clock: Clock) -> Begun:
    visits: list[int] = []
    for name, trip, before in zip(past.stops, past.trips, [0, *past.trips], strict=False):
        visits += [RELOAD] * (trip > before) + [problem.entity_index[name]]
    return Begun(visits, len(past.steps), past.return_step is not None and not clock.reloads)


def _has_left(name: str, past: Past) -> bool:
    return name != past.stops[-1] or past.return_step is not None


def _way_home(name: str, past: Past) -> Number:
    """From the end of the last work to the arrival, where that leg has begun."""
    is_last = name == past.stops[-1] and past.return_step is not None
    return past.steps[past.return_step or 0][1] - past.work[name][1] if is_last else 0
