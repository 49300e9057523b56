"""The reset's expression, and the signals and instances that are cut."""

import pyslang
from pyslang import ast, syntax

import dialect
from nodes import Json, Slang
from script import matches
from sources import Refused, Sources, elaborate

RESET = "$reset"


def with_reset(request: Json, sources: Sources) -> Sources:
    """Declares a wire for the expression at the end of the top module."""
    text = request["reset"]
    parsed = syntax.SyntaxTree.fromText(f"assign w = ({text});", pyslang.SourceManager())
    values = dialect.parts(parsed.root, syntax.SyntaxKind.ParenthesizedExpression)
    if "`" not in text and not (values and str(values[0]).strip() == f"({text})"):
        raise Refused(f"--reset {text}: expected an expression, such as rst or !rst_n")
    end = sources.top.definition.syntax.endmodule.location
    wire = f" wire \\{RESET} = ({text}) != 0; ".replace("\n", " ")
    edits = dialect.replacing(sources.manager, pyslang.SourceRange(end, end), wire)
    if not edits:
        raise Refused("--reset needs a top module that no macro writes")
    try:
        return elaborate(request, dialect.edited(sources.texts, edits))
    except Refused as error:
        cause = str(error).removeprefix(sources.prefix(end))
        raise Refused(f"--reset {text}: {cause}") from error


class Cuts:
    def __init__(self, request: Json) -> None:
        self.selections: list[Json] = request["cuts"]
        self.unused = list(self.selections)
        self.takes_marked = bool(request["script"] and request["script"]["cuts_black_boxes"])
        self.black_boxes: list[str] = []
        # What stays of black boxes: their inputs, and the instances that are bound into them.
        self.kept: list[str] = []

    def selects(self, path: str, modules: dict[str, str], module: str | None = None) -> bool:
        """Of a signal, or of an instance of `module`."""
        found = [it for it in self.selections if is_selected(it, path, modules, module)]
        self.unused = [it for it in self.unused if it not in found]
        return bool(found)

    def mark(self, signals: list[Json], modules: dict[str, str]) -> None:
        boxes = tuple(f"{path}." for path in self.black_boxes)
        for signal in signals if self.selections or boxes else []:
            name = signal["name"]
            is_boxed = name.startswith(boxes) and not f"{name}.".startswith(tuple(self.kept))
            if signal["storage"] != "Automatic" and (self.selects(name, modules) or is_boxed):
                signal["is_cut"] = True
        for it in self.unused:
            what = "signal or instance" if it["name"] else "instance of the module"
            name = "/".join(filter(None, [it["module"], it["name"]]))
            raise Refused(f"there is no {what} {name} to cut")


def is_selected(selection: Json, path: str, modules: dict[str, str], module: str | None) -> bool:
    if selection["name"] is None:
        return module is not None and matches(selection["module"], module)
    return any(
        path.startswith(instance)
        and (matches(selection["module"], own) if selection["module"] else instance == "")
        and matches(selection["name"], path.removeprefix(instance))
        for instance, own in modules.items()
    )


def is_bound(member: Slang) -> bool:
    """Whether `bind` has put it there."""
    if member.kind not in (ast.SymbolKind.Instance, ast.SymbolKind.CheckerInstance):
        return False
    return bool(member.syntax.parent.parent.kind == syntax.SyntaxKind.BindDirective)
