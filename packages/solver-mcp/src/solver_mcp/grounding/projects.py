"""Lowering what a SCHEDULE's rules say of time, and what is worth a warning before a search."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from mcp_shared.contract import Finding, InvalidInput
from solver_mcp.expr.values import text_of
from solver_mcp.model import Model
from solver_mcp.model.formulas import ZERO, Lookup, Untranslatable, Who, apply, leaves_of
from solver_mcp.model.order import Opaque, PairCosts, StopCosts, formulas_of
from solver_mcp.model.project import Lags, Project, ProjectPenalty, ProjectTerm, Usage
from solver_mcp.model.project.horizon import horizon_of
from solver_mcp.model.project.network import Network
from solver_mcp.model.translation import Translator
from solver_mcp.primitives.activities import Activities
from solver_mcp.primitives.activities.lowering import lower_timed, project_of
from solver_mcp.primitives.base import Rule
from solver_mcp.spec.problem import Problem

_MOST_TRIALS = 200


def ground_project(problem: Problem, activities: Activities) -> Project:
    """Raises InvalidInput with the first failure of each rule that cannot be evaluated."""
    project, translator = project_of(activities, problem.data), Translator(problem.data)
    failures: list[Finding] = []
    for rule in (each for each in problem.rules if each.is_ordered):
        try:
            terms = _terms(rule, translator, activities)
            _try_out(rule, terms, problem, project)
        except InvalidInput as invalid:
            failures += invalid.findings
            continue
        if project.frozen and rule.excuses_pins:
            terms = [_without_history(term, project, translator) for term in terms]
        elif rule.id in problem.excused:
            terms = [Opaque("what has begun already breaks it")]
        weight = Fraction(rule.weight)
        project.penalties.extend(
            ProjectPenalty(rule.id, rule.level, term, weight)
            for term in terms
            if not _is_void(term)
        )
    if failures:
        raise InvalidInput(*failures)
    return project


def project_findings(model: Model, problem: Problem, activities: Activities) -> Iterator[Finding]:
    network, horizon = model.derived(Network), model.derived(horizon_of)
    paths = {rule.id: rule.path for rule in problem.rules}
    for rule in [each.rule for each in horizon.guessed][:1]:
        message = (
            f'Rule "{rule}" may gain from ever later times. The search guesses that all ends by '
            f"{activities.spell(network.time(horizon.last))}, and claims no proof that needs that."
        )
        yield Finding.warning(
            "horizon_guessed", message, "Give schedule.horizon.", path=paths[rule]
        )
    if activities.counts_from_1970:
        message = (
            "Without schedule.start, dates count from 1970, and durations and gaps are minutes."
        )
        hint = 'Give "start" and "unit" in schedule, as in "2027-03-01" and "days".'
        yield Finding.warning("unit_is_minutes", message, hint, path="schedule")
    if not network.is_exact:
        message = "The search rounded the times, so it proves nothing; the score is exact."
        yield Finding.note("rounded", message, "For a proof, round the durations and gaps.")
    elif network.step > 1 and activities.fields.step is None:
        message = "Starts are whole numbers, and some durations, gaps or hours are not."
        hint = f'Entities may wait needlessly. To avoid it, set "step": {text_of(network.tick)}.'
        yield Finding.warning("coarse_step", message, hint, path="schedule.step")


def _terms(rule: Rule, translator: Translator, activities: Activities) -> list[ProjectTerm]:
    try:
        return list(lower_timed(rule, translator, activities))
    except Untranslatable as fault:
        return [Opaque(str(fault))]


def _try_out(rule: Rule, terms: list[ProjectTerm], problem: Problem, project: Project) -> None:
    """Has the evaluator meet the placements on which a table is null or fails, to name them."""
    data, count = problem.data, len(problem.data.entities)
    trials = [np.arange(count) % project.values]
    leaves = (x for term in terms for formula in formulas_of(term) for x in leaves_of(formula))
    for table in (x for x in leaves if isinstance(x, Lookup) and not np.isfinite(x.numbers).all()):
        if not isinstance(terms[0], Lags) and table.classes.keys() <= {Who.A, Who.A_VALUE}:
            nodes = {
                Who.A: np.arange(count)[:, None],
                Who.A_VALUE: count + np.arange(project.values),
            }
            faulty = np.broadcast_to(~np.isfinite(table.at(nodes)), project.work_of.shape)
            trials.append(faulty.argmax(axis=1))
    if not isinstance(terms[0] if terms else None, Usage | None):
        for values in trials[:_MOST_TRIALS]:
            list(
                rule.matches(
                    problem.place([*values.tolist(), *[project.first_step] * len(data.entities)])
                )
            )


def _without_history(term: ProjectTerm, project: Project, translator: Translator) -> ProjectTerm:
    """What only entities that have begun could mend is not scored."""
    has_begun = np.isin(np.arange(translator.nobody + 1), list(project.frozen))
    if isinstance(term, StopCosts):
        classes = np.where(np.arange(len(has_begun)) < translator.entities, has_begun, -1)
        if has_begun[: translator.entities].all():
            return StopCosts(ZERO)
        return StopCosts(
            apply("if", Lookup(np.arange(2.0), {Who.A: classes}, 1), ZERO, term.amount)
        )
    if isinstance(term, PairCosts | Lags):
        kept = ~(has_begun[term.first] & has_begun[term.second])
        return replace(term, first=term.first[kept], second=term.second[kept])
    return term


def _is_void(term: ProjectTerm) -> bool:
    if isinstance(term, Usage):
        return all(each.demand.sum() <= each.capacity for each in term.resources)
    if isinstance(term, PairCosts | Lags) and not len(term.first):
        return True
    amount = getattr(term, "amount", None)
    return isinstance(amount, Lookup) and amount.is_always(0) and not getattr(term, "alone", 0)
