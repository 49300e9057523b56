"""Clocks, and what a scope or a procedure gives to the assertions within it (16.14.6, 16.15)."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pyslang import ast, syntax

from nodes import Expression, Json, Slang, Unsupported, node

if TYPE_CHECKING:
    from expressions import Expressions

Syntax = syntax.SyntaxKind
# A list of events, or else one of the two below.
Clock = Json | str
OF_PROCESS = "Process"
MISSING = "Missing"


@dataclass(frozen=True)
class Surroundings:
    """All but `flowing` are as slang has them, since most are never needed."""

    scope: Slang = None
    default_clock: Slang = None
    default_disable: Slang = None
    global_clock: Slang = None
    # The events of the procedure, if it waits for an edge.
    edges: tuple[Slang, ...] = ()
    # Within an assertion, the clock that has flowed this far.
    flowing: Clock | None = None
    # Those of the instance whose ports get `$inferred_clock` or `$inferred_disable`.
    outside: "Surroundings | None" = None


class Clocking:
    def __init__(self, expressions: "Expressions") -> None:
        self.expressions = expressions
        self.here = Surroundings()

    @contextmanager
    def within(self, base: Surroundings | None = None, **changes: Slang) -> Iterator[None]:
        outer, self.here = self.here, replace(base or self.here, **changes)
        try:
            yield
        finally:
            self.here = outer

    def declared_in(self, scope: Slang) -> Json:
        """What a scope changes. A default holds in all of it, even above its declaration."""
        changes: Json = {"scope": scope}
        declaration = getattr(scope, "definition", None)
        if scope.kind == ast.SymbolKind.CheckerInstanceBody:
            declaration = scope.checker
        if declaration is not None and declaration.syntax.parent.kind in (
            Syntax.CompilationUnit,
            Syntax.PackageDeclaration,
        ):
            changes |= {"default_clock": None, "default_disable": None}
        pending = list(getattr(scope.syntax, "members", [scope.syntax] if scope.syntax else []))
        for member in pending:
            if member.kind == Syntax.GenerateRegion:
                pending.extend(member.members)
            elif member.kind == Syntax.DefaultDisableDeclaration:
                changes["default_disable"] = (scope, member.expr)
            elif member.kind == Syntax.DefaultClockingReference:
                changes["default_clock"] = scope.lookupName(member.name.valueText).event
            elif member.kind == Syntax.ClockingDeclaration and member.globalOrDefault:
                blocks = [it for it in scope if it.kind == ast.SymbolKind.ClockingBlock]
                for block in (it for it in blocks if it.syntax is member):
                    changes[f"{member.globalOrDefault.valueText}_clock"] = block.event
        return changes

    def bind(self, scope: Slang, expression: Slang) -> Slang:
        """slang's tree for an expression that pyslang gives only as syntax."""
        binder = ast.NonConstantFunction(
            "$bind", self.expressions.tables.sources.top.body.compilation.logicType
        )
        bound = binder.bindArgument(
            0, ast.ASTContext(scope, ast.LookupLocation.max), expression, []
        )
        if bound.bad:
            raise Unsupported(f"`{str(expression).strip()}` is not modelled here; give it a wire")
        return bound

    def inferred(self) -> Clock:
        """That of an assertion or a sampled value that names none."""
        if self.here.flowing is not None:
            return self.here.flowing
        if self.here.edges:
            return OF_PROCESS
        return self.clock(self.here.default_clock) if self.here.default_clock else MISSING

    def disable(self) -> Expression | None:
        if self.here.default_disable is None:
            return None
        return self.expressions.export(self.bind(*self.here.default_disable))

    def inferred_disable(self) -> Expression:
        with self.within(self.here.outside):
            return self.disable() or self.expressions.digits("0")

    def block_around(self, symbol: Slang) -> Slang:
        """The clocking block that declares it, if any. One with no name is the default."""
        part = symbol.syntax
        while part is not None and part.kind != Syntax.ClockingDeclaration:
            part = part.parent
        name = part.blockName.valueText if part is not None else ""
        return symbol.parentScope.lookupName(name) if name else None

    def samples_plainly(self, variable: Slang) -> bool:
        """Whether a clocking block's input is, to this assertion, its signal's sampled value."""
        block = self.block_around(variable)
        if block is None or variable.direction.name == "Out":
            return False
        has_skew = variable.inputSkew.hasValue or block.defaultInputSkew.hasValue
        return not has_skew and self.here.flowing == self.clock(block.event)

    def global_clock(self) -> Clock:
        if self.here.global_clock:
            return self.clock(self.here.global_clock)
        step = (
            self.expressions.tables.vector(1),
            node("System", function="GlobalClock", arguments=[], line=0),
        )
        return {"Events": [{"edge": "Change", "value": step, "gate": None}]}

    def clock(self, of: Slang) -> Clock:
        """That of `@(...)`, which may name a clocking block or a port that stands for an event."""
        if of.kind == ast.TimingControlKind.EventList:
            return {"Events": [event for each in of.events for event in self.events(each)]}
        if of.kind != ast.TimingControlKind.SignalEvent:
            raise Unsupported("a delay is not modelled; use `always @(posedge clk)` and a counter")
        named = self.named_clock(of.expr)
        gate = self.expressions.export(of.iffCondition) if of.iffCondition else None
        if named is not None and gate is not None:
            raise Unsupported("`iff` is modelled only beside an edge; name the clock's signal")
        edge = of.edge.name if of.edge.name.endswith(("Edge", "Edges")) else "Change"
        return named or {
            "Events": [{"edge": edge, "value": self.expressions.export(of.expr), "gate": gate}]
        }

    def events(self, of: Slang) -> list[Json]:
        clock = self.clock(of)
        if isinstance(clock, str):
            raise Unsupported("no clock can be inferred for this; name one")
        return list(clock["Events"])

    def named_clock(self, of: Slang) -> Clock | None:
        if of.kind == ast.ExpressionKind.ClockingEvent:
            return self.clock(of.timingControl)
        if of.kind == ast.ExpressionKind.ArbitrarySymbol and hasattr(of.symbol, "event"):
            return self.clock(of.symbol.event)
        name = of.kind == ast.ExpressionKind.Call and of.subroutineName
        if name == "$global_clock":
            return self.global_clock()
        if name != "$inferred_clock":
            return None
        with self.within(self.here.outside):
            is_plain = len(self.here.edges) == 1 and self.here.flowing is None
            return self.clock(self.here.edges[0]) if is_plain else self.inferred()
