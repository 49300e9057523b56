"""Reading and elaborating the sources, and finding places in them."""

import os
import re
from pathlib import Path

import pyslang
from pyslang import ast, parsing, syntax

import script
from dialect import Edit, Texts, edited, standard_formal
from nodes import Json, Place, Slang
from repairs import TICKS, VARYING_WIDTH, Repairs, code_of

# What tools commonly allow, and old projects rely on. None changes the meaning of legal code.
FLAGS = (
    ast.CompilationFlags.AllowHierarchicalConst
    | ast.CompilationFlags.AllowMergingAnsiPorts
    | ast.CompilationFlags.AllowTopLevelIfacePorts
    | ast.CompilationFlags.AllowUseBeforeDeclare
    | ast.CompilationFlags.RelaxEnumConversions
    # Otherwise equal instances share one body, and with it their signals.
    | ast.CompilationFlags.DisableInstanceCaching
)
# Errors to slang, though they leave the tree whole and its meaning plain.
TOLERATED = {
    "MissingTimeScale",
    "IndexOOB",
    "RangeOOB",
    "RangeWidthOOB",
    "BindTypeParamNotFound",
    "BindTypeParamMismatch",
}
# The standard forbids these sequences as properties (16.12.22), but Annex F gives them a meaning.
DEGENERATE = {"SeqEmptyMatch", "SeqOnlyEmpty", "SeqNoMatch"}
# Each may bring more errors to light, as slang reports only so many.
MOST_REWRITES = 100
FORMAL_FUNCTIONS = ("$anyconst", "$anyseq", "$initstate", "$formal_clock")

TRANSLATE = re.compile(rb"(?://|/\*)\s*(synthesis|synopsys|pragma)\s+translate_(off|on)\b")

# The index of its file, the number there of each line if that differs, and what is translated off.
Buffer = tuple[int, list[int] | None, list[range]]


class Refused(Exception):
    """The sources are no design. The text starts with the place, if there is one."""


class Unparsed(Refused):
    """They have a syntax error."""


class InDialect(Exception):
    """The sources make sense only as these texts."""

    def __init__(self, texts: Texts) -> None:
        self.texts = texts


def standard(request: Json, texts: Texts) -> Texts:
    return script.lasting_macros(request, standard_formal(texts))


def load(names: list[str]) -> Texts:
    return {os.path.realpath(name): read(name, name) for name in names}


def read(path: str, name: str) -> str:
    try:
        text = Path(path).read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise Refused(f"{name}: cannot read: {error.strerror}") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Refused(f"{name}:{line}: a NUL character, as in UTF-16; save the file as UTF-8")
    return text


def elaborate(request: Json, texts: Texts) -> "Sources":
    for _ in range(MOST_REWRITES):
        try:
            return Sources(request, texts)
        except InDialect as rewritten:
            texts = rewritten.texts
    raise Refused("the sources depart from the standard in too many places")


class Sources:
    """The elaborated design, and the files that it came from."""

    def __init__(self, request: Json, texts: Texts) -> None:
        self.manager = pyslang.SourceManager()
        self.manager.setDisableProximatePaths(True)
        self.request = request
        listed = script.sources(request)
        self.given = {os.path.realpath(name): name for name, _ in listed}
        self.folders = request["includes"] + [os.path.dirname(name) for name, _ in listed]
        self.originals: Json = request["script"]["originals"] if request["script"] else {}
        self.flags = script.flags(request)
        verbs = {(it["assert"], it["assume"], it["restrict"]) for it in self.flags.values()}
        self.changes_verbs = bool(verbs - {("Assert", "Assume", "Assume")})
        self.warnings: list[str] = []
        self.files: dict[str, int] = {}
        self.buffers: dict[int, Buffer] = {}
        # Where a type is too large for slang.
        self.oversized: list[Slang] = []
        options = self.options(request)
        self.compilation: Slang = ast.Compilation(options)
        for name in FORMAL_FUNCTIONS:
            function = ast.NonConstantFunction(name, self.compilation.logicType)
            self.compilation.addSystemSubroutine(function)
        for name in (VARYING_WIDTH, TICKS):
            function = ast.NonConstantFunction(name, self.compilation.intType)
            self.compilation.addSystemSubroutine(function)
        # One compilation unit, so that a macro holds in the files after its own.
        self.texts = texts
        assigned = {path: self.manager.assignText(path, text) for path, text in texts.items()}
        buffers, directives = [], {os.path.realpath(name): text for name, text in listed}
        for number, name in enumerate(self.given):
            if directives[name]:
                buffers.append(self.manager.assignText(f"<script {number}>", directives[name]))
            buffers.append(assigned[name])
        self.syntax = syntax.SyntaxTree.fromBuffers(buffers, self.manager, options)
        self.compilation.addSyntaxTree(self.syntax)
        for name in self.given:
            self.files.setdefault(self.as_given(Path(name)), len(self.files))
        included = {}
        for include in self.syntax.getIncludeDirectives():
            if include.buffer:
                path = self.manager.getFullPath(include.buffer.id)
                included[str(path)] = read(str(path), self.as_given(path))
                self.buffer(include.buffer.id)
                if script.shadows(request, include.path, str(path)):
                    cause = f"the job's {include.path} differs from the one beside this file"
                    raise Refused(self.prefix(include.syntax.sourceRange.start) + cause)
        self.texts = included | texts
        if (rewritten := standard(request, included | texts)) != self.texts:
            raise InDialect(rewritten)
        self.check(self.compilation.getParseDiagnostics(), Unparsed)
        if (changed := self.with_defaults()) != self.texts:
            raise InDialect(changed)
        self.top = self.only_top()
        self.check(self.compilation.getAllDiagnostics())
        settable = {it.name for it in self.top.body.parameters if not it.isLocalParam}
        for name, value in request["parameters"]:
            if name not in settable:
                self.set_in_body(name, value)

    def set_in_body(self, name: str, value: str) -> None:
        """To Yosys, a `parameter` in a module's body can be set even if its header has some."""
        default = {"module": self.top.name, "name": name, "value": value}
        edits = script.new_defaults(self.manager, self.syntax.root, default)
        if not edits or not self.request["script"]:
            raise Refused(f"the module {self.top.name} has no parameter {name} to set")
        if (changed := edited(self.texts, edits)) != self.texts:
            raise InDialect(changed)

    def with_defaults(self) -> Texts:
        edits: dict[tuple[str, int, int], Edit] = {}
        for default in self.request["script"]["defaults"] if self.request["script"] else []:
            found = script.new_defaults(self.manager, self.syntax.root, default)
            module, name = default["module"], default["name"]
            if not script.modules(self.syntax.root, module):
                self.warnings.append(f"`chparam {module}` names no module, so {name} is not set")
            elif not found:
                raise Refused(f"no module {module} has a parameter {name} that chparam can set")
            edits |= {edit[:3]: edit for edit in found}
        return edited(self.texts, list(edits.values())) if edits else self.texts

    @staticmethod
    def options(request: Json) -> pyslang.Bag:
        preprocessor = parsing.PreprocessorOptions()
        job = request["script"]
        defines = ({} if job else {"FORMAL": "1"}) | dict(request["defines"])
        preprocessor.predefines = [f"{name}={text}" for name, text in defines.items()]
        preprocessor.additionalIncludePaths = (
            [job["folder"], *request["includes"]] if job else [*request["includes"], "."]
        )
        compilation = ast.CompilationOptions()
        compilation.flags = FLAGS
        compilation.paramOverrides = [f"{name}={text}" for name, text in request["parameters"]]
        if request["top"]:
            compilation.topModules = {request["top"]}
        return pyslang.Bag([preprocessor, compilation])

    def check(self, diagnostics: Slang, refusal: type[Refused] = Refused) -> None:
        if edits := Repairs(self.manager, self.syntax.root, self.texts).of(diagnostics):
            if (repaired := edited(self.texts, edits)) != self.texts:
                raise InDialect(repaired)
        engine = pyslang.DiagnosticEngine(self.manager)
        for diagnostic in diagnostics:
            code = code_of(diagnostic)
            # slang only warns of a module that is defined twice, and picks one.
            is_error = diagnostic.isError() or code == "DuplicateDefinition"
            if code == "ObjectTooLarge":
                self.oversized.append(diagnostic.location)
            elif is_error and code in DEGENERATE:
                self.warnings.append(
                    self.prefix(diagnostic.location) + engine.formatMessage(diagnostic)
                )
            elif is_error and code not in TOLERATED:
                raise refusal(self.prefix(diagnostic.location) + engine.formatMessage(diagnostic))

    def only_top(self) -> Slang:
        tops = list(self.compilation.getRoot().topInstances)
        if len(tops) > 1:
            names = " or ".join(sorted(top.name for top in tops))
            raise Refused(f"the top module could be {names}; choose one with --top")
        if not tops:
            self.check(self.compilation.getAllDiagnostics())
            raise Refused("the sources have no module that could be the top one")
        return tops[0]

    def prefix(self, location: Slang) -> str:
        """`file:line: `, or nothing for what is in no file."""
        expanded = self.manager.getFullyExpandedLoc(location)
        if not self.manager.isFileLoc(expanded):
            return ""
        if not self.manager.getFullPath(expanded.buffer).is_file():
            return ""
        file, line, _ = self.place(location)
        return f"{list(self.files)[file]}:{line}: "

    def place(self, location: Slang) -> Place:
        """For what a macro wrote, where the macro was used."""
        location = self.manager.getFullyExpandedLoc(location)
        line, column = self.manager.getLineNumber(location), self.manager.getColumnNumber(location)
        file, lines, _ = self.buffer(location.buffer)
        return file, lines[min(line, len(lines)) - 1] if lines else line, column

    def flags_at(self, location: Slang) -> Json | None:
        """Those with which a script reads this, or the source that includes it."""
        buffer = self.manager.getFullyExpandedLoc(location).buffer
        while outer := self.manager.getIncludedFrom(buffer):
            buffer = self.manager.getFullyExpandedLoc(outer).buffer
        return self.flags.get(str(self.manager.getFullPath(buffer)))

    def is_translated_off(self, location: Slang) -> bool:
        """Whether it is between the comments that hide code from synthesis."""
        location = self.manager.getFullyExpandedLoc(location)
        return any(location.offset in region for region in self.buffer(location.buffer)[2])

    def buffer(self, buffer: Slang) -> Buffer:
        if buffer.id not in self.buffers:
            path = self.manager.getFullPath(buffer)
            text = self.texts[str(path)].encode() if str(path) in self.texts else path.read_bytes()
            regions: list[range] = []
            for comment in TRANSLATE.finditer(text):
                if comment[1] == b"pragma" and self.request["script"]:
                    continue  # Yosys does not know this form.
                is_open = bool(regions) and regions[-1].stop == len(text)
                if comment[2] == b"off" and not is_open:
                    regions.append(range(comment.start(), len(text)))
                elif comment[2] == b"on" and is_open:
                    regions[-1] = range(regions[-1].start, comment.start())
            index = self.files.setdefault(self.as_given(path), len(self.files))
            self.buffers[buffer.id] = index, self.originals.get(str(path), {}).get("lines"), regions
        return self.buffers[buffer.id]

    def as_given(self, path: Path) -> str:
        """A file's name as the user wrote it or its folder."""
        if str(path) in self.originals:
            return str(self.originals[str(path)]["path"])
        if str(path) in self.given:
            return str(self.given[str(path)])
        for folder in [*self.folders, ""]:
            if path.is_relative_to(real := os.path.realpath(folder)):
                return str(os.path.join(folder, path.relative_to(real)))
        return str(path)
