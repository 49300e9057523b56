"""Statements and subroutines."""

import re
from collections.abc import Callable

from pyslang import SourceLocation, ast

from assertions import Temporal, is_boolean
from dialect import WAS_RESTRICT
from expressions import Expressions
from nodes import Expression, Json, Place, Slang, Statement, Unsupported, node, words
from tables import Tables

Kind = ast.StatementKind
# These change nothing in the design. Ending a simulation early only leaves it fewer steps.
REPORTS = re.compile(
    r"\$(f?(display|write|strobe|monitor)[bho]?|info|warning|error|fatal|finish|stop"
    r"|dump\w+|fflush|fclose|timeformat|printtimescale)"
)
VERBS = {
    "Assert": "Assert",
    "Assume": "Assume",
    "Restrict": "Assume",
    "CoverProperty": "Cover",
    "CoverSequence": "Cover",
    "Expect": "Assert",
}
PRAGMA = re.compile(r"(?://|/\*)\s*(?:synthesis|synopsys)\b([^\n]*)")
NOTHING = node("Block", body=[], label=None)


class Statements:
    def __init__(self, tables: Tables, checker: Callable[[Slang], list[Statement]]) -> None:
        self.checker = checker
        self.tables = tables
        self.sources = tables.sources
        self.expressions = Expressions(tables, self.subroutine)
        self.subroutines: list[Json] = []
        self.subroutine_indices: dict[Slang, int] = {}
        self.labels: dict[Slang, int] = {}
        self.clocking = self.expressions.clocking
        # In an assertion's action block, `$error` only words what the assertion has found.
        self.action_depth = 0

    def export(self, of: Slang, label: Slang = None) -> Statement:
        """What is not modelled is refused only if it comes to be executed."""
        place = self.place(of)
        try:
            return place, self.kind(of, place, label)
        except Unsupported as error:
            return place, node("Unsupported", cause=str(error))

    def optional(self, of: Slang) -> Statement | None:
        return self.export(of) if of else None

    def place(self, of: Slang) -> Place:
        keyword = getattr(of.syntax, "keyword", None)
        location = keyword.location if keyword else of.sourceRange.start
        is_known = location and location != SourceLocation.NoLocation
        return self.sources.place(location if is_known else self.sources.top.location)

    def kind(self, of: Slang, place: Place, label: Slang) -> Json:
        export, expression = self.export, self.expressions.export
        match of.kind:
            case Kind.Empty:
                return NOTHING
            case Kind.List:
                return node("Block", body=[export(each) for each in of.list], label=None)
            case Kind.Block if of.blockKind == ast.StatementBlockKind.Sequential:
                symbol = of.blockSymbol
                with self.clocking.within(
                    scope=self.clocking.here.scope if symbol is None else symbol
                ):
                    body = export(of.body, symbol)
                return node(
                    "Block", body=[body], label=None if symbol is None else self.label(symbol)
                )
            case Kind.ExpressionStatement:
                return self.evaluate(of.expr, place)
            case Kind.VariableDeclaration:
                return self.declare(of.symbol)
            case Kind.Conditional:
                return self.conditional(of)
            case Kind.Case:
                return self.case(of)
            case Kind.ForLoop:
                start = [(place, self.declare(it)) for it in of.loopVars]
                start += [(place, self.evaluate(it, place)) for it in of.initializers]
                steps = [expression(step) for step in of.steps]
                condition = expression(of.stopExpr) if of.stopExpr else None
                loop = loop_node(condition, export(of.body), steps, tests_first=True)
                return node("Block", body=[*start, (place, loop)], label=None)
            case Kind.WhileLoop | Kind.DoWhileLoop:
                tests_first = of.kind == Kind.WhileLoop
                return loop_node(expression(of.cond), export(of.body), [], tests_first)
            case Kind.ForeverLoop:
                return loop_node(None, export(of.body), [], tests_first=True)
            case Kind.RepeatLoop:
                return node("Repeat", count=expression(of.count), body=export(of.body))
            case Kind.ForeachLoop if all(it.range for it in of.loopDims):
                indices = [
                    (self.tables.signal(it.loopVar), (it.range.left, it.range.right))
                    for it in of.loopDims
                    if it.loopVar
                ]
                return node("Foreach", indices=indices, body=export(of.body))
            case Kind.Break | Kind.Continue:
                return node("Jump", to=of.kind.name)
            case Kind.Disable:
                return node("Jump", to={"EndOf": self.label(of.target.symbol)})
            case Kind.Return:
                return node("Return", value=expression(of.expr) if of.expr else None)
            case Kind.ImmediateAssertion | Kind.ConcurrentAssertion if not self.verb(of):
                return NOTHING
            case Kind.ImmediateAssertion:
                return self.assertion(of, label, expression(of.cond))
            case Kind.ConcurrentAssertion:
                return self.concurrent(of, place, label)
            case Kind.ProceduralChecker:
                return node(
                    "Block",
                    body=[it for each in of.instances for it in self.checker(each)],
                    label=None,
                )
            case Kind.Invalid:
                raise Unsupported(
                    "slang rejects a part of this that the parameters rule out; "
                    "move that under a generate `if`"
                )
            case Kind.Timed | Kind.Wait:
                raise Unsupported(
                    "a delay or a wait within a process is not modelled; "
                    "use `always @(posedge clk)` and a counter"
                )
        raise Unsupported(f"this {words(of.kind)} statement is not modelled; use `if` and `=`")

    def label(self, symbol: Slang) -> int:
        return self.labels.setdefault(symbol, len(self.labels))

    def declare(self, variable: Slang) -> Json:
        if variable.lifetime == ast.VariableLifetime.Static:
            return NOTHING
        value = self.expressions.export(variable.initializer) if variable.initializer else None
        return node("Declare", signal=self.tables.signal(variable), value=value)

    def evaluate(self, of: Slang, place: Place) -> Json:
        if of.kind == ast.ExpressionKind.Conversion and of.type.isVoid:
            of = of.operand
        if of.kind == ast.ExpressionKind.Assignment:
            target, value = self.expressions.assignment(of)
            kind = node("Assign", target=target, value=value, is_blocking=not of.isNonBlocking)
        elif of.kind != ast.ExpressionKind.Call or not of.isSystemCall:
            kind = node("Evaluate", value=self.expressions.export(of))
        elif of.subroutineName in ("$readmemh", "$readmemb"):
            kind = self.read_memory(of)
        elif REPORTS.fullmatch(of.subroutineName):
            return self.report(of, place)
        else:
            raise Unsupported(f"{of.subroutineName} is not modelled; put it under `ifndef FORMAL")
        if self.is_simulation_only(of):
            return node("SimulationOnly", body=(place, kind))
        return kind

    def is_simulation_only(self, of: Slang) -> bool:
        """Whether synthesis skips this, though it may keep what this writes."""
        if not self.sources.is_translated_off(of.sourceRange.start):
            return False
        written = of.left.getSymbolReference() if of.kind == ast.ExpressionKind.Assignment else None
        if of.kind == ast.ExpressionKind.UnaryOp:
            written = of.operand.getSymbolReference()
        return not (written and self.sources.is_translated_off(written.location))

    def report(self, of: Slang, place: Place) -> Json:
        """Keeps only the arguments that may have side effects."""
        effects, expressions = [], self.expressions
        for argument in of.arguments:
            before, value = (expressions.writes, expressions.calls), expressions.export(argument)
            if (expressions.writes, expressions.calls) != before and argument.type.isIntegral:
                effects.append((place, node("Evaluate", value=value)))
        if of.subroutineName in ("$error", "$fatal") and not self.action_depth:
            effects.append((place, node("Error", task=of.subroutineName)))
        return node("Block", body=effects, label=None)

    def read_memory(self, of: Slang) -> Json:
        name, memory, *bounds = of.arguments
        file = name.eval(self.expressions.context)
        if not file:
            raise Unsupported("the file's name must be a constant; use a parameter")
        return node(
            "ReadMemory",
            file=file.convertToStr().value,
            memory=self.expressions.target(memory.left, is_also_read=False),
            radix=16 if of.subroutineName == "$readmemh" else 2,
            bounds=[self.expressions.number(bound) for bound in bounds],
        )

    def conditional(self, of: Slang) -> Json:
        """A chain of `else if` is one statement, as `unique` and `priority` have it."""
        check, branches = of.check.name, []
        while True:
            branches.append((self.expressions.condition(of.conditions), self.export(of.ifTrue)))
            of = of.ifFalse
            if not of or of.kind != Kind.Conditional or of.syntax.uniqueOrPriority:
                break
        return node("If", branches=branches, otherwise=self.optional(of), promise=promise(check))

    def case(self, of: Slang) -> Json:
        branches = [
            ([self.expressions.item(it) for it in group.expressions], self.export(group.stmt))
            for group in of.items
        ]
        comments = "".join(it.getRawText() for it in of.syntax.items[0].getFirstToken().trivia)
        pragmas = self.tables.attributes(of) + re.findall(
            r"\w+", " ".join(PRAGMA.findall(comments))
        )
        promised = promise(of.check.name)
        promised["is_parallel"] |= "parallel_case" in pragmas
        promised["is_full"] |= "full_case" in pragmas
        return node(
            "Case",
            matching=of.condition.name,
            value=self.expressions.compared(of.expr),
            branches=branches,
            otherwise=self.optional(of.defaultCase),
            promise=promised,
        )

    def assertion(
        self, of: Slang, label: Slang, condition: Expression, is_eventual: bool = False
    ) -> Json:
        fields: Json = {"is_eventual": is_eventual, "condition": condition}
        fields |= {
            "is_concurrent": of.kind == Kind.ConcurrentAssertion,
            "actions": self.actions(of),
        }
        return node("Check", title=self.title(of, label), check=fields)

    def actions(self, of: Slang) -> list[Statement | None]:
        is_concurrent = of.kind == Kind.ConcurrentAssertion
        self.action_depth += is_concurrent
        passed = self.optional(of.ifTrue)
        self.action_depth += not is_concurrent
        actions = [passed, self.optional(of.ifFalse)]
        self.action_depth -= 1
        return actions

    def title(self, of: Slang, label: Slang) -> Json:
        is_labelled = label is not None and of.syntax.label is not None
        name = self.tables.path(label) if is_labelled else None
        return {"verb": self.verb(of), "label": name}

    def verb(self, of: Slang) -> str | None:
        kind = of.assertionKind.name
        if kind not in ("Assert", "Assume", "Restrict") or not self.sources.changes_verbs:
            return VERBS[kind]
        flags = self.sources.flags_at(of.sourceRange.start)
        is_restrict = f"assume{WAS_RESTRICT}" in str(of.syntax).partition("(")[0]
        return flags["restrict" if is_restrict else kind.lower()] if flags else VERBS[kind]

    def concurrent(self, of: Slang, place: Place, label: Slang) -> Json:
        """Yosys reads `[s_eventually] e` with no clock much as an immediate assertion."""
        spec, here, title = of.propertySpec, self.clocking.here, self.title(of, label)
        is_eventual = spec.kind == ast.AssertionExprKind.Unary and spec.op.name == "SEventually"
        is_eventual = is_eventual and not spec.range and title["verb"] != "Cover"
        inner = spec.expr if is_eventual else spec
        is_plain = (
            here.default_clock is None
            and here.default_disable is None
            and is_idle(of.ifTrue)
            and is_idle(of.ifFalse)
        )
        if is_plain and is_boolean(inner):
            return self.assertion(of, label, self.expressions.export(inner.expr), is_eventual)
        temporal = Temporal(self.expressions)
        try:
            if of.assertionKind == ast.AssertionKind.Expect:
                raise Unsupported(
                    "`expect` makes its process wait, which is not modelled; use `assert`"
                )
            assertion = temporal.assertion(spec)
        except Unsupported as error:
            return node("Unchecked", title=title, reason=str(error))
        # By the standard, no run would satisfy `assume property ($stable(a))` at its first tick.
        only = assertion["property"].get("Sequence", {}).get("sequence", {}).get("Boolean")
        is_rigid = (
            title["verb"] == "Assume"
            and only
            and is_stability(temporal.values[only["value"]]["expression"])
        )
        concurrent = {
            "assertion": assertion,
            "sampling": temporal.sampling(),
            "has_default_past": not is_rigid,
            "actions": [it for it in self.actions(of) if it],
        }
        step = node("Concurrent", title=title, concurrent=concurrent)
        job = self.sources.request["script"]
        if not (job and job["covers_assertions"] and title["verb"] == "Assert"):
            return step
        covered = {"verb": "Cover", "label": title["label"] and f"{title['label']}$cover"}
        cover = node("Concurrent", title=covered, concurrent=concurrent | {"actions": []})
        return node("Block", body=[(place, step), (place, cover)], label=None)

    def subroutine(self, of: Slang) -> int:
        if of.flags & ast.MethodFlags.DPIImport:
            raise Unsupported(f"{of.name} is imported from C; write it in SystemVerilog")
        if of not in self.subroutine_indices:
            variables: list[Slang] = []
            collect_variables(of, variables)
            result = self.tables.signal(of.returnValVar) if has_result(of) else None
            entry: Json = {"result": result, "label": self.label(of), "variables": []}
            for variable in variables:
                # One that starts with a value is meant to keep it from call to call.
                is_static = variable.lifetime == ast.VariableLifetime.Static
                is_kept = is_static and variable.kind.name == "Variable" and variable.initializer
                if not is_kept and self.tables.is_modelled(variable.type):
                    entry["variables"].append(self.tables.signal(variable))
            self.subroutine_indices[of] = len(self.subroutines)
            self.subroutines.append(entry)
            writes, entry["body"] = self.expressions.writes, self.export(of.body)
            self.expressions.writes = writes
        return self.subroutine_indices[of]


def has_result(of: Slang) -> bool:
    return bool(of.returnValVar) and not of.returnType.isVoid


def collect_variables(scope: Slang, found: list[Slang]) -> None:
    for member in scope:
        if member.kind == ast.SymbolKind.StatementBlock:
            collect_variables(member, found)
        elif member.kind.name in ("Variable", "FormalArgument"):
            found.append(member)


def loop_node(
    condition: Expression | None, body: Statement, steps: list[Expression], tests_first: bool
) -> Json:
    return node("Loop", condition=condition, body=body, steps=steps, tests_first=tests_first)


def promise(check: str) -> dict[str, bool]:
    return {"is_parallel": check.startswith("Unique"), "is_full": check in ("Unique", "Priority")}


def is_idle(action: Slang) -> bool:
    """Whether an action block does no more than report."""
    if action and action.kind == Kind.Block:
        return is_idle(action.body)
    if action and action.kind == Kind.List:
        return all(map(is_idle, action.list))
    is_call = (
        action
        and action.kind == Kind.ExpressionStatement
        and action.expr.kind == ast.ExpressionKind.Call
    )
    return (
        not action
        or action.kind == Kind.Empty
        or bool(is_call and REPORTS.fullmatch(action.expr.subroutineName))
    )


def is_stability(of: Expression) -> bool:
    """Whether it is `$stable(a)`, or several of those with `&&`."""
    if (both := of[1].get("Binary")) and both["op"] == "LogicalAnd":
        return is_stability(both["left"]) and is_stability(both["right"])
    return bool(of[1].get("System", {}).get("function") == "Stable")
