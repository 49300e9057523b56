"""What a script for Yosys changes in how the sources are read."""

import os
import re

from pyslang import syntax

import dialect
from nodes import Json, Slang

# Defined, with a macro's name after it, while that macro is only lent to one source.
LENT = "VOUCH_LENT_"


def sources(request: Json) -> list[tuple[str, str]]:
    """Each source, with the directives that go before it."""
    found, directives = [(name, "") for name in request["files"]], []
    for reading in request["script"]["readings"] if request["script"] else []:
        if "Define" in reading:
            name, text = reading["Define"]
            directives.append(f"`define {name} {text}")
        elif "Undefine" in reading:
            directives.append(f"`undef {reading['Undefine']}")
        else:
            path, macros = reading["Source"][0], reading["Source"][1]["macros"]
            for name, text in macros:
                directives.append(f"`ifndef {name}\n`define {LENT}{name}\n`define {name} {text}")
                directives.append("`endif")
            found.append((path, "\n\n".join([*directives, "`default_nettype wire\n"])))
            directives = [
                f"`ifdef {LENT}{name}\n`undef {LENT}{name}\n`undef {name}\n`endif"
                for name, _ in macros
            ]
    return found


def flags(request: Json) -> dict[str, Json]:
    """Those of each source that the script reads, by its full path."""
    readings = request["script"]["readings"] if request["script"] else []
    return {os.path.realpath(it["Source"][0]): it["Source"][1] for it in readings if "Source" in it}


def lasting_macros(request: Json, texts: dialect.Texts) -> dialect.Texts:
    """A macro that a source defines is no longer only lent to it."""
    names = {re.escape(name) for it in flags(request).values() for name, _ in it["macros"]}
    if not names:
        return texts
    definition = re.compile(rf"`define(?<!/\*\*/`define)[ \t]+({'|'.join(sorted(names))})(?![\w$])")
    before = rf"`undef {LENT}\1 /**/\g<0>"
    return {path: definition.sub(before, text) for path, text in texts.items()}


def matches(pattern: str, name: str) -> bool:
    """Only `*` and `?` are wildcards, since brackets are common in paths."""
    expression = re.escape(pattern).replace(r"\*", ".*").replace(r"\?", ".")
    return re.fullmatch(expression, name) is not None


def modules(root: Slang, pattern: str) -> list[Slang]:
    declared = [it for it in root.members if it.kind == syntax.SyntaxKind.ModuleDeclaration]
    return [it for it in declared if matches(pattern, it.header.name.valueText)]


def new_defaults(manager: Slang, root: Slang, default: Json) -> list[dialect.Edit]:
    """Gives a parameter its value in the text of each module that is meant."""
    edits = []
    for module in modules(root, default["module"]):
        for declaration in dialect.parts(module, syntax.SyntaxKind.ParameterDeclaration):
            is_settable = declaration.keyword.valueText != "localparam"
            for it in dialect.parts(declaration, syntax.SyntaxKind.Declarator):
                if is_settable and it.name.valueText == default["name"] and it.initializer:
                    span = it.initializer.expr.sourceRange
                    edits += dialect.replacing(manager, span, default["value"])
    return edits


def shadows(request: Json, name: str, found: str) -> bool:
    """Whether Yosys would include another file than slang, which looks beside the source first."""
    own = os.path.join(request["script"]["folder"], name) if request["script"] else found
    if not os.path.isfile(own) or os.path.samefile(own, found):
        return False
    with open(own, "rb") as one, open(found, "rb") as other:
        return one.read() != other.read()
