"""A repair as the caller gets it. The server imports this, so it imports no engine."""

from pydantic import BaseModel


class Repair(BaseModel):
    """A change to the initial state with which a checked plan was found."""

    add: list[str]
    remove: list[str]
    plan_length: int

    def __str__(self) -> str:
        add, remove = " ".join(self.add), " ".join(self.remove)
        if add and remove:
            return f"replace {remove} with {add} in :init"
        return f"add {add} to :init" if add else f"remove {remove} from :init"
