"""The form of the exported tree, which `src/tree` reads."""

from typing import Any

# pyslang's stubs leave most of the tree untyped, and its classes are told apart by `kind`.
Slang = Any
Json = dict[str, Any]
# The index of its type, and its kind.
Expression = tuple[int, Json]
# The index of its file, its line and its column.
Place = tuple[int, int, int]
Statement = tuple[Place, Json]

# These look only at the type of their argument.
QUERIES = {"$bits", "$size", "$left", "$right", "$low", "$high", "$increment", "$dimensions"}


class Unsupported(Exception):
    """Something that is not modelled, with what to write instead."""


def node(kind: str, /, **fields: object) -> Json:
    """A variant of one of the reader's enums."""
    return {kind: fields}


def words(kind: Slang) -> str:
    """The name of one of slang's kinds in plain words, such as `wait fork`."""
    spaced = "".join(f" {letter}" if letter.isupper() else letter for letter in kind.name)
    return spaced.strip().lower()
