"""Sequences and properties (16.7 to 16.13), in the form of the crate `vouch-sva`.

slang has put the arguments of named ones in place. Each operator gets its clock here: that flows
from left to right and into operands, but not out of brackets or of a named sequence (16.13.3).
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from pyslang import ast, syntax

import dialect
from clocking import MISSING, Clock
from nodes import Expression, Json, Slang, Unsupported, node

if TYPE_CHECKING:
    from expressions import Expressions

Kind = ast.AssertionExprKind
Syntax = syntax.SyntaxKind
BRACKETS = (Syntax.ParenthesizedSequenceExpr, Syntax.ParenthesizedPropertyExpr)
SEQUENCE_OPERATORS = ("And", "Or", "Intersect", "Within", "Throughout")
# By slang's name, whether each is strong and whether it is inclusive.
UNTILS = {
    "Until": (False, False),
    "SUntil": (True, False),
    "UntilWith": (False, True),
    "SUntilWith": (True, True),
}
# The same for the operators with a range: their node, their strength, and their usual range.
ONWARDS, NEXT = {"min": 0, "max": None}, {"min": 1, "max": 1}
RANGED = {
    "NextTime": ("Always", False, NEXT),
    "SNextTime": ("Always", True, NEXT),
    "Always": ("Always", False, ONWARDS),
    "SAlways": ("Always", True, ONWARDS),
    "Eventually": ("Eventually", False, ONWARDS),
    "SEventually": ("Eventually", True, ONWARDS),
}


class Temporal:
    """One assertion, or one sequence whose end points are asked for."""

    def __init__(self, expressions: "Expressions") -> None:
        self.expressions = expressions
        self.clocking = expressions.clocking
        self.values: list[Json] = []
        self.clocks: list[Clock] = []
        self.locals: list[int] = []
        self.disable: Expression | None = None
        # The instances of named sequences and properties that this part is within.
        self.instances: list[Slang] = []

    def assertion(self, of: Slang) -> Json:
        exported = self.property(of, self.clocking.inferred())
        disable = self.disable or self.clocking.disable()
        index = None if disable is None else self.add(disable, self.clocks[0])
        return {"property": exported, "disable": index}

    def end_point(self, instance: Slang, is_matched: bool) -> Json:
        """`matched` is `triggered` at the next tick of the clock that asks (16.13.5)."""
        clock = self.clocking.inferred()
        sequence = self.instance(instance, clock, self.sequence)
        if is_matched:
            tick = self.boolean(self.expressions.digits("1"), clock)
            sequence = node(
                "Delay", before=sequence, range=NEXT, clock=self.index(clock), after=tick
            )
        return node("EndPoint", sequence=sequence, sampling=self.sampling())

    def sampling(self) -> Json:
        """What has no clock takes the first that is named, as in `s |-> a` where `s` has one."""
        named = next((it for it in self.clocks if it != MISSING), MISSING)
        clocks = [named if it == MISSING else it for it in self.clocks]
        return {"values": self.values, "clocks": clocks, "locals": self.locals}

    def index(self, clock: Clock) -> int:
        if clock not in self.clocks:
            self.clocks.append(clock)
        return self.clocks.index(clock)

    def export(self, of: Slang, clock: Clock) -> Expression:
        with self.clocking.within(flowing=clock):
            return self.expressions.export(of)

    def add(self, expression: Expression, clock: Clock, local: int | None = None) -> int:
        if cause := expression[1].get("Unsupported"):
            raise Unsupported(cause["cause"])
        self.values.append({"expression": expression, "clock": self.index(clock), "local": local})
        return len(self.values) - 1

    def value(self, of: Slang, clock: Clock) -> int:
        return self.add(self.export(of, clock), clock)

    def boolean(self, expression: Expression, clock: Clock) -> Json:
        return node("Boolean", value=self.add(expression, clock), clock=self.index(clock))

    def named(self, of: Slang, outer: Clock) -> Clock:
        with self.clocking.within(flowing=outer):
            return self.clocking.clock(of)

    def flowing_out(self, of: Slang, clock: Clock) -> Clock:
        if of.syntax is not None and of.syntax.kind in BRACKETS:
            return clock
        if of.kind == Kind.Clocking:
            return self.flowing_out(of.expr, self.named(of.clocking, clock))
        for element in of.elements if of.kind == Kind.SequenceConcat else []:
            clock = self.flowing_out(element.sequence, clock)
        return clock

    def sequence(self, of: Slang, clock: Clock) -> Json:
        match of.kind:
            case Kind.Simple if is_instance(of.expr):
                return repeated(self.instance(of.expr, clock, self.sequence), of.repetition)
            case Kind.Simple:
                return repeated(self.boolean(self.export(of.expr, clock), clock), of.repetition)
            case Kind.SequenceConcat:
                before = None
                for position, element in enumerate(of.elements):
                    after = self.sequence(element.sequence, clock)
                    if position or bounds(element.delay) != {"min": 0, "max": 0}:
                        # Only a delay at the start has a clock of its own.
                        own = 0 if position else self.index(clock)
                        after = node(
                            "Delay",
                            before=before,
                            range=bounds(element.delay),
                            clock=own,
                            after=after,
                        )
                    before, clock = after, self.flowing_out(element.sequence, clock)
                return before or {}
            case Kind.SequenceWithMatch:
                body = self.sequence(of.expr, clock)
                body = self.matched(body, of.matchItems, self.flowing_out(of.expr, clock))
                return repeated(body, of.repetition)
            case Kind.FirstMatch:
                body = node("FirstMatch", body=self.sequence(of.seq, clock))
                return self.matched(body, of.matchItems, self.flowing_out(of.seq, clock))
            case Kind.Clocking:
                return self.sequence(of.expr, self.named(of.clocking, clock))
            case Kind.Binary if of.op.name == "Throughout":
                holding, body = self.sequence(of.left, clock), self.sequence(of.right, clock)
                if "Boolean" in holding:
                    return node("Throughout", value=holding["Boolean"]["value"], body=body)
            case Kind.Binary if of.op.name in SEQUENCE_OPERATORS:
                left, right = self.sequence(of.left, clock), self.sequence(of.right, clock)
                return node("Binary", op=of.op.name, left=left, right=right)
        raise Unsupported("this form of sequence is not modelled")

    def matched(self, body: Json, items: list[Slang], clock: Clock) -> Json:
        """What follows the comma. A system task there only reports (16.11)."""
        for item in items:
            if item.kind == ast.ExpressionKind.Call and item.isSystemCall:
                continue
            if item.kind == ast.ExpressionKind.Call:
                raise Unsupported("a call on a match is not modelled; leave it out")
            target = item.left if item.kind == ast.ExpressionKind.Assignment else item.operand
            local = self.local(target.getSymbolReference())
            body = node(
                "Assign",
                body=body,
                local=local,
                value=self.add(self.export(item, clock), clock, local),
            )
        return body

    def local(self, symbol: Slang) -> int:
        if symbol is None or symbol.kind != ast.SymbolKind.LocalAssertionVar:
            raise Unsupported("only one local variable at a time can be assigned on a match")
        signal = self.expressions.tables.signal(symbol)
        if signal not in self.locals:
            self.locals.append(signal)
        return self.locals.index(signal)

    def copy(self, target: Slang, value: Slang, clock: Clock) -> Json:
        """The fields of a node that assigns to a local variable. `value` may be another one."""
        local, into = self.local(target), self.expressions.signal(target)
        source = (
            self.expressions.signal(value)
            if isinstance(value, ast.Symbol)
            else self.export(value, clock)
        )
        source = into[0], node("Convert", operand=source, is_signed=value.type.isSigned)
        assignment = into[0], node("Assign", target=into, value=source, gives_old=False)
        return {"local": local, "value": self.add(assignment, clock, local)}

    def instance(self, of: Slang, clock: Clock, export: Callable[[Slang, Clock], Json]) -> Json:
        """The body of a named sequence or property, with what starts and ends its variables."""
        if of.isRecursiveProperty:
            raise Unsupported("a recursive property is not modelled; use `always` or `until`")
        if (
            hasattr(of.symbol, "ports")
            and (block := self.clocking.block_around(of.symbol)) is not None
        ):
            clock = self.named(block.event, clock)
        ports = {it.name: it for it in getattr(of.symbol, "ports", []) if it.isLocalVar}
        actuals = {name: self.actual(of, name) for name in ports}
        for variable in of.localVars:
            self.local(variable)
        self.instances.append(of)
        names = [
            it.name for it in getattr(of.symbol, "ports", []) if "$inferred_" in str(it.syntax)
        ]
        infers, here = any(argument(of, name) is None for name in names), self.clocking.here
        with self.clocking.within(outside=replace(here, flowing=clock) if infers else here.outside):
            body = export(of.body, clock)
        self.instances.pop()
        own = self.named(of.body.clocking, clock) if of.body.kind == Kind.Clocking else clock
        # The arguments get their values first (16.10).
        for variable in sorted(reversed(of.localVars), key=lambda it: it.name in ports):
            direction = ports[variable.name].direction.name if variable.name in ports else None
            if direction in ("Out", "InOut"):
                body = node("Assign", body=body, **self.copy(actuals[variable.name], variable, own))
            if direction in ("In", "InOut") or variable.initializer:
                value = actuals[variable.name] if direction else variable.initializer
                body = node("Declare", body=body, **self.copy(variable, value, own))
        return body

    def actual(self, instance: Slang, name: str) -> Slang:
        """What is passed for a `local` argument, which pyslang gives only as syntax."""
        given, scopes = argument(instance, name), [it.symbol for it in self.instances]
        if given is None:
            given = instance.symbol.find(name).syntax.defaultValue.expr
            scopes.append(instance.symbol)
        words = dialect.one_line(given)[1:-1].split()
        variables = {it.name: it for each in self.instances[-1:] for it in each.localVars}
        if len(words) == 1 and words[0] in variables:
            return variables[words[0]]
        hidden = {it.name for each in self.instances for it in each.localVars}
        hidden |= {it.name for each in scopes for it in getattr(each, "ports", [])}
        expression = getattr(getattr(given, "expr", None), "expr", None)
        if (
            expression is None
            or hidden.intersection(words)
            or not all(hasattr(it, "ports") for it in scopes)
        ):
            raise Unsupported(
                f"what is passed for the `local` argument {name} must be a local variable, "
                "or else name no variable and no argument"
            )
        return self.clocking.bind(scopes[-1] if scopes else self.clocking.here.scope, expression)

    def property(self, of: Slang, clock: Clock) -> Json:
        if is_sequence(of):
            return node("Sequence", sequence=self.sequence(of, clock), is_strong=None)
        match of.kind:
            case Kind.Simple:
                return self.instance(of.expr, clock, self.property)
            case Kind.Clocking:
                return self.property(of.expr, self.named(of.clocking, clock))
            case Kind.DisableIff:  # slang allows it only around all the rest.
                self.disable = self.export(of.condition, clock)
                return self.property(of.expr, clock)
            case Kind.StrongWeak:
                is_strong = of.strength.name == "Strong"
                return node("Sequence", sequence=self.sequence(of.expr, clock), is_strong=is_strong)
            case Kind.Unary if of.op.name == "Not":
                return node("Not", body=self.property(of.expr, clock))
            case Kind.Unary:
                kind, is_strong, usual = RANGED[of.op.name]
                span, own = bounds(of.range) if of.range else usual, self.index(clock)
                return node(
                    kind,
                    range=span,
                    is_strong=is_strong,
                    clock=own,
                    body=self.property(of.expr, clock),
                )
            case Kind.Binary:
                return self.binary(of, clock)
            case Kind.Abort:
                body = self.property(of.expr, clock)
                value = self.value(of.condition, clock if of.isSync else self.clocks[-1])
                ticks = self.index(clock) if of.isSync else None
                return node(
                    "Abort", accepts=of.action.name == "Accept", value=value, clock=ticks, body=body
                )
            case Kind.Conditional:
                value, then = self.value(of.condition, clock), self.property(of.ifExpr, clock)
                otherwise = self.property(of.elseExpr, clock) if of.elseExpr else None
                return node(
                    "If", value=value, clock=self.index(clock), then=then, otherwise=otherwise
                )
            case Kind.Case:
                return self.case(of, clock)
        raise Unsupported("this form of property is not modelled")

    def binary(self, of: Slang, clock: Clock) -> Json:
        name = of.op.name
        if name.endswith(("Implication", "FollowedBy")):
            return node(
                "Implication" if name.endswith("Implication") else "FollowedBy",
                antecedent=self.sequence(of.left, clock),
                is_overlapped=name.startswith("Overlapped"),
                consequent=self.property(of.right, self.flowing_out(of.left, clock)),
            )
        left, right = self.property(of.left, clock), self.property(of.right, clock)
        if name not in UNTILS:
            return node("Binary", op=name, left=left, right=right)
        is_strong, is_inclusive = UNTILS[name]
        return node(
            "Until",
            left=left,
            right=right,
            is_strong=is_strong,
            is_inclusive=is_inclusive,
            clock=self.index(clock),
        )

    def case(self, of: Slang, clock: Clock) -> Json:
        subject, bit = self.export(of.expr, clock), self.expressions.tables.vector(1)
        own = self.index(clock)
        rest = self.property(of.defaultCase, clock) if of.defaultCase else None
        for group in reversed(of.items):
            items = [node("Value", value=self.export(it, clock)) for it in group.expressions]
            test = bit, node("Inside", value=subject, items=items, matching="Normal")
            then = self.property(group.body, clock)
            rest = node("If", value=self.add(test, clock), clock=own, then=then, otherwise=rest)
        return rest or {}


def argument(instance: Slang, name: str) -> Slang:
    """The syntax of what is passed for a port, or None if that takes its default."""
    listed = getattr(getattr(instance.syntax, "arguments", None), "parameters", [])
    given: list[Slang] = [it for it in listed if isinstance(it, syntax.SyntaxNode)]
    for port, each in zip(instance.symbol.ports, given, strict=False):
        if (each.name.valueText if each.kind == Syntax.NamedArgument else port.name) == name:
            return getattr(each, "expr", None)
    return None


def is_instance(of: Slang) -> bool:
    is_named = of.kind == ast.ExpressionKind.AssertionInstance
    return bool(is_named and of.symbol.kind != ast.SymbolKind.LetDecl)


def is_sequence(of: Slang) -> bool:
    match of.kind:
        case Kind.Simple if is_instance(of.expr):
            return of.expr.symbol.kind != ast.SymbolKind.Property and is_sequence(of.expr.body)
        case Kind.Clocking:
            return is_sequence(of.expr)
        case Kind.Binary:
            return (
                of.op.name in SEQUENCE_OPERATORS and is_sequence(of.right) and is_sequence(of.left)
            )
    return of.kind in (Kind.Simple, Kind.SequenceConcat, Kind.SequenceWithMatch, Kind.FirstMatch)


def is_boolean(of: Slang) -> bool:
    return of.kind == Kind.Simple and not of.repetition and not is_instance(of.expr)


def bounds(of: Slang) -> Json:
    return {"min": of.min, "max": of.max}


def repeated(body: Json, repetition: Slang) -> Json:
    if not repetition:
        return body
    if repetition.kind.name == "Consecutive":
        return node("Repeat", body=body, range=bounds(repetition.range))
    if "Boolean" not in body:
        raise Unsupported("only a Boolean can have `[->` or `[=`")
    kind = "Goto" if repetition.kind.name == "GoTo" else "Nonconsecutive"
    return node(kind, range=bounds(repetition.range), **body["Boolean"])
