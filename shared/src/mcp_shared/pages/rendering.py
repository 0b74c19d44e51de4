"""Pages as HTML."""

from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from mcp_shared.contract import Outcome, Severity
from mcp_shared.pages.findings import findings_list
from mcp_shared.pages.markup import clipped, number
from mcp_shared.pages.page import Page, Section

if TYPE_CHECKING:
    from jinja2 import Environment

_SCRIPTS = ("drawings.js", "find.js", "tables.js", "stepper.js", "page.js")
_BADGES = {
    Outcome.OPTIMAL: ("good", "Optimal"),
    Outcome.SOLVED: ("good", "Solved"),
    Outcome.OK: ("good", "Done"),
    Outcome.UNSOLVABLE: ("bad", "Proved unsolvable"),
    Outcome.UNKNOWN: ("warn", "Unknown: a limit was reached"),
    Outcome.INVALID_INPUT: ("bad", "Invalid input"),
    Outcome.ERROR: ("bad", "Error"),
}


def render(template: str, values: Mapping[str, Any]) -> Markup:
    return Markup(_templates().get_template(template).render(values))


def body_of(page: Page) -> Markup:
    result, sections = page.result, list(page.sections)
    if errors := result.findings_of(Severity.ERROR):
        title = "Why not" if result.outcome is Outcome.UNSOLVABLE else "Faults"
        sections.insert(0, Section(title, findings_list(errors, page.sources)))
    if remarks := [each for each in result.findings if each.severity is not Severity.ERROR]:
        sections.append(Section("Remarks", findings_list(remarks, page.sources)))
    badges = [*[("warn", page.caveat)] * bool(page.caveat), _BADGES[result.outcome]]
    if result.verified:
        badges.append(("plain", "✓ Checked independently"))
    elif result.outcome is Outcome.UNSOLVABLE:
        badges.append(("warn", "No second method confirmed it"))
    figures = {
        name: clipped(value, 40) if isinstance(value, str) else number(value)
        for name, value in page.figures.items()
        if value is not None
    }
    words = {"title": clipped(page.title, 120), "summary": clipped(page.summary, 1000)}
    parts = {"badges": badges, "figures": figures, "sections": sections}
    return render("body.html", {"server": page.server} | words | parts)


def document(title: str, body: Markup, scripts: tuple[str, ...] = _SCRIPTS) -> str:
    script, digest = _script(scripts)
    parts = {"style": _asset("look.css"), "script": script, "digest": digest, "body": body}
    return render("document.html", {"title": clipped(title, 120)} | parts)


def app_document() -> str:
    """An empty page, which gets its body from the client that shows it."""
    return document("Report", Markup(), (*_SCRIPTS, "app.js"))


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined  # slow to load

    templates = Environment(
        loader=PackageLoader("mcp_shared.pages", "assets"),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return templates


@cache
def _asset(name: str) -> Markup:
    return Markup(files("mcp_shared.pages").joinpath("assets", name).read_text("utf-8"))


@cache
def _script(names: tuple[str, ...]) -> tuple[Markup, str]:
    """The page's policy lets no script run but the one with this digest."""
    script = Markup("\n").join(map(_asset, names))
    return script, b64encode(sha256(script.encode()).digest()).decode()
