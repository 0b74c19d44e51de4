"""The true facts of a state, by predicate."""

from collections.abc import Callable, Collection

Row = tuple[str, ...]


class Relation:
    """The true facts of one predicate, indexed on demand by the arguments that are known."""

    def __init__(self) -> None:
        self.rows: dict[Row, None] = {}
        self._indexes: dict[tuple[int, ...], dict[Row, dict[Row, None]]] = {}

    def add(self, row: Row) -> None:
        self.rows[row] = None
        for positions, index in self._indexes.items():
            index.setdefault(tuple([row[i] for i in positions]), {})[row] = None

    def remove(self, row: Row) -> None:
        del self.rows[row]
        for positions, index in self._indexes.items():
            del index[tuple([row[i] for i in positions])][row]

    def matching(self, pattern: Row) -> Collection[Row]:
        """The rows that agree with `pattern` wherever it is not a variable."""
        positions = tuple([i for i, term in enumerate(pattern) if term[0] != "?"])
        if not positions:
            return self.rows
        if positions not in self._indexes:
            index = self._indexes[positions] = {}
            for row in self.rows:
                index.setdefault(tuple([row[i] for i in positions]), {})[row] = None
        return self._indexes[positions].get(tuple([pattern[i] for i in positions]), ())


class Relations(dict[str, Relation]):
    derive: Callable[[str], None] | None = None
    """Fills in a derived predicate when it is first asked for."""

    def __missing__(self, predicate: str) -> Relation:
        if self.derive:
            self.derive(predicate)
        return self.setdefault(predicate, Relation())
