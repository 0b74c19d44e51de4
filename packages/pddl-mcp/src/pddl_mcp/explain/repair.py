"""A repair as the caller gets it. The server imports this, so it imports no engine."""

from pydantic import BaseModel

from mcp_shared.contract import Omittable


class Repair(BaseModel):
    """A change to the initial state with which a checked plan was found."""

    add: list[str]
    remove: list[str]
    plan_length: int
    in_words: Omittable[str] = None
    """For a template's facts, whose caller wrote no :init."""

    def __str__(self) -> str:
        if self.in_words:
            return self.in_words
        add, remove = " ".join(self.add), " ".join(self.remove)
        if add and remove:
            return f"replace {remove} with {add} in :init"
        return f"add {add} to :init" if add else f"remove {remove} from :init"
