"""Looking a method up in a result that may hold it at several sizes."""

from typing import TypeVar

T = TypeVar("T")


def only_one(found: list[T], method: str) -> T:
    """The method's single entry."""
    if len(found) != 1:
        raise KeyError(f"{len(found)} entries are for {method!r}; see `.to_rows()`.")
    return found[0]
