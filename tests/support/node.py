"""The programs of `tests/outside/package.json`."""

from support.stdio import ROOT

OUTSIDE = ROOT / "tests" / "outside"
CURRENT, PREVIOUS = REVISIONS = ("2026-07-28", "2025-11-25")


def node_program(name):
    program = OUTSIDE / "node_modules" / ".bin" / name
    assert program.exists(), "Run `npm ci --prefix tests/outside` first."
    return program
