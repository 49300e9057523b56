"""Rewrites what other tools accept into what slang does. No rewrite moves a line."""

import re

import pyslang
from pyslang import syntax

from nodes import QUERIES, Slang

# The text of each source, by its full path.
Texts = dict[str, str]
# A source, the start and the end of some of its bytes, and what takes their place.
Edit = tuple[str, int, int, str]

# Comments, strings and escaped names match first, and stay as they are.
SKIPPED = r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|\\\S+|"""
FORMAL = re.compile(
    SKIPPED
    + r"""(?<![\w$`]) (?: (?P<assume> restrict (?=\s*\() )
        | (?P<anyconst> (?:rand[ \t]+const | const[ \t]+rand) (?=\s+(?:reg|logic)\b) )
        | (?P<anyseq> rand (?=\s+(?:reg|logic)\b) )
        | (?P<live> assert (?=\s*\(\s*s_eventually\b) )
        | (?P<fair> assume (?=\s*\(\s*s_eventually\b) )
        | (?P<clock> \$global_clock\b ) )""",
    re.VERBOSE | re.DOTALL,
)
# A text with none of these needs no rewriting, and they are far quicker to look for.
FORMAL_HINTS = [
    re.compile(it)
    for it in (r"restrict\s*\(", r"rand\s+(const|reg|logic)", r"\$global_clock", "s_eventually")
]
GLOBAL_CLOCKING = re.compile(r"^\s*global\s+clocking\b", re.MULTILINE)
WAS_RESTRICT = "/*restrict*/"
WORD = re.compile(SKIPPED + r"[\w$`']+", re.DOTALL)
# SystemVerilog's keywords that Verilog files use as names: those that a design has no other use
# for, and then those that it may have.
RARE_KEYWORDS = """alias before bins break chandle checker class context continue cross dist do
    expect extends extern first_match global implies inside instance intersect let local matches
    new null program protected pure ref return sequence soft solve static string strong super
    tagged this throughout type until virtual weak wildcard with within"""
COMMON_KEYWORDS = """bind bit byte const enum export final import int interface logic longint
    package packed priority rand shortint struct union unique var void"""


def standard_formal(texts: Texts) -> Texts:
    """Yosys's `restrict (e)`, `assert (s_eventually e)`, `rand reg` and `$global_clock`."""
    standard = {"anyconst": "(* anyconst *)", "anyseq": "(* anyseq *)"}
    standard["assume"] = f"assume{WAS_RESTRICT}"
    standard |= {"live": "assert property", "fair": "assume property"}
    if not any("clocking" in it and GLOBAL_CLOCKING.search(it) for it in texts.values()):
        standard["clock"] = "$formal_clock"
    return {
        path: FORMAL.sub(lambda it: standard.get(it.lastgroup or "", it[0]), text)
        if any(hint.search(text) for hint in FORMAL_HINTS)
        else text
        for path, text in texts.items()
    }


def keywords_as_names(texts: Texts, keywords: str) -> Texts:
    """Escapes these words in the files named `.v`."""
    names = {word: f"\\{word} " for word in keywords.split()}
    return {
        path: WORD.sub(lambda it: names.get(it[0], it[0]), text)
        if path.lower().endswith(".v")
        else text
        for path, text in texts.items()
    }


def either_way_ranges(manager: Slang, block: Slang) -> list[Edit]:
    """Writes each `[a:b]` in a block as an indexed select of the same elements.

    If a range runs backwards in a branch that the parameters rule out, slang drops the whole block
    without a word. It has reported any that does so elsewhere.
    """
    edits = []
    for part in parts(block, syntax.SyntaxKind.SimpleRangeSelect):
        a, b = one_line(part.left), one_line(part.right)
        select = f"[({a} < {b} ? {a} : {b}) +: ({a} < {b} ? {b} - {a} : {a} - {b}) + 1]"
        if "[" not in a + b:
            edits += replacing(manager, part.parent.sourceRange, select)
    return edits


def shrunk_memories(manager: Slang, root: Slang, locations: list[Slang]) -> list[Edit]:
    """slang has no type of 2^31 bytes. An array that large is shrunk, unless something asks for
    its size, and attributes of its declaration keep its bounds."""
    kinds, edits = syntax.SyntaxKind, []
    queries = parts(root, kinds.ForeachLoopList) + parts(root, kinds.TypeReference)
    queries += [
        it for it in parts(root, kinds.InvocationExpression) if str(it.left).split()[-1] in QUERIES
    ]
    measured = {word for query in queries for word in one_line(query)[1:-1].split()}
    for declarator in parts(root, syntax.SyntaxKind.Declarator):
        start, end = declarator.sourceRange.start, declarator.sourceRange.end
        is_plain = len(declarator.dimensions) == 1 and declarator.name.valueText not in measured
        if is_plain and any(start <= it <= end for it in locations):
            dimension, name = declarator.dimensions[0], declarator.name.valueText
            selector = dimension.specifier.selector
            if selector.kind == syntax.SyntaxKind.BitSelect:
                left, right = "0", f"{one_line(selector.expr)} - 1"
            else:
                left, right = one_line(selector.left), one_line(selector.right)
            attributes = f"(* \\left:{name} = {left}, \\right:{name} = {right} *) "
            before = declarator.parent.sourceRange.start
            edits += replacing(manager, pyslang.SourceRange(before, before), attributes)
            edits += replacing(manager, dimension.sourceRange, "[0:1]")
    return edits


def parts(within: Slang, kind: syntax.SyntaxKind) -> list[Slang]:
    found: list[Slang] = []
    within.visit(lambda part: found.append(part) if part.kind == kind else None)
    return found


def one_line(expression: Slang) -> str:
    """In brackets, with its macros expanded and no comments."""
    words: list[str] = []
    expression.visit(lambda it: words.append(it.rawText) if hasattr(it, "rawText") else None)
    return f"({' '.join(words)})"


def replacing(manager: Slang, span: Slang, text: str) -> list[Edit]:
    """What a macro wrote cannot be replaced."""
    if not (manager.isFileLoc(span.start) and manager.isFileLoc(span.end)):
        return []
    return [(str(manager.getFullPath(span.start.buffer)), span.start.offset, span.end.offset, text)]


def edited(texts: Texts, edits: list[Edit]) -> Texts:
    encoded = {path: text.encode() for path, text in texts.items()}
    for path, start, end, new in sorted(set(edits), reverse=True):
        if old := encoded.get(path):
            line_ends = b"\n" * old.count(b"\n", start, end)
            encoded[path] = old[:start] + new.encode() + line_ends + old[end:]
    return {path: text.decode() for path, text in encoded.items()}
