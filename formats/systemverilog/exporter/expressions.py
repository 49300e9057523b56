"""Expressions. slang has made every conversion explicit, and folds what is constant."""

from collections.abc import Callable

import pyslang
from pyslang import ast

from assertions import Temporal
from clocking import Clocking
from nodes import QUERIES, Expression, Json, Slang, Unsupported, node, words
from repairs import TICKS, VARYING_WIDTH
from tables import Tables

Kind = ast.ExpressionKind
LITERALS = {
    Kind.IntegerLiteral,
    Kind.UnbasedUnsizedIntegerLiteral,
    Kind.StringLiteral,
    Kind.RealLiteral,
    Kind.TimeLiteral,
}
NAMES = {Kind.NamedValue, Kind.HierarchicalValue}
CONSTANTS = {ast.SymbolKind.Parameter, ast.SymbolKind.EnumValue, ast.SymbolKind.Specparam}
STEPS = {
    "Preincrement": "Add",
    "Postincrement": "Add",
    "Predecrement": "Subtract",
    "Postdecrement": "Subtract",
}
FUNCTIONS = {
    "$anyconst": "AnyConst",
    "$anyseq": "AnySeq",
    "$changed": "Changed",
    "$clog2": "Clog2",
    "$countbits": "CountBits",
    "$countones": "CountOnes",
    "$fell": "Fell",
    "$formal_clock": "GlobalClock",
    "$initstate": "InitState",
    "$isunknown": "IsUnknown",
    "$onehot": "OneHot",
    "$onehot0": "OneHot0",
    "$past": "Past",
    "$rose": "Rose",
    "$sampled": "Sampled",
    "$stable": "Stable",
}
SAMPLED = ("$changed", "$fell", "$past", "$rose", "$stable")
FUTURE = ("$changing_gclk", "$falling_gclk", "$future_gclk", "$rising_gclk", "$steady_gclk")
SIGNALS = ("Net", "Variable", "FormalArgument", "Iterator", "LocalAssertionVar")


class Expressions:
    def __init__(self, tables: Tables, subroutine: Callable[[Slang], int]) -> None:
        self.tables = tables
        self.subroutine = subroutine
        self.clocking = Clocking(self)
        self.context = ast.EvalContext(tables.sources.top)
        self.parameters: dict[Slang, Expression] = {}
        # What stands for the left side of `+=`, or for the port or argument that is copied out.
        self.implied: Expression | None = None
        # These count up, so that a change tells what an expression holds.
        self.reads = self.writes = self.calls = 0

    def export(self, of: Slang) -> Expression:
        """What is not modelled is refused only if it comes to be evaluated."""
        reads = self.reads
        try:
            if of.kind in NAMES and of.symbol.kind in CONSTANTS:
                if of.symbol not in self.parameters:
                    self.parameters[of.symbol] = self.constant(of.type, of.symbol.value)
                return self.parameters[of.symbol]
            if of.kind in LITERALS:
                return self.constant(of.type, of.eval(self.context))
            kind = self.kind(of)
            if self.reads == reads and (value := of.eval(self.context)):
                return self.constant(of.type, value)
            is_void = of.kind == Kind.Call and of.type.isVoid
            return self.tables.vector(1) if is_void else self.type(of), kind
        except Unsupported as error:
            return self.unsupported(of, str(error), is_constant=self.reads == reads)

    def unsupported(self, of: Slang, cause: str, is_constant: bool) -> Expression:
        if of.type.isIntegral and is_constant and (value := of.eval(self.context)):
            return self.constant(of.type, value)
        return self.tables.vector(max(of.type.bitWidth, 1)), node("Unsupported", cause=cause)

    def type(self, of: Slang) -> int:
        is_stream = of.kind == Kind.Streaming
        return self.tables.vector(of.bitstreamWidth) if is_stream else self.tables.type(of.type)

    def constant(self, of: Slang, value: Slang) -> Expression:
        return self.tables.type(of), node("Constant", digits=digits(value))

    def digits(self, text: str) -> Expression:
        return self.tables.vector(len(text)), node("Constant", digits=text)

    def signal(self, symbol: Slang) -> Expression:
        self.reads += 1
        if symbol.kind == ast.SymbolKind.ModportPort:
            if symbol.explicitConnection:
                return self.export(symbol.explicitConnection)
            symbol = symbol.internalSymbol
        if symbol.kind == ast.SymbolKind.ClockVar and self.clocking.samples_plainly(symbol):
            return self.export(symbol.initializer)
        if symbol in self.tables.aliases:
            outside = self.export(self.tables.aliases[symbol])
            return self.tables.type(symbol.type), node("Convert", operand=outside, is_signed=False)
        if symbol.kind.name not in SIGNALS:
            raise Unsupported(f"a {words(symbol.kind)} is not modelled; name the signal itself")
        signal = self.tables.signal(symbol)
        return self.tables.signals[signal]["ty"], node("Signal", signal=signal)

    def given(self, implied: Expression, of: Slang) -> Expression:
        outer, self.implied = self.implied, implied
        exported = self.export(of)
        self.implied = outer
        return exported

    def repeatable(self, of: Slang) -> Expression:
        """For what the tree will have more than once."""
        writes, exported = self.writes, self.export(of)
        if self.writes != writes:
            raise Unsupported("an operand has a side effect; give that a statement of its own")
        return exported

    def target(self, of: Slang, is_also_read: bool) -> Expression:
        target = self.repeatable(of) if is_also_read else self.export(of)
        self.writes += 1
        return target

    def kind(self, of: Slang) -> Json:
        export = self.export
        match of.kind:
            case Kind.NamedValue | Kind.HierarchicalValue:
                return self.signal(of.symbol)[1]
            case Kind.Conversion:
                return self.conversion(of)
            case Kind.BinaryOp:
                return node("Binary", op=of.op.name, left=export(of.left), right=export(of.right))
            case Kind.ElementSelect:
                return node("Select", value=export(of.value), index=export(of.selector), below=0)
            case Kind.RangeSelect:
                return self.range_select(of)
            case Kind.MemberAccess:
                value = export(of.value)
                self.tables.type(of.value.type)
                offset = self.tables.offset(of.member, of.value.type)
                return node("Member", value=value, offset=offset)
            case Kind.UnaryOp if of.op.name in STEPS:
                target = self.target(of.operand, is_also_read=True)
                one = target[0], node("Constant", digits="1".zfill(of.type.bitWidth))
                value = target[0], node("Binary", op=STEPS[of.op.name], left=target, right=one)
                gives_old = of.op.name.startswith("Post")
                return node("Assign", target=target, value=value, gives_old=gives_old)
            case Kind.UnaryOp:
                return node("Unary", op=of.op.name, operand=export(of.operand))
            case Kind.ConditionalOp:
                condition = self.condition(of.conditions)
                then, otherwise = export(of.left), export(of.right)
                return node("Conditional", condition=condition, then=then, otherwise=otherwise)
            case Kind.Concatenation:
                # A replication by 0 has no bits, and the type void.
                parts = [export(part) for part in of.operands if not part.type.isVoid]
                return node("Concat", parts=parts)
            case Kind.Replication:
                return node("Replicate", operand=export(of.concat))
            case Kind.SimpleAssignmentPattern:
                return node("Concat", parts=[export(part) for part in of.elements])
            case Kind.ReplicatedAssignmentPattern:
                parts = [export(part) for part in of.elements]
                width = sum(self.tables.width(part.type) for part in of.elements)
                once = self.tables.vector(width), node("Concat", parts=parts)
                return node("Replicate", operand=once)
            case Kind.StructuredAssignmentPattern:
                return node("Concat", parts=self.keyed_pattern(of))
            case Kind.Inside:
                items = [self.item(item) for item in of.rangeList]
                return node("Inside", value=self.compared(of.left), items=items, matching="Inside")
            case Kind.Streaming:
                return self.stream(of, self.streamed(of))
            case Kind.Assignment:
                target, value = self.assignment(of)
                return node("Assign", target=target, value=value, gives_old=False)
            case Kind.LValueReference | Kind.EmptyArgument if self.implied:
                self.reads += 1
                return self.implied[1]
            case Kind.Call if of.isSystemCall:
                return self.system_call(of)
            case Kind.Call:
                return self.call(of)
            case Kind.MinTypMax:
                return export(of.selected)[1]
            case Kind.AssertionInstance if of.symbol.kind == ast.SymbolKind.LetDecl:
                return export(of.body.expr)[1]
        raise Unsupported(f"this {words(of.kind)} expression is not modelled; use plain operators")

    def conversion(self, of: Slang) -> Json:
        operand = self.export(of.operand)
        if operand[1].get("System", {}).get("function") in ("AnyConst", "AnySeq"):
            return operand[1]  # These are as wide as their context.
        if of.isConstCast:
            return node("Captured", operand=operand)
        if of.conversionKind == ast.ConversionKind.StreamingConcat:
            # A stream fills its target from the left (11.4.14).
            spare = self.tables.width(of.type) - of.operand.bitstreamWidth
            return node("Concat", parts=[operand] + [self.digits("0" * spare)] * (spare > 0))
        # An operand is extended by the sign of its context, a cast by its own (11.8.2, 6.24.1).
        is_propagated = of.conversionKind == ast.ConversionKind.Propagated
        is_signed = (of if is_propagated else of.operand).type.isSigned
        return node("Convert", operand=operand, is_signed=is_signed)

    def range_select(self, of: Slang) -> Json:
        """Names one index, and how many of the selected indices are less than it."""
        value, left, right = self.export(of.value), self.export(of.left), self.export(of.right)
        self.tables.type(of.value.type)
        match of.selectionKind.name:
            case "IndexedUp":
                return node("Select", value=value, index=left, below=0)
            case "IndexedDown":
                return node("Select", value=value, index=left, below=self.number(of.right) - 1)
        least = left if self.number(of.left) < self.number(of.right) else right
        return node("Select", value=value, index=least, below=0)

    def number(self, of: Slang) -> int:
        value = of.eval(self.context)
        if not value or value.hasUnknown():
            raise Unsupported("this needs a constant with no x or z")
        return int(value.convertToInt().value)

    def condition(self, conditions: Slang) -> Expression:
        if len(conditions) > 1 or conditions[0].pattern:
            raise Unsupported("`matches` and `&&&` are not modelled; use `==` and `&&`")
        return self.export(conditions[0].expr)

    def keyed_pattern(self, of: Slang) -> list[Expression]:
        """The elements from left to right, which is not the order that slang has for arrays."""
        elements, ty = list(of.elements), of.type.canonicalType
        if ty.isStruct:
            return [self.export(element) for element in elements]
        keyed = {self.number(setter.index): setter.expr for setter in of.indexSetters}
        given = set(keyed.values())
        rest = [self.export(it) for it in [it for it in elements if it not in given][:1]]
        step = -1 if ty.fixedRange.left > ty.fixedRange.right else 1
        indices = range(ty.fixedRange.left, ty.fixedRange.right + step, step)
        return [self.export(keyed[index]) if index in keyed else rest[0] for index in indices]

    def compared(self, of: Slang) -> Expression:
        """A string has no NUL, so two are equal if they are as numbers."""
        if of.type.isString and (value := of.eval(self.context)):
            return self.digits("0" + "".join(f"{byte:08b}" for byte in value.value.encode()))
        return self.export(of)

    def item(self, of: Slang) -> Json:
        """One of a case's or of `inside`."""
        if of.kind != Kind.ValueRange:
            return node("Value", value=self.compared(of))
        if "+/-" in str(of.syntax) or "+%-" in str(of.syntax):
            raise Unsupported("a range with a tolerance is not modelled; write its two ends")
        low, high = (None if is_unbounded(end) else self.export(end) for end in (of.left, of.right))
        return node("Range", low=low, high=high)

    def streamed(self, of: Slang) -> Expression:
        if any(stream.withExpr for stream in of.streams):
            raise Unsupported("`with` in a stream is not modelled; use a part-select")
        parts = [self.export(stream.operand) for stream in of.streams]
        return self.type(of), node("Concat", parts=parts)

    @staticmethod
    def stream(of: Slang, bits: Expression) -> Json:
        return node("Reverse", operand=bits, block=of.sliceSize or of.bitstreamWidth)

    def assignment(self, of: Slang) -> tuple[Expression, Expression]:
        """Its target and its value."""
        if of.timingControl and not (of.isNonBlocking and self.is_brief(of.timingControl)):
            raise Unsupported("a delay is not modelled, but for `<= #1`; use a register")
        if of.left.kind == Kind.Streaming:
            self.writes += 1
            width, value = of.left.bitstreamWidth, self.export(of.right)
            if self.tables.types[value[0]]["width"] != width or width % (of.left.sliceSize or 1):
                raise Unsupported("a stream as a target must take its whole value in equal blocks")
            return self.streamed(of.left), (self.type(of.left), self.stream(of.left, value))
        target = self.target(of.left, is_also_read=of.isCompound)
        return target, self.given(target, of.right) if of.isCompound else self.export(of.right)

    def is_brief(self, delay: Slang) -> bool:
        """One unit of time is taken to be less than any clock's period, and in a job any is."""
        if self.tables.sources.request["script"]:
            return bool(delay.kind == ast.TimingControlKind.Delay)
        value = delay.kind == ast.TimingControlKind.Delay and delay.expr.eval(self.context)
        return bool(value) and not value.hasUnknown() and value.convertToReal().value <= 1

    def copy_out(self, inside: Expression, of: Slang) -> tuple[Expression, Expression]:
        """The target and the value for an output port or argument."""
        if of.kind != Kind.Assignment or of.left.kind == Kind.Streaming:
            raise Unsupported("this output is not modelled; connect it to a signal")
        return self.target(of.left, is_also_read=False), self.given(inside, of.right)

    def call(self, of: Slang) -> Json:
        # Never folded: it may have assertions, or static variables that outlive the call.
        self.reads += 1
        self.calls += 1
        inputs, outputs = [], []
        for formal, actual in zip(of.subroutine.arguments, of.arguments, strict=True):
            direction, inside = formal.direction.name, self.signal(formal)
            if direction == "Ref" and not formal.flags & ast.VariableFlags.Const:
                raise Unsupported("a `ref` argument is not modelled; use `inout`")
            if direction in ("In", "Ref"):
                inputs.append((self.tables.signal(formal), self.export(actual)))
                continue
            if direction == "InOut":
                operand = self.target(actual.left, is_also_read=True)
                value = node("Convert", operand=operand, is_signed=actual.left.type.isSigned)
                inputs.append((self.tables.signal(formal), (inside[0], value)))
            outputs.append(self.copy_out(inside, actual))
        subroutine = self.subroutine(of.subroutine)
        return node("Call", subroutine=subroutine, inputs=inputs, outputs=outputs)

    def neighbour(self, of: Slang, step: int) -> Json:
        """The next or previous member of an enumeration (6.19.5), and `x` for any other value."""
        value, bit = self.repeatable(of), self.tables.vector(1)
        members = [self.constant(of.type, it.value) for it in of.type.canonicalType]
        result = self.digits("x" * of.type.bitWidth)
        for index, member in enumerate(members):
            is_it = bit, node("Binary", op="Equality", left=value, right=member)
            then = members[(index + step) % len(members)]
            result = value[0], node("Conditional", condition=is_it, then=then, otherwise=result)
        return result[1]

    def future(self, name: str, of: Slang) -> Json:
        """Each is defined by the value at the next tick of the global clock (16.9.4)."""
        self.reads += 1
        now, bit = self.repeatable(of), self.tables.vector(1)
        if name in ("$falling_gclk", "$rising_gclk"):
            now = bit, node("Convert", operand=now, is_signed=False)
        then = now[0], node("Future", clock=self.clocking.global_clock(), operand=now)
        operators = {
            "$changing_gclk": "Inequality",
            "$falling_gclk": "GreaterThan",
            "$rising_gclk": "LessThan",
            "$steady_gclk": "Equality",
        }
        return (
            node("Binary", op=operators[name], left=now, right=then)
            if name in operators
            else then[1]
        )

    def system_call(self, of: Slang) -> Json:
        name, arguments = of.subroutineName, list(of.arguments)
        if name in (*QUERIES, "first", "last", "num") and (value := of.eval(self.context)):
            return self.constant(of.type, value)[1]
        if name in ("next", "prev") and len(arguments) == 1 and of.type.isEnum:
            return self.neighbour(arguments[0], 1 if name == "next" else -1)
        if name in ("$signed", "$unsigned"):
            return node("Convert", operand=self.export(arguments[0]), is_signed=False)
        if name in ("triggered", "matched") and arguments[0].kind == Kind.AssertionInstance:
            self.reads += 1
            return Temporal(self).end_point(arguments[0], is_matched=name == "matched")
        if name == "$inferred_disable":
            self.reads += 1
            return self.clocking.inferred_disable()[1]
        if name in FUTURE:
            return self.future(name, arguments[0])
        clock = None
        if name.removesuffix("_gclk") in SAMPLED and name not in SAMPLED:
            name, clock = name.removesuffix("_gclk"), self.clocking.global_clock()
        elif name in SAMPLED and arguments[-1].kind == Kind.ClockingEvent:
            clock = self.clocking.clock(arguments.pop().timingControl)
        elif (
            name in SAMPLED
            and self.clocking.here.flowing is None
            and self.clocking.here.default_clock
        ):
            clock = self.clocking.inferred()
        if name == "$past" and arguments[1:] and arguments[1].kind == Kind.EmptyArgument:
            arguments[1] = None
        if name == "$past" and arguments[2:] and str(arguments[2].syntax).split()[:1] == [TICKS]:
            arguments[1:] = [arguments[2].right]
        exported = [
            self.export(argument) if argument else self.digits("1")
            for argument in arguments
            if not argument or argument.kind != Kind.EmptyArgument
        ]
        if name == VARYING_WIDTH:
            raise Unsupported("this range changes its width as the loop goes on; use a mask")
        if name not in FUNCTIONS:
            advice = "use an input or (* anyseq *)" if "random" in name else "write its logic out"
            raise Unsupported(f"{name} is not modelled; {advice}")
        self.reads += name not in ("$clog2", "$countbits", "$countones", "$isunknown")
        line = self.tables.sources.place(of.sourceRange.start)[1]
        call = node("System", function=FUNCTIONS[name], arguments=exported, line=line)
        return node("Clocked", clock=clock, operand=(self.type(of), call)) if clock else call


def is_unbounded(end: Slang) -> bool:
    while end.kind == Kind.Conversion:
        end = end.operand
    return bool(end.kind == Kind.UnboundedLiteral)


def digits(constant: Slang) -> str:
    """Its bits as 0, 1, x and z, the most significant or the leftmost element first."""
    value = constant.value
    if isinstance(value, list):
        return "".join(digits(element) for element in value)
    if not isinstance(value, pyslang.SVInt):
        raise Unsupported("only a constant of bits is modelled; cast it to an integer")
    unsigned = value.slice(value.bitWidth - 1, 0)
    unsigned.setSigned(False)
    return unsigned.toString(pyslang.LiteralBase.Binary, False).zfill(value.bitWidth)
