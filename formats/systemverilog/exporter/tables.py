"""The types and signals, which the rest of the tree refers to by index."""

from pyslang import ast

from nodes import Json, Slang, Unsupported
from sources import Sources

Kind = ast.SymbolKind
NETS = {
    "Wire": "Wire",
    "Tri": "Wire",
    "UWire": "Wire",
    "WAnd": "And",
    "TriAnd": "And",
    "WOr": "Or",
    "TriOr": "Or",
    "Tri0": "PullDown",
    "Tri1": "PullUp",
    "Supply0": "Ground",
    "Supply1": "Supply",
}
ATTRIBUTES = {"anyseq": "AnySeq", "anyconst": "AnyConst", "gclk": "GlobalClock"}


class Tables:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.types: list[Json] = []
        self.signals: list[Json] = []
        self.type_indices: dict[Slang, int] = {}
        self.equal_types: dict[tuple[object, ...], int] = {}
        self.signal_indices: dict[Slang, int] = {}
        # For a net on an `inout` port, the expression that it is one with.
        self.aliases: dict[Slang, Slang] = {}

    def type(self, declared: Slang) -> int:
        if declared not in self.type_indices:
            self.type_indices[declared] = self.new_type(declared.canonicalType)
        return self.type_indices[declared]

    def is_modelled(self, of: Slang) -> bool:
        try:
            self.type(of)
        except Unsupported:
            return False
        return True

    def new_type(self, of: Slang) -> int:
        element = None
        if of.isIntegral and not of.isTaggedUnion:
            width = of.bitWidth
        elif of.kind == Kind.FixedSizeUnpackedArrayType:
            element = self.type(of.elementType)
            width = self.types[element]["width"] * of.fixedRange.width
        elif of.kind == Kind.UnpackedStructType:
            width = sum(self.width(field.type) for field in fields(of))
        else:
            raise Unsupported(f"the type {of} is not modelled; use bits, arrays and structures")
        bounds = (of.fixedRange.left, of.fixedRange.right) if of.hasFixedRange else (width - 1, 0)
        return self.entry(width, of.isSigned, of.isFourState, bounds, element)

    def vector(self, width: int) -> int:
        """The type `logic [width-1:0]`."""
        return self.entry(width, False, True, (width - 1, 0), None)

    def entry(self, *values: object) -> int:
        if values not in self.equal_types:
            self.equal_types[values] = len(self.types)
            names = ("width", "is_signed", "is_four_state", "bounds", "element")
            self.types.append(dict(zip(names, values, strict=True)))
        return self.equal_types[values]

    def width(self, of: Slang) -> int:
        return int(self.types[self.type(of)]["width"])

    def offset(self, field: Slang, of: Slang) -> int:
        """The lowest bit of a member. Packed or not, the first member has the highest bits."""
        if of.isIntegral:
            return int(field.bitOffset)
        return sum(self.width(it.type) for it in fields(of.canonicalType)[field.fieldIndex + 1 :])

    def signal(self, symbol: Slang) -> int:
        if symbol not in self.signal_indices:
            self.restore_bounds(symbol)
            attributes = [ATTRIBUTES.get(name) for name in self.attributes(symbol)]
            if (
                symbol.kind == Kind.Variable
                and symbol.flags & ast.VariableFlags.CheckerFreeVariable
            ):
                attributes.append(
                    "AnyConst" if symbol.flags & ast.VariableFlags.Const else "AnySeq"
                )
            signal = {
                "name": self.path(symbol),
                "ty": self.type(symbol.type),
                "place": self.sources.place(symbol.location),
                "storage": self.storage(symbol),
                "role": next(filter(None, attributes), None),
            }
            self.signal_indices[symbol] = len(self.signals)
            self.signals.append(signal)
        return self.signal_indices[symbol]

    def storage(self, symbol: Slang) -> object:
        if symbol.kind == Kind.Net:
            kind = symbol.netType.netKind.name
            if kind not in NETS or self.has_delay_or_strength(symbol):
                raise Unsupported(
                    f"{symbol.name} has a delay, a strength or a kind of net that is not modelled; "
                    "declare it as a plain wire"
                )
            return {"Net": NETS[kind]}
        if symbol.kind == Kind.LocalAssertionVar:
            return "Automatic"
        return "Automatic" if symbol.lifetime == ast.VariableLifetime.Automatic else "Static"

    def has_delay_or_strength(self, of: Slang) -> bool:
        """To Yosys, and so in a job, a delay is none."""
        try:
            return (bool(of.delay) and not self.sources.request["script"]) or any(of.driveStrength)
        except TypeError:
            return True  # pyslang cannot convert a strength.

    def restore_bounds(self, symbol: Slang) -> None:
        """Gives a memory the type that `dialect.shrunk_memories` took from it."""
        if not symbol.type.isUnpackedArray:
            return
        given = {it.name: it.value for it in self.sources.compilation.getAttributes(symbol)}
        if f"left:{symbol.name}" in given:
            left, right = (int(given[f"{end}:{symbol.name}"].value) for end in ("left", "right"))
            element = self.type(symbol.type.elementType)
            width = self.types[element]["width"] * (abs(left - right) + 1)
            entry = self.entry(width, False, symbol.type.isFourState, (left, right), element)
            self.type_indices[symbol.type] = entry

    def attributes(self, of: Slang) -> list[str]:
        """The names of those that are not set to 0."""
        attributes = self.sources.compilation.getAttributes(of)
        names = [it.name for it in attributes if not it.value.isFalse()]
        if "allseq" in names or "allconst" in names:
            raise Unsupported("allseq and allconst are not modelled; use anyseq or anyconst")
        return names

    def path(self, symbol: Slang) -> str:
        """The hierarchical name, from below the top module."""
        path, top = str(symbol.hierarchicalPath), self.sources.top.hierarchicalPath
        return "" if path == top else path.removeprefix(f"{top}.")


def fields(of: Slang) -> list[Slang]:
    return [member for member in of if member.kind == Kind.Field]
