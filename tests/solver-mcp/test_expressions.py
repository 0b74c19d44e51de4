import json
import random
import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcp_shared.contract import InvalidInput, has_errors
from solver_mcp.expr import Kind, Scope, Slot, Vocabulary, compile_expression
from solver_mcp.expr.functions import FUNCTIONS
from solver_mcp.spec.json_text import load_json

ATTRS = {"load": 4, "half": 0.5, "text": "12", "tags": ["x", 1], "by": {"1": "one"}, "no": None}
ENTITY, OTHER, VALUE, TABLES = load_json(
    json.dumps(
        [
            {"id": "e", "attrs": ATTRS},
            {"id": "f", "attrs": {"no": 1, "only_f": [2], "blank": None}},
            {"id": "v", "attrs": {"i": 1}},
            {"km": [[0, 7], [7, 0]]},
        ]
    )
)


def compiled(source, scope=Scope.PLACEMENT):
    data = Vocabulary([ENTITY, OTHER], [VALUE], TABLES)
    return compile_expression(source, scope, Kind.ANY, data, rule="rule", path="here")


def evaluate(source):
    expression, findings = compiled(source)
    assert not has_errors(findings), findings
    return expression.key((ENTITY, VALUE))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("1 + 2 * 3 - 4 - 1", 2),
        ("7 / 2", Fraction(7, 2)),
        ("-7 % 3", -1),
        ("7.5 % -2", Fraction(3, 2)),
        ("entity.attrs.text * 2", 24),
        ("'d' + entity.attrs.load + entity.attrs.half", "d40.5"),
        ("'d' + 1", "d1.0"),
        ("'d' + round(entity.attrs.load + 1)", "d5"),
        (r"""'it\'s' + "\n" """, "it's\n"),
        ("tables.km[value.attrs.i][0]", 7),
        ("tables.km[2][0]", None),
        ("entity.attrs.tags[-1]", None),
        ("entity.attrs.by[value.attrs.i]", "one"),
        ("entity.attrs.only_f[0]", None),
        ("entity.element.id + entity.value.id + entity['id']", "eve"),
        ("round(2.5) * 10 + round(-2.5)", 28),
        ("floor(-0.5) + ceil(0.1) + abs(-3)", 3),
        ("min(3, 1, 2) + max([4, 6])", 7),
        ("hypot(3, 4) + sqrt(0.25)", Fraction(11, 2)),
        ("if(entity.attrs.blank == null, 0, entity.attrs.blank * 2)", 0),
        ("len(entity.attrs.tags) + len('abc')", 5),
        ("overlap(0, 5, 3, 9) + overlap(0, 1, 2, 3)", 2),
        ("minutes('08:30')", 510),
        (
            "minutes('2 Jan 1970') + minutes('1970/01/03') + minutes('January 2, 1970 1:00 AM')",
            5820,
        ),
        ("minutes('13/01/1970') + minutes('1/13/1970') + minutes('01.01.1970')", 24 * 1440),
        ("max('9:00', '15:00') + min(['1 Mar 2027', '2027-02-28'])", "15:002027-02-28"),
        ("if('9:00' < '15:00' && '2:00 PM' > '13:00' && '9:00' >= '09:00', 1, 0)", 1),
        ("if('9 Feb 2027' < '1 Mar 2027' && max('9:00', '10:00') > '9:30', 1, 0)", 1),
        ("if('9' > '15' && 'March' > 'April', 1, 0)", 1),
        ("minutes('8:30 PM') + minutes('12:05 a.m.') + minutes('12pm')", 1230 + 5 + 720),
        ("minutes('1970-01-02T01:00')", 1500),
        ("minutes('1970-01-02T01:00+01:00')", 1440),
        ("if(entity.attrs.no == null, 0, entity.attrs.no + 1)", 0),
    ],
)
def test_values(source, expected):
    assert evaluate(source) == expected


@pytest.mark.parametrize(
    "source",
    [
        "0.1 + 0.2 == 0.3",
        "1 / 3 * 3 == 1.0",
        "true != 1 && '1' != 1 && null == null && group == null",
        "true || false && false",
        "1 < 2 == true",
        "1 in entity.attrs.tags and !(true in entity.attrs.tags)",
        "1 in entity.attrs.by",
        "!('x' in entity.attrs.only_f)",
        "entity.attrs.no == null or entity.attrs.no > 0",
        "'Z' < 'a' && '\U0001f600' < '\uff5e' && false < true",
        "1 / 0 > 1000",
        " || ".join(["entity.id == 'f'"] * 3000 + ["true"]),
    ],
    ids=lambda source: source[:40],
)
def test_truths(source):
    assert evaluate(f"if({source}, 1, 0)") == 1


@pytest.mark.parametrize(
    ("source", "code", "words"),
    [
        ("entity.attrs.laod", "unknown_attr", ["position 13", 'Did you mean "load"']),
        ("entity.load", "unknown_member", ["attrs.load"]),
        ("load", "unknown_name", ["entity.attrs.load"]),
        ("enity.id", "unknown_name", ['"entity"']),
        ("a.id", "wrong_scope", ["entity, value"]),
        ("tables.kn", "unknown_table", ["km"]),
        ("flor(1)", "unknown_function", ["floor"]),
        ("abs(1, 2)", "type_error", ["abs(x)"]),
        ("entity.attrs.load && true", "type_error", ["true/false"]),
        ("value.id * 2", "type_error", ["not text"]),
        ("1 < 2 < 3", "type_error", ["&&"]),
        ("1 in 2", "type_error", ["list"]),
        ("entity.attrs.tags.length", "type_error", ["len(x)"]),
        ("value.id == 3", "never_equal", ["Ids are text"]),
        ("value.id == 'V'", "never_equal", ['"v"']),
        ("value.id = 'v'", "expression_parse", ["position 9", "=="]),
        ("'open", "expression_parse", ["Close the quote"]),
        ("", "expression_parse", ["the end"]),
        ("__import__('os')", "unknown_function", []),
        ("(" * 5000 + "1" + ")" * 5000, "expression_parse", ["nested"]),
        ("-" * 5000 + "1", "expression_parse", ["nested"]),
        ("1" + "+1" * 5000, "expression_parse", ["nested"]),
        ("1" + " " * 100_000, "expression_parse", ["longer"]),
        ("9" * 5000, "expression_parse", ["digits"]),
    ],
    ids=lambda each: str(each)[:30],
)
def test_a_fault_is_named_and_placed(source, code, words):
    [finding] = compiled(source)[1]
    assert (finding.code, finding.path) == (code, "here")
    assert all(word in str(finding) for word in words), finding


@pytest.mark.parametrize("source", ["entity.attrs.no + 1", "1 / 0", "sqrt(-1)", "minutes('soon')"])
def test_a_failure_names_the_rule_and_the_entity(source):
    with pytest.raises(InvalidInput, match=r'Rule "rule" .* entity "e" on value "v"'):
        evaluate(source)


def test_an_expression_knows_what_it_reads():
    expression, _ = compiled("a.attrs.load + b.value.attrs.i", Scope.PAIR)
    assert expression.slots == {Slot.A, Slot.B_VALUE}


ATOMS = ["0", "1.5", "'x'", "null", "true", "entity", "value", "tables", "tables.km", "(1/0)"]
ATOMS += [f"entity.attrs.{name}" for name in ATTRS]
FORMS = [f"({{}} {symbol} {{}})" for symbol in ("+", "-", "*", "/", "%", "<", "==", "in", "&&")]
FORMS += ["{}[{}]", "[{}, {}]", "min({}, {})", "-len({}) + round({})", "if(true, {}, {})", "{} {}"]


@settings(max_examples=400)
@given(
    st.text(max_size=20)
    | st.text("()[]'\"\\.,!-&|=< 1ae", max_size=20)
    | st.recursive(
        st.sampled_from(ATOMS),
        lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
        max_leaves=6,
    )
)
def test_any_text_gives_a_value_or_a_finding(source):
    expression, findings = compiled(source)
    try:
        hash(expression.key((ENTITY, VALUE)))
    except InvalidInput as invalid:
        findings = invalid.findings
    assert all(finding.path == "here" for finding in findings)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2027", "ambiguous"),
        ("1-Mar-27", "ambiguous"),
        ("Mar 2027", "not a time"),
        ("1 Mar 2027 8:00 EST", "not a time"),
        ("1 Mar 2027 8:00 UTC+3", "not a time"),
        ("30 Feb 2027", "not a time"),
    ],
)
def test_a_date_without_one_reading_is_refused(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        evaluate(f"minutes('{text}')")


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("'01/02/2027' < '2027-03-01'", "ordered_as_text"),
        ("'9:00' < '2027-03-01'", "ordered_as_text"),
        ("if(true, 'noon', '8:00') < '9:00'", "ordered_as_text"),
        ("'9:00' < '15:00' && entity.id < value.id", None),
    ],
)
def test_times_that_are_ordered_as_text_are_warned_of(source, code):
    assert [each.code for each in compiled(source)[1]] == [code] * bool(code)


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_all_forms_of_a_function_agree(function):
    rng = random.Random(0)
    assert function.accepts(len(function.parameters))
    for _ in range(20):
        given = {name: rng.randrange(-90, 90) for name in function.parameters}
        for form in filter(None, (function.on_integers, function.on_floats)):
            result = form(*map(np.array, given.values()))
            assert result == pytest.approx(float(function.compute(*given.values())))
        if source := function.definition:
            for name, number in given.items():
                source = re.sub(rf"\b{name}\b", f"({number} / 4)", source)
            assert evaluate(source) == function.compute(*(Fraction(x, 4) for x in given.values()))
