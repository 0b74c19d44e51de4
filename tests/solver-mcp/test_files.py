"""Tables as people save them."""

import json
import zipfile
from fractions import Fraction

import pytest

from mcp_shared.contract import InvalidInput
from solver_mcp.inputs.attachments import attach_files
from solver_mcp.spec import read_spec

CLEAN = "id,hours,skills[],nights,code,pinned\n07,7.5,icu; er,true,007,u\nBo,1200,,false,12,\n"
STAFF = [
    {
        "id": "07",
        "attrs": {"hours": Fraction(15, 2), "skills": ["icu", "er"], "nights": True, "code": "007"},
    },
    {"id": "Bo", "attrs": {"hours": 1200, "skills": None, "nights": False, "code": "12"}},
]


@pytest.fixture
def read(tmp_path):
    def run(content=None, name="staff.csv", **spec):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        text = json.dumps({"entities": {"file": name}, "values": [{"id": "u"}], **spec})
        return read_spec(text, None, attach_files(text, tmp_path))

    return run


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        f"```csv\n{CLEAN}```",
        CLEAN.replace(",", " , ").replace("id", "ID").replace("true", "TRUE"),
        "Staff, March\n\n" + CLEAN.replace("\n", ",,\n,,,\n"),
        CLEAN.replace("1200", '"1,200.0"'),
        CLEAN.replace("Bo", CLEAN.splitlines()[0] + "\nBo"),
        'sep=;\nid;hours;skills[];nights;code;Pinned\n07;7,5;"icu;er";true;007;u\nBo;1.200;;false;12',
    ],
)
def test_a_table_reads_alike_however_it_was_saved(read, text):
    data = read(text).data
    assert (data.entities, list(data.pins)) == (STAFF, ["07"])


@pytest.mark.parametrize(
    ("content", "code", "words"),
    [
        (None, "file_not_found", "staff.csv"),
        ("", "missing_id_column", "empty"),
        ("name,age\nAl,3", "missing_id_column", "name, age"),
        ("id,x\n", "empty_entities", "empty"),
        ("id,x\na,1\na,2", "duplicate_id", "line 3"),
        ("id,x\n,1", "blank_id", "line 2"),
        ("id,x,x\na,1,2", "duplicate_column", '"x"'),
        ("id,x\na,1,5", "ragged_row", "line 2"),
        ('id,x\na,"open\nb,2', "unreadable_table", "quotes"),
        ("id;x\na;1,234", "ambiguous_number", "1,234"),
        ("id,pinned\na,U", "unknown_value", 'Did you mean "u"'),
        ("id\nJosé".encode("cp1252"), "not_utf8", "CSV UTF-8"),
        ("id;x;y;z\na;1.200;1,5;1.5", "ambiguous_number", "1.200"),
        ("id,x\na,1\nb,#REF!", "error_cell", "line 3"),
    ],
)
def test_a_fault_names_its_cause(read, content, code, words):
    with pytest.raises(InvalidInput) as refused:
        read(content, constraints=[{"id": "r", "type": "forbid", "when": "false"}])
    [finding] = refused.value.findings
    assert (finding.code, finding.path) == (code, "entities")
    assert words in str(finding)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("id,x\na,1\nb,n/a", "mixed_column"),
        ('id,x[]\na,"icu, er"', "comma_in_list"),
        ("id;x\na;1.200", "ambiguous_number"),
        ("id,x\na,1\nTotal,1", "summary_row"),
    ],
)
def test_a_likely_misreading_is_a_warning(read, text, code):
    assert [each.code for each in read(text).warnings] == [code]


@pytest.mark.parametrize("text", [",a,b\na,0,2.5\nb,3,0", "Distances\nkm;a;b\na;0;2,5\nb;3;0"])
def test_a_matrix_is_read_by_row_and_column(read, text):
    data = read(text, "km.csv", entities=[{"id": "a"}], tables={"km": {"file": "km.csv"}}).data
    assert data.tables["km"] == {"a": {"a": 0, "b": Fraction(5, 2)}, "b": {"a": 3, "b": 0}}


def text(words):
    return f'<c t="inlineStr"><is><t>{words}</t></is></c>'


def save_workbook(tmp_path, rows):
    parts = {
        "_rels/.rels": '<Relationships><Relationship Id="w" Target="xl/workbook.xml" Type='
        '"http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/>'
        "</Relationships>",
        "xl/workbook.xml": '<workbook xmlns:r="r"><sheets>'
        '<sheet name="March" r:id="s"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": '<Relationships><Relationship Id="s" Type='
        '"http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet" '
        'Target="worksheets/1.xml"/></Relationships>',
        "xl/styles.xml": '<styleSheet><cellXfs><xf/><xf numFmtId="22"/>'
        '<xf numFmtId="20"/></cellXfs></styleSheet>',
        "xl/worksheets/1.xml": f"<worksheet><sheetData><row>{'</row><row>'.join(rows)}</row>"
        "</sheetData></worksheet>",
    }
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w") as book:
        for name, content in parts.items():
            book.writestr(name, content)


def test_a_workbook_keeps_numbers_dates_and_times(read, tmp_path):
    rows = [
        text("Shifts"),
        "".join(map(text, ["id", "hours", "night", "start", "at"])),
        '<c><v>12</v></c><c><v>0.30000000000000004</v></c><c t="b"><v>1</v></c>'
        '<c s="1"><v>46447.25</v></c><c s="2"><v>0.375</v></c>',
    ]
    save_workbook(tmp_path, rows)
    attrs = {"hours": Fraction(3, 10), "night": True, "start": "2027-03-01T06:00", "at": "09:00"}
    assert read(name="book.xlsx").data.entities == [{"id": "12", "attrs": attrs}]
    with pytest.raises(InvalidInput, match='Did you mean "March"'):
        read(entities={"file": "book.xlsx", "sheet": "march"})
    with pytest.raises(InvalidInput, match="cannot be read"):
        read(b"PK\0\0", "broken.xlsx")


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ('<c t="e"><v>#N/A</v></c>', 'line 2: column "x" holds the error #N/A'),
        ('<c r="B2" t="e"><f>1/0</f><v>#DIV/0!</v></c>', "#DIV/0!"),
        ("<c><f>1+1</f><v/></c>", "a formula with no saved value"),
    ],
)
def test_a_cell_without_a_value_is_named(read, tmp_path, cell, words):
    save_workbook(tmp_path, [text("id") + text("x"), text("a") + cell])
    with pytest.raises(InvalidInput) as refused:
        read(name="book.xlsx")
    assert words in refused.value.findings[0].message


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ('office:string-value="" calc:value-type="error"><text:p>#N/A</text:p>', "the error #N/A"),
        (
            'office:value-type="float" office:value="0" calc:value-type="error">',
            "the error #VALUE!",
        ),
        ('table:formula="of:=1+1">', "a formula with no saved value"),
    ],
)
def test_an_ods_cell_without_a_value_is_named(read, tmp_path, cell, words):
    def row(*cells, times=1):
        inside = "".join(f"<table:table-cell {each}</table:table-cell>" for each in cells)
        return f'<table:table-row table:number-rows-repeated="{times}">{inside}</table:table-row>'

    word, two_empty = (
        'office:value-type="string"><text:p>{}</text:p>',
        'table:number-columns-repeated="2">',
    )
    rows = row(*map(word.format, ["id", "x", "y", "z"])) + row(two_empty, times=2)
    rows += row(word.format("a"), 'table:formula="of:=A9"><text:p/>')
    rows += row(word.format("b"), two_empty, cell)
    spaces = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"'
        for each in ("office", "table", "text")
    )
    spaces += ' xmlns:calc="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        sheet = f'<table:table table:name="March">{rows}</table:table>'
        book.writestr("content.xml", f"<office:body {spaces}>{sheet}</office:body>")
    with pytest.raises(InvalidInput) as refused:
        read(name="book.ods")
    [finding] = refused.value.findings
    assert f'line 5: column "z" holds {words}' in finding.message


def test_a_cover_table_needs_no_id_column(read, tmp_path):
    headings = "".join(map(text, ["Day", "Shift", "Needed"]))
    save_workbook(
        tmp_path, [text("Cover"), headings, f"<c><v>3</v></c>{text('late')}<c><v>2</v></c>"]
    )
    cover = {"file": "book.xlsx", "id": ["day", "shift"], "count": "needed"}
    entities = read(entities=cover).data.entities
    assert [(x["id"], x["attrs"]["Day"]) for x in entities] == [("3|late#1", 3), ("3|late#2", 3)]
    with pytest.raises(InvalidInput, match="no day and skill column"):
        read(entities=cover | {"id": ["day", "skill"]})


def test_thousands_typed_as_text_in_a_workbook_are_warned_of(read, tmp_path):
    save_workbook(tmp_path, [text("id") + text("x"), text("a") + text("1.200")])
    assert [each.code for each in read(name="book.xlsx").warnings] == ["ambiguous_number"]


def test_a_formula_gives_its_saved_value(read, tmp_path):
    formulas = '<c><f>9/8</f><v>1.125</v></c><c t="str"><f>""</f><v></v></c>' + text("1,5")
    save_workbook(tmp_path, ["".join(map(text, ["id", "x", "y", "z"])), text("a") + formulas])
    [entity] = read(name="book.xlsx").data.entities
    assert entity["attrs"] == {"x": 1.125, "y": None, "z": 1.5}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("id;x;y\na;1.250;1,5\nb;950;2,25", 1250),
        ("id;x;y\na;1.250;1.5", 1.25),
        ("id;x;y\na;1,250;1,5", 1.25),
        ('id,x,y\na,"1,250",1.5', 1250),
        ("id,x\na,1.250", 1.25),
    ],
)
def test_the_other_columns_tell_thousands_from_decimals(read, content, expected):
    problem = read(content)
    assert (problem.data.entities[0]["attrs"]["x"], problem.warnings) == (expected, [])
