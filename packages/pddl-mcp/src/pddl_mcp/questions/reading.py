"""Step patterns and observed facts, as callers type them."""

import re
from collections.abc import Container, Mapping, Sequence

from mcp_shared.contract import Finding, InvalidInput, did_you_mean
from mcp_shared.pddl import Step, Task
from mcp_shared.pddl.formulas import Ground, Variable
from mcp_shared.pddl.printing import Printer, group
from pddl_mcp.compilations.patterns import WILDCARDS, StepRule

_CALL = re.compile(r"\s*+(?:\([^()]*+\)|[^()]++(?:\([^()]*+\))?)\s*+")


class CallReader:
    """Reads `(name argument ...)`, `name argument ...` and `name(argument, ...)`."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self.faults: list[Finding] = []

    def fault(self, path: str, code: str, message: str, hint: str) -> None:
        self.faults.append(Finding.error(code, message, hint, path=path))

    def raise_faults(self) -> None:
        if self.faults:
            raise InvalidInput(*self.faults)

    def read(self, text: str, kind: str, path: str) -> Ground | None:
        """`kind` is action, predicate or function. Only an action's arguments may be left open."""
        task, shown = self._task, f"{text[:80]!r}"
        tables: dict[str, Mapping[str, tuple[Variable, ...]]] = {
            "action": {name: each.parameters for name, each in task.actions.items()},
            "predicate": task.predicates,
            "function": task.functions,
        }
        words = re.findall(r"[^\s(),]+", text.lower()) if _CALL.fullmatch(text) else []
        if not words:
            hint = f"Write one ({kind} argument ...) an entry, with nothing nested in it."
            self.fault(path, "syntax", f"{shown} cannot be read.", hint)
            return None
        name, *terms = words
        if name not in tables[kind]:
            known = [each for each in tables[kind] if " " not in each]
            others = (
                f"It is a {k}, not a {kind}."
                for k in ("predicate", "function")
                if name in tables[k]
            )
            hint = next(
                others, did_you_mean(name, known) or f"It has {', '.join(known[:20]) or 'none'}."
            )
            code = "unknown_action" if kind == "action" else f"undeclared_{kind}"
            self.fault(path, code, f"{shown}: the domain has no {kind} {name}.", hint)
            return None
        parameters, before = tables[kind][name], len(self.faults)
        hint = f"It is declared as {group(name, *Printer().variables(parameters))}."
        if len(terms) != len(parameters) and (terms or kind != "action"):
            message = f"{shown}: {name} takes {len(parameters)} arguments, not {len(terms)}."
            self.fault(
                path, "wrong_arity", message, hint + " ?any matches all." * (kind == "action")
            )
            return None
        for term, parameter in zip(terms, parameters, strict=False):
            if kind != "action" or not (term[0] == "?" or term in WILDCARDS):
                self._check(term, task.members(parameter.types), f"{shown}: ", hint, path)
        return (name, tuple(terms)) if len(self.faults) == before else None

    def _check(self, term: str, fitting: Container[str], lead: str, hint: str, path: str) -> None:
        objects = self._task.objects
        if term not in objects:
            message = f"{lead}the problem has no object {term}."
            self.fault(path, "unknown_object", message, did_you_mean(term, objects))
        elif term not in fitting:
            message = f"{lead}{term}, of type {objects[term]}, does not fit there."
            self.fault(path, "wrong_type", message, hint)


def read_rules(
    task: Task, require: Sequence[str], forbid: Sequence[str], within: str
) -> list[StepRule]:
    """`within` leads the path of each option. Raises InvalidInput with all faults."""
    reader, rules = CallReader(task), []
    for option, patterns in (("require", require), ("forbid", forbid)):
        for index, text in enumerate(patterns):
            if call := reader.read(text, "action", f"{within}{option}[{index}]"):
                rules.append(StepRule(Step(*call), is_required=option == "require"))
    reader.raise_faults()
    return list(dict.fromkeys(rules))
