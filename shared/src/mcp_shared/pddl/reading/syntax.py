"""Text as nested groups of words, with recovery from unbalanced parentheses."""

import re
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeAlias

from mcp_shared.contract import Finding, InvalidInput
from mcp_shared.pddl.source import Place, Source

MAX_DEPTH = 100

# A group with no group inside is one token, which makes a long :init several times faster.
_TOKEN = re.compile(r"\(([^()]*+)\)|[()]|[^()\s][^()]*+")
_WORD_OR_PARENTHESIS = re.compile(r"[()]|\?[^()\s?]*|[^()\s?]+")
_SECTION_WORD = re.compile(
    r":(?:action|durative-action|derived|requirements|types|constants|predicates|functions"
    r"|domain|objects|init|goal|constraints|metric)(?![\w-])",
    re.IGNORECASE,
)
_OPENS_SECTION = re.compile(rf"\(\s*+{_SECTION_WORD.pattern}", re.IGNORECASE)
_FOREIGN_COMMENT = re.compile(r"(?<!\S)(?://|/\*|#(?!t\b)).*", re.IGNORECASE)
_DEFINE = re.compile(r"\(\s*+define(?![\w-])", re.IGNORECASE)
_PACKAGE_LINE = re.compile(r"\s*+(\(in-package[^()]*+\))?\s*+", re.IGNORECASE)


class Group(list["Node"]):
    """A parenthesised list. Words are plain strings, located only when a finding needs them."""

    __slots__ = ("_offsets", "source", "start")
    source: Source
    start: int
    _offsets: list[int]

    @property
    def head(self) -> str:
        return self[0] if self and isinstance(self[0], str) else ""

    @property
    def place(self) -> Place:
        return Place(self.source, self.start)

    def place_of(self, at: int) -> Place:
        return Place(self.source, self._offset(at))

    def error(self, code: str, message: str, hint: str = "", at: int | None = None) -> None:
        """Report a fault of the group, or of its item number `at`."""
        self.source.error(self._offset(at), code, message, hint)

    def warning(self, code: str, message: str, hint: str = "", at: int | None = None) -> None:
        self.source.warning(self._offset(at), code, message, hint)

    def _offset(self, at: int | None) -> int:
        if at is None or at >= len(self):
            return self.start
        if not hasattr(self, "_offsets"):
            self._offsets, depth = [], 0
            for token in _WORD_OR_PARENTHESIS.finditer(self.source.text, self.start + 1):
                if depth <= 0 and token[0] != ")":
                    self._offsets.append(token.start())
                depth += (token[0] == "(") - (token[0] == ")")
                if len(self._offsets) == len(self):
                    break
        return self._offsets[at] if at < len(self._offsets) else self.start


Node: TypeAlias = str | Group


def quote(node: Node, depth: int = 2) -> str:
    """A node in a message, cut short if it is long."""
    if isinstance(node, str):
        return node if len(node) <= 60 else f"{node[:60]}..."
    items = [quote(item, depth - 1) for item in islice(node, 8 if depth else 1)]
    return f"({' '.join(items)}{' ...' if len(items) < len(node) else ''})"


@dataclass
class Document:
    define: Group
    damaged: list[Group] = field(default_factory=list)
    """Sections with unbalanced parentheses, whose contents would only give false faults."""


def parse(source: Source) -> Document | None:
    if "\\n" in source.text:
        message = "The text holds \\n as two characters, in place of a line break."
        source.error(source.text.index("\\n"), "syntax", message, "It was escaped twice.")
        return None
    for comment in _FOREIGN_COMMENT.finditer(source.text):
        source.error(comment.start(), "syntax", "This is not a PDDL comment.", "Start it with ;.")
    if source.errors:
        source.text = _FOREIGN_COMMENT.sub(lambda comment: " " * len(comment[0]), source.text)
    opening = _DEFINE.search(source.text)
    hint = f"It must start with (define ({source.name} NAME) ...)."
    if opening is None:
        empty = not source.text.strip()
        source.error(
            0, "syntax", f"The {source.name} {'is empty' if empty else 'is not PDDL'}.", hint
        )
        return None
    if not _PACKAGE_LINE.fullmatch(source.text, 0, opening.start()):
        offset = len(source.text) - len(source.text.lstrip())
        source.error(offset, "syntax", "There is text before (define.", "Start a comment with ;.")
    return _Parser(source, opening.start()).parse()


class _Parser:
    def __init__(self, source: Source, start: int) -> None:
        self.source = source
        self.document = Document(self._group(start))
        self.open = [self.document.define]
        self.closed_at: int | None = None
        self.last_section_start = source.text.rfind("(:")

    def parse(self) -> Document:
        source, stack = self.source, self.open
        for token in _TOKEN.finditer(source.text, self.document.define.start + 1):
            start, flat = token.start(), token[1]
            if self.closed_at is not None and not self._reopen(start):
                return self.document
            if flat is not None or token[0] == "(":
                if len(stack) > 1 and _OPENS_SECTION.match(source.text, start):
                    self._report_unclosed(f"the next section, on line {self._line(start)}")
                group = Group(flat.lower().replace("?", " ?").split() if flat else ())
                group.source, group.start = source, start
                stack[-1].append(group)
                if flat is None:
                    stack.append(group)
                    if len(stack) > MAX_DEPTH:
                        raise self._too_deep(start)
            elif token[0] != ")":
                if len(stack) == 1 and _SECTION_WORD.match(token[0]):
                    self._supply_opening(start, token[0].split()[0])
                stack[-1] += token[0].lower().replace("?", " ?").split()
            elif len(stack) > 1:
                stack.pop()
            else:
                self.closed_at = start
        if self.closed_at is None:
            self._report_unclosed("the end of the text")
        return self.document

    def _supply_opening(self, start: int, word: str) -> None:
        self.source.error(
            start, "unbalanced_parenthesis", f"A ( is missing before {word}.", "Add it."
        )
        self.open.append(self._group(start))
        self.document.define.append(self.open[-1])
        self.document.damaged.append(self.open[-1])

    def _reopen(self, start: int) -> bool:
        """Something follows the parenthesis that closed the define. Is it worth reading on?"""
        text, define = self.source.text, self.document.define
        assert self.closed_at is not None
        if _DEFINE.match(text, start):
            hint = "Pass the domain and the problem separately."
            self.source.error(start, "syntax", "A second (define starts here.", hint)
            return False
        section = self._last_section()
        stray = None
        while define[-1] is not section and len(define) > 1 and section is not define:
            stray = define.pop()
        if not any(section is each for each in self.document.damaged[-1:]):
            if stray is not None:
                message = f"{_title(section)} has ended already, so {quote(stray)} is outside it."
                hint = "Look just before this for a ) too many, or a missing (."
                offset = stray.start if isinstance(stray, Group) else self._start_of(stray, section)
                self.source.error(offset, "unbalanced_parenthesis", message, hint)
            elif text[start] in "()":
                message = f"{_title(section)} has one ) too many, at or before this one."
                self.source.error(self.closed_at, "unbalanced_parenthesis", message, "Remove it.")
            else:
                message = f"Text follows the ) that ends the {self.source.name}."
                hint = "Remove the text, or a surplus ) before it."
                self.source.error(start, "syntax", message, hint)
            self.document.damaged.append(section)
        self.closed_at = None
        return start <= self.last_section_start

    def _report_unclosed(self, before: str) -> None:
        stack = self.open
        section = stack[1] if len(stack) > 1 else self._last_section()
        missing = max(1, len(stack) - 1)
        hint = f"Add {missing} closing parenthes{'is' if missing == 1 else 'es'}."
        if len(stack) > 1:
            message = f"{_title(section)} is not closed before {before}."
        else:
            message = f"{_title(section)}, or the (define around it, is not closed."
        section.error("unbalanced_parenthesis", message, hint)
        self.document.damaged.append(section)
        del stack[1:]

    def _start_of(self, word: str, section: Group) -> int:
        """Where `word` stands, just after the parenthesis that closes `section`."""
        depth = 0
        for token in _WORD_OR_PARENTHESIS.finditer(self.source.text, section.start):
            if depth <= 0 and token[0].lower() == word:
                return token.start()
            depth += (token[0] == "(") - (token[0] == ")")
        return section.start

    def _last_section(self) -> Group:
        define = self.document.define
        sections = (each for each in reversed(define) if isinstance(each, Group))
        return next((each for each in sections if each.head.startswith(":")), define)

    def _too_deep(self, start: int) -> InvalidInput:
        message = f"Parentheses nest more than {MAX_DEPTH} deep."
        hint = "Flatten the formula: (and a b c), not (and a (and b c))."
        return InvalidInput(Finding.error("too_deep", message, hint, **self.source.locate(start)))

    def _line(self, offset: int) -> int:
        return int(self.source.locate(offset)["line"])

    def _group(self, start: int) -> Group:
        group = Group()
        group.source, group.start = self.source, start
        return group


def _title(section: Group) -> str:
    if section.head.endswith("action") and len(section) > 1:
        return f"The action {quote(section[1])}"
    return f"({quote(section.head)} ...)"
