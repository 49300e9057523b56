"""Mends what slang rejects, where other tools accept it and its meaning is plain."""

import re

import pyslang
from pyslang import syntax

from dialect import Edit, Texts, one_line, parts, replacing
from nodes import Slang

Kind = syntax.SyntaxKind
# It is refused if it comes to be evaluated.
VARYING_WIDTH = "$varying_width"
# In the place of the gate of `$past`, `$ticks + n` says how far that looks back.
TICKS = "$ticks"
# Past blank space, comments and lines of the preprocessor.
COMMA_AHEAD = re.compile(rb"(?:\s|//[^\n]*\n|`(?:ifn?def|elsif|else|endif)[^\n]*\n)*,")
UNARY = re.compile(rb"(?:[-+!~&|^]\s*)+")
# What an operand is made of between its brackets, such as `a.b`, `$past` or `4'h f`.
PRIMARY = re.compile(rb"(?:'[sS]?[bodhBODH]\s*|\\\S+\s|::|[\w$`.'])+|\s*(?=[(\[])")


def code_of(diagnostic: Slang) -> str:
    return str(diagnostic.code).removeprefix("DiagCode(").removesuffix(")")


class Repairs:
    def __init__(self, manager: Slang, root: Slang, texts: Texts) -> None:
        self.manager, self.root, self.texts = manager, root, texts
        self.found: dict[Kind, list[Slang]] = {}
        self.closed: set[tuple[str, int]] = set()

    def of(self, diagnostics: Slang) -> list[Edit]:
        repairs = {
            "ExpectedExpression": self.chained_operators,
            "AssignToNet": self.assigned_net,
            "MixingOrderedAndNamedPorts": self.trailing_comma,
            "ConstEvalNonConstVariable": self.moving_constant,
            "AutoFromNonProcedural": self.automatic_counter,
            "PastNumTicksInvalid": self.moving_ticks,
            "ExpectedIdentifier": self.double_comma,
            "UndeclaredIdentifier": self.unit_name_in_bind,
        }
        edits = []
        for diagnostic in diagnostics:
            if repair := repairs.get(code_of(diagnostic)):
                edits += repair(diagnostic)
        return edits

    def around(self, kind: Kind, location: Slang) -> list[Slang]:
        """The parts of this kind that hold the location, the outermost first."""
        if kind not in self.found:
            self.found[kind] = parts(self.root, kind)
        spans = ((it, it.sourceRange.start, it.sourceRange.end) for it in self.found[kind])
        return [
            it
            for it, start, end in spans
            if start.buffer == location.buffer == end.buffer
            and start.offset <= location.offset <= end.offset
        ]

    def text_at(self, location: Slang) -> tuple[str, bytes, int]:
        """The source, its bytes and the offset. For what a macro wrote, those of its definition."""
        location = self.manager.getFullyOriginalLoc(location)
        path = str(self.manager.getFullPath(location.buffer))
        return path, self.texts.get(path, "").encode(), location.offset

    def name_at(self, location: Slang) -> str:
        _, text, start = self.text_at(location)
        return re.split(rb"[^\w$]", text[start:], maxsplit=1)[0].decode()

    def chained_operators(self, diagnostic: Slang) -> list[Edit]:
        """`!!a` and `!&a` need brackets around the second operator and its operand."""
        path, text, start = self.text_at(diagnostic.location)
        start += len(text[start:]) - len(text[start:].lstrip())
        operators = UNARY.match(text, start)
        if not operators or not UNARY.fullmatch(text[:start].rstrip()[-1:]):
            return []
        end = end_of_operand(text, operators.end())
        # Equal edits count as one, so a longer chain gets its brackets in turns.
        if end == operators.end() or (path, end) in self.closed:
            return []
        self.closed.add((path, end))
        return [(path, start, start, "("), (path, end, end, ")")]

    def trailing_comma(self, diagnostic: Slang) -> list[Edit]:
        for instance in self.around(Kind.HierarchicalInstance, diagnostic.location):
            connections = list(instance.connections)
            if len(connections) > 2 and connections[-1].kind == Kind.EmptyPortConnection:
                return replacing(self.manager, connections[-2].range, "")
        return []

    def double_comma(self, diagnostic: Slang) -> list[Edit]:
        path, text, start = self.text_at(diagnostic.location)
        end = len(text[:start].rstrip())
        is_double = text[end - 1 : end] == b"," and COMMA_AHEAD.match(text, start)
        return [(path, end - 1, end, " ")] if is_double else []

    def unit_name_in_bind(self, diagnostic: Slang) -> list[Edit]:
        """Other tools let a `bind` name a parameter that is declared outside all modules."""
        name, at = self.name_at(diagnostic.location), diagnostic.location
        outside = [it for it in self.root.members if it.kind == Kind.ParameterDeclarationStatement]
        declared = [it.name.valueText for each in outside for it in parts(each, Kind.Declarator)]
        if name not in declared or not self.around(Kind.BindDirective, at):
            return []
        return replacing(self.manager, pyslang.SourceRange(at, at), "$unit::")

    def assigned_net(self, diagnostic: Slang) -> list[Edit]:
        """Yosys lets a process assign a wire, which then is a variable."""
        location = self.manager.getFullyExpandedLoc(diagnostic.location)
        name = self.name_at(diagnostic.location)
        for module in self.around(Kind.ModuleDeclaration, location)[-1:]:
            named = parts(module, Kind.Declarator)
            owners = [it.parent for it in named if it.name.valueText == name]
            nets = [it for it in owners if it.kind == Kind.NetDeclaration]
            if len(nets) == 1 and nets[0].netType.valueText == "wire":
                # With a value, a net follows it, and a variable only starts with it.
                is_plain = not parts(nets[0], Kind.EqualsValueClause)
                return replacing(self.manager, nets[0].netType.range, "var") if is_plain else []
            if len(owners) == 1 and owners[0].kind in (Kind.ImplicitAnsiPort, Kind.PortDeclaration):
                return self.as_variable(owners[0])
        return []

    def as_variable(self, port: Slang) -> list[Edit]:
        header = port.header
        if port.kind == Kind.ImplicitAnsiPort:
            # In `output a, b`, the second has the header of the first.
            for other in parts(port.parent, Kind.ImplicitAnsiPort):
                header = other.header if getattr(other.header, "direction", None) else header
                if other.declarator.name.valueText == port.declarator.name.valueText:
                    break
        if getattr(header, "direction", None) is None or header.direction.valueText != "output":
            return []
        if header.kind == Kind.NetPortHeader:
            is_plain = header.netType.valueText == "wire"
            return replacing(self.manager, header.netType.range, "var") if is_plain else []
        end = header.direction.range.end
        empty = pyslang.SourceRange(end, end)
        return [] if header.varKeyword else replacing(self.manager, empty, " var")

    def automatic_counter(self, diagnostic: Slang) -> list[Edit]:
        """`$past` may not name the `i` of `for (int i = 0; ...)`, but one declared before it."""
        name = self.name_at(diagnostic.location)
        for loop in reversed(self.around(Kind.ForLoopStatement, diagnostic.location)):
            starts, end = list(loop.initializers), loop.sourceRange.end
            if len(starts) != 1 or starts[0].kind != Kind.ForVariableDeclaration:
                continue
            # Equal edits count as one, so of two loops that end together, one must wait.
            ending = (str(end.buffer.id), end.offset)
            if starts[0].declarator.name.valueText == name and ending not in self.closed:
                declared = f"begin static {one_line(starts[0].type)[1:-1]} {name}; for"
                edits = replacing(self.manager, loop.forKeyword.range, declared)
                edits += replacing(self.manager, starts[0].type.sourceRange, "")
                edits += replacing(self.manager, pyslang.SourceRange(end, end), " end ")
                self.closed.add(ending)
                return edits if len(edits) == 3 else []
        return []

    def moving_constant(self, diagnostic: Slang) -> list[Edit]:
        """What must be a constant may depend on a loop's counter, since loops are unrolled."""
        return self.moving_range(diagnostic) or self.moving_ticks(diagnostic)

    def moving_ticks(self, diagnostic: Slang) -> list[Edit]:
        """`$past(a, i)`, even where `i` is 0."""
        for call in reversed(self.around(Kind.InvocationExpression, diagnostic.location)):
            arguments = list(call.arguments.parameters) if call.arguments else []
            if one_line(call.left) == "($past)" and len(arguments) == 3:  # with their comma
                ticks = arguments[2]
                if ticks.sourceRange.start.offset <= diagnostic.location.offset:
                    text = f"1, {TICKS} + {one_line(ticks)}"
                    return replacing(self.manager, ticks.sourceRange, text)
        return []

    def moving_range(self, diagnostic: Slang) -> list[Edit]:
        """`[8*i+7 : 8*i]` in a loop is an indexed select, as wide as it would be for `i` at 0."""
        counters = set()
        for loop in self.around(Kind.ForLoopStatement, diagnostic.location):
            for start in loop.initializers:
                if start.kind == Kind.ForVariableDeclaration:
                    counters.add(start.declarator.name.valueText)
                elif start.kind == Kind.AssignmentExpression:
                    counters.add(one_line(start.left)[1:-1])
        for part in self.around(Kind.SimpleRangeSelect, diagnostic.location)[-1:]:
            a, b = one_line(part.left), one_line(part.right)
            words = f"( {a[1:-1]} ) - ( {b[1:-1]} )".split(" ")
            if counters.isdisjoint(words):
                return []
            span = f"int'({' '.join('0' if word in counters else word for word in words)})"
            lowest = f"int'({a} - {b}) != {span} ? {VARYING_WIDTH} : {span} < 0 ? {a} : {b}"
            select = f"[({lowest}) +: ({span} < 0 ? -{span} : {span}) + 1]"
            return replacing(self.manager, part.parent.sourceRange, select)
        return []


def end_of_operand(text: bytes, at: int) -> int:
    """Where the name, number or bracket that starts here ends, with its selects and arguments."""
    depth = 0
    while at < len(text):
        if text[at : at + 1] in b"([{":
            depth, at = depth + 1, at + 1
        elif depth:
            depth, at = depth - (text[at : at + 1] in b")]}"), at + 1
        elif (more := PRIMARY.match(text, at)) and more.end() > at:
            at = more.end()
        else:
            break
    return at
