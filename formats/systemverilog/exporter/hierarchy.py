"""Flattens the instances into one list of processes. A port's connection becomes an assignment."""

from pyslang import ast, syntax

import dialect
import script
from controls import RESET, Cuts, is_bound, with_reset
from nodes import Expression, Json, Place, Slang, Statement, Unsupported, node, words
from sources import Refused, Sources, Unparsed, elaborate, load, standard
from statements import Statements, collect_variables
from tables import Tables

Kind = ast.SymbolKind
# Members that do nothing by themselves.
INERT = {
    *("AssertionPort", "Checker", "ClockingBlock", "DefParam", "ElabSystemTask", "EmptyMember"),
    *("EnumValue", "ExplicitImport", "ForwardingTypedef", "GenericClassDef", "Genvar"),
    *("InterfacePort", "Iterator", "LetDecl", "Modport", "MultiPort", "NetType", "Package"),
    *("Parameter", "Port", "Property", "Sequence", "SpecifyBlock", "Specparam"),
    *("TransparentMember", "TypeParameter", "WildcardImport"),
}
GATES = {"and": "BinaryAnd", "or": "BinaryOr", "xor": "BinaryXor"}
INVERTING = {"nand": "and", "nor": "or", "xnor": "xor", "not": "buf"}
INVERTING |= {"notif0": "bufif0", "notif1": "bufif1"}


def export(request: Json) -> Json:
    names = [name for name, _ in script.sources(request)]
    sources = parse(request, standard(request, load(names)))
    if sources.oversized:
        edits = dialect.shrunk_memories(sources.manager, sources.syntax.root, sources.oversized)
        sources = elaborate(request, dialect.edited(sources.texts, edits))
    if sources.oversized:
        cause = "so large a memory needs one dimension, written out, and no `foreach` or $size"
        raise Refused(sources.prefix(sources.oversized[0]) + cause)
    if request["reset"] is not None:
        sources = with_reset(request, sources)
    hierarchy = Hierarchy(sources)
    tree = hierarchy.export()
    edits = [
        it
        for block in hierarchy.dropped
        for it in dialect.either_way_ranges(sources.manager, block)
    ]
    if edits:
        return Hierarchy(elaborate(request, dialect.edited(sources.texts, edits))).export()
    return tree


def parse(request: Json, texts: dialect.Texts) -> Sources:
    """Keywords count as names only where the sources make no sense otherwise."""
    errors = []
    rare, common = dialect.RARE_KEYWORDS, dialect.COMMON_KEYWORDS
    for keywords in ("", rare, f"{rare} {common}"):
        attempt = dialect.keywords_as_names(texts, keywords) if keywords else texts
        try:
            return elaborate(request, attempt)
        except Unparsed as error:
            errors.append(error)
    raise errors[0]


class Hierarchy:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.tables = Tables(sources)
        self.statements = Statements(self.tables, self.procedural_checker)
        self.expressions = self.statements.expressions
        self.clocking = self.expressions.clocking
        self.processes: list[Json] = []
        self.ports: list[Json] = []
        self.instance = ""
        self.modules = {"": sources.top.definition.name}
        self.cuts = Cuts(sources.request)
        # The syntax of each process that slang has given up on.
        self.dropped: list[Slang] = []

    def export(self) -> Json:
        top, compilation = self.sources.top, self.sources.compilation
        self.join_inouts(top.body)
        for port in top.body.portList:
            self.guarded(port, self.top_port)
        for scope in [*compilation.getPackages(), *compilation.getCompilationUnits()]:
            for member in scope if scope.name != "std" else []:
                if member.kind in (Kind.Variable, Kind.Net, Kind.Subroutine):
                    self.guarded(member, self.member)
        self.scope(top.body)
        self.cuts.mark(self.tables.signals, self.modules)
        request = self.sources.request
        return {
            "warnings": self.sources.warnings,
            "modules": self.modules,
            "black_boxes": self.cuts.black_boxes,
            "reset": request["reset"] and self.tables.signal(top.body.find(RESET)),
            "folder": request["script"]["folder"] if request["script"] else "",
            "top": top.name,
            "place": self.sources.place(top.location),
            "files": list(self.sources.files),
            "types": self.tables.types,
            "signals": self.tables.signals,
            "ports": self.ports,
            "subroutines": self.statements.subroutines,
            "processes": self.processes,
        }

    def guarded(self, symbol: Slang, export: Slang) -> None:
        try:
            export(symbol)
        except Unsupported as error:
            raise Refused(f"{self.sources.prefix(symbol.location)}{error}") from error

    def join_inouts(self, scope: Slang) -> None:
        """Comes first, since a hierarchical name can reach a net before its instance does."""
        for member in scope:
            if member.kind == Kind.Instance:
                for connection in member.portConnections:
                    port, outside = connection.port, connection.expression
                    if port.kind == Kind.Port and is_two_way(port) and outside:
                        is_copy = outside.kind == ast.ExpressionKind.Assignment
                        outside = outside.left if is_copy else outside
                        self.tables.aliases[port.internalSymbol] = outside
                self.join_inouts(member.body)
            elif is_instantiated_scope(member):
                self.join_inouts(member)

    def top_port(self, port: Slang) -> None:
        if port.kind == Kind.InterfacePort:
            self.member(port.connection[0])
        elif port.kind != Kind.Port or port.internalExpr or port.direction.name == "Ref":
            raise Unsupported("this kind of port is not modelled at the top; use a plain one")
        elif port.internalSymbol:
            signal = self.tables.signal(port.internalSymbol)
            self.ports.append({"signal": signal, "direction": port.direction.name})

    def scope(self, scope: Slang) -> None:
        with self.clocking.within(**self.clocking.declared_in(scope)):
            for member in scope:
                self.guarded(member, self.member)

    def member(self, of: Slang) -> None:
        match of.kind:
            case Kind.Net | Kind.Variable:
                self.declaration(of)
            case Kind.Port if of.initializer and of.direction.name == "Out":
                self.initialise(of.internalSymbol, of.initializer)
            case Kind.ContinuousAssign:
                self.continuous(of)
            case Kind.ProceduralBlock:
                self.procedure(of)
            case Kind.Instance:
                self.instantiate(of)
            case Kind.PrimitiveInstance:
                self.gate(of)
            case Kind.GenerateBlock | Kind.GenerateBlockArray | Kind.InstanceArray:
                if is_instantiated_scope(of):
                    self.scope(of)
            case Kind.StatementBlock:
                self.scope(of)
            case Kind.Subroutine:
                variables: list[Slang] = []
                collect_variables(of, variables)
                for variable in variables:
                    if variable.kind == Kind.Variable and variable.initializer:
                        self.declaration(variable)
            case Kind.CheckerInstance:
                if of.syntax.parent.parent.kind != syntax.SyntaxKind.CheckerInstanceStatement:
                    self.checker(of, is_procedural=False)
            case Kind.FormalArgument:  # A checker's output.
                self.tables.signal(of)
            case _ if not (of.isType or of.kind.name in INERT):
                raise Unsupported(f"this {words(of.kind)} is not modelled; use `assign`")

    def declaration(self, of: Slang) -> None:
        is_automatic = of.kind == Kind.Variable and of.lifetime == ast.VariableLifetime.Automatic
        self.tables.restore_bounds(of)
        if is_automatic or not self.tables.is_modelled(of.type):
            return  # The latter is refused where it is used.
        signal = self.tables.signal(of)
        if of in self.tables.aliases:
            if self.tables.signals[signal]["storage"] not in ({"Net": "Wire"}, "Static"):
                raise Unsupported("an inout port must be a plain wire; pull the net outside it")
            if self.tables.width(of.type) != self.tables.width(self.tables.aliases[of].type):
                raise Unsupported("an inout port must be as wide as what it is connected to")
            # The net keeps its own name in waveforms.
            own = self.tables.type(of.type), node("Signal", signal=signal)
            self.assign("Continuous", of, own, self.expressions.signal(of))
        if of.initializer:
            self.initialise(of, of.initializer)

    def initialise(self, of: Slang, value: Slang) -> None:
        exported = self.expressions.export(value)
        is_free = exported[1].get("System", {}).get("function") == "AnySeq"
        kind = "Continuous" if of.kind == Kind.Net or is_free else "Declaration"
        self.assign(kind, of, self.expressions.signal(of), exported)

    def continuous(self, of: Slang) -> None:
        self.check_plain(of)
        target, value = self.expressions.assignment(of.assignment)
        if target == value:
            return  # `assign w = w` adds nothing to what else drives it.
        if self.statements.is_simulation_only(of.assignment):
            value = value[0], node("Constant", digits="x" * self.tables.types[value[0]]["width"])
        self.assign("Continuous", of, target, value)

    def instantiate(self, of: Slang) -> None:
        if of.definition.definitionKind.name == "Program":
            raise Unsupported("a program is not modelled; make it a module")
        path, module = self.tables.path(of), of.definition.name
        is_marked = "blackbox" in self.tables.attributes(of.definition)
        is_cut = self.cuts.selects(path, self.modules, module)
        if self.cuts.takes_marked:
            is_cut |= is_marked or is_empty(of.definition)
        if is_marked and not is_cut:
            raise Unsupported(f"{module} is a black box; give it its contents, or use --black-box")
        for connection in of.portConnections:
            port, outside = connection.port, connection.expression
            if port.kind == Kind.InterfacePort or not outside:
                continue
            if port.kind != Kind.Port or (port.internalExpr and is_two_way(port)):
                raise Unsupported("a port that joins several signals is not modelled; split it")
            if port.internalExpr:
                inside = self.expressions.export(port.internalExpr)
            elif port.internalSymbol:
                inside = self.expressions.signal(port.internalSymbol)
            else:
                continue
            if port.direction.name == "In":
                self.assign("Continuous", of, inside, self.expressions.export(outside))
            elif port.direction.name == "Out":
                self.assign("Continuous", of, *self.expressions.copy_out(inside, outside))
        outer, self.instance = self.instance, f"{path}."
        self.modules[self.instance] = module
        if is_cut:
            self.cuts.black_boxes.append(path)
            self.black_box(of.body)
        else:
            self.scope(of.body)
        self.instance = outer

    def procedural_checker(self, of: Slang) -> list[Statement]:
        if of.kind != Kind.CheckerInstance:
            raise Unsupported("an array of checkers is not modelled in a procedure; use a loop")
        return self.checker(of, is_procedural=True)

    def checker(self, of: Slang, is_procedural: bool) -> list[Statement]:
        """slang has put its inputs in place. Gives the assertions for a procedure (17.3.1)."""
        outside, outer, assertions = self.clocking.here, self.instance, []
        self.instance = f"{self.tables.path(of)}."
        self.modules[self.instance] = of.body.checker.name
        for port in (it for it in of.portConnections if it.formal.kind == Kind.FormalArgument):
            inside = self.expressions.signal(port.formal)
            if port.outputInitialExpr:
                value = self.expressions.export(port.outputInitialExpr)
                value = (
                    inside[0],
                    node("Convert", operand=value, is_signed=port.outputInitialExpr.type.isSigned),
                )
                self.assign("Declaration", of, inside, value)
            if port.actual:
                self.assign("Continuous", of, *self.expressions.copy_out(inside, port.actual))
        with self.clocking.within(outside=outside, edges=(), **self.clocking.declared_in(of.body)):
            for member in of.body:
                if is_procedural and member.kind == Kind.ProceduralBlock and is_assertion(member):
                    with self.clocking.within(
                        edges=() if self.clocking.here.default_clock else outside.edges
                    ):
                        assertions.append(self.statements.export(member.body))
                elif is_procedural and (
                    is_instantiated_scope(member) or member.kind == Kind.CheckerInstance
                ):
                    raise Unsupported(
                        "in a procedure, a checker must hold no generate block and no other checker"
                    )
                else:
                    self.guarded(member, self.member)
        self.instance = outer
        return assertions

    def black_box(self, body: Slang) -> None:
        for port in body.portList:
            if port.kind != Kind.Port or is_two_way(port) or not port.internalSymbol:
                raise Unsupported(
                    f"a black box has only plain inputs and outputs, which {port.name} is not; "
                    "use --cut on the signals that it drives"
                )
            if port.direction.name == "In":
                self.cuts.kept.append(f"{self.tables.path(port.internalSymbol)}.")
        for member in filter(is_bound, body):
            self.cuts.kept.append(f"{self.tables.path(member)}.")
            self.guarded(member, self.member)

    def gate(self, of: Slang) -> None:
        self.check_plain(of)
        name, bit = of.primitiveType.name, self.tables.vector(1)
        pins = list(of.portConnections)
        outputs = [pin.left for pin in pins if pin.kind == ast.ExpressionKind.Assignment]
        if any(output.type.bitWidth != 1 for output in outputs):
            raise Unsupported("a gate's output must be one bit; use `assign`")
        inputs: list[Expression] = [
            (bit, node("Convert", operand=self.expressions.export(pin), is_signed=False))
            for pin in pins[len(outputs) :]
        ]
        if name in ("pullup", "pulldown") and outputs[0].kind == ast.ExpressionKind.NamedValue:
            net = self.expressions.signal(outputs[0].symbol)[1].get("Signal")
            if net and self.tables.signals[net["signal"]]["storage"] == {"Net": "Wire"}:
                pull = "PullUp" if name == "pullup" else "PullDown"
                self.tables.signals[net["signal"]]["storage"] = {"Net": pull}
                return
        plain = INVERTING.get(name, name)
        if plain not in (*GATES, "buf", "bufif0", "bufif1"):
            raise Unsupported(f"this use of the primitive {name} is not modelled; use `assign`")
        value = inputs[0]
        for other in inputs[1:] if plain in GATES else []:
            value = bit, node("Binary", op=GATES[plain], left=value, right=other)
        value = bit, node("Unary", op="BitwiseNot" if plain != name else "Plus", operand=value)
        if plain.startswith("bufif"):
            floating = self.expressions.digits("z")
            then, otherwise = (value, floating) if plain == "bufif1" else (floating, value)
            value = bit, node("Conditional", condition=inputs[1], then=then, otherwise=otherwise)
        for output in outputs:
            self.assign("Continuous", of, self.expressions.export(output), value)

    def check_plain(self, driver: Slang) -> None:
        if self.tables.has_delay_or_strength(driver):
            raise Unsupported("a driver's delay or strength is not modelled; leave it out")

    def procedure(self, of: Slang) -> None:
        body, kind = of.body, of.procedureKind.name
        edges: tuple[Slang, ...] = ()
        trigger: object = {"Initial": "Initial", "Final": "Final"}.get(kind, "Combinational")
        if body.bad:
            self.dropped.append(of.syntax)
        elif kind in ("Always", "AlwaysFF"):
            while body.kind == ast.StatementKind.Block and body.body.kind.name in (
                "Timed",
                "Block",
            ):
                body = body.body
            if body.kind != ast.StatementKind.Timed:
                body = of.body
                if not is_assertion(of):
                    raise Unsupported("this `always` must start with @(...) or @*")
            elif body.timing.kind == ast.TimingControlKind.ImplicitEvent:
                trigger, body = "Implicit", body.stmt
            else:
                events = self.clocking.events(body.timing)
                if any(it["edge"] != "Change" or "System" in it["value"][1] for it in events):
                    edges = tuple(getattr(body.timing, "events", [body.timing]))
                trigger, body = {"Events": events}, body.stmt
        with self.clocking.within(edges=edges):
            self.add(trigger, self.sources.place(of.location), self.statements.export(body))

    def assign(self, trigger: str, at: Slang, target: Expression, value: Expression) -> None:
        place = self.sources.place(at.location)
        body = node("Assign", target=target, value=value, is_blocking=True)
        self.add(trigger, place, (place, body))

    def add(self, trigger: object, place: Place, body: Statement) -> None:
        process = {"trigger": trigger, "instance": self.instance, "place": place, "body": body}
        self.processes.append(process)


def is_assertion(procedure: Slang) -> bool:
    return bool(procedure.syntax.kind.name.endswith("AssertionMember"))


def is_empty(definition: Slang) -> bool:
    declarations = ("PortDeclaration", "ParameterDeclarationStatement", "EmptyMember")
    return all(member.kind.name in declarations for member in definition.syntax.members)


def is_two_way(port: Slang) -> bool:
    return port.direction.name in ("InOut", "Ref")


def is_instantiated_scope(of: Slang) -> bool:
    is_scope = of.kind in (Kind.GenerateBlock, Kind.GenerateBlockArray, Kind.InstanceArray)
    return is_scope and not of.isUninstantiated
