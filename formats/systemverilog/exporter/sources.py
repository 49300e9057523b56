"""Reading and elaborating the sources, and finding places in them."""

import os
import re
from pathlib import Path

import pyslang
from pyslang import ast, parsing, syntax

from dialect import Texts, standard_formal
from nodes import Json, Place, Slang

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
TOLERATED = {"MissingTimeScale", "IndexOOB", "RangeOOB", "RangeWidthOOB"}
FORMAL_FUNCTIONS = ("$anyconst", "$anyseq", "$initstate", "$formal_clock")

TRANSLATE = re.compile(rb"(?://|/\*)\s*(?:synthesis|synopsys|pragma)\s+translate_(off|on)\b")


class Refused(Exception):
    """The sources are no design. The text starts with the place, if there is one."""


class Unparsed(Refused):
    """They have a syntax error."""


class InDialect(Exception):
    """Some included files need rewriting too."""

    def __init__(self, texts: Texts) -> None:
        self.texts = texts


def load(names: list[str]) -> Texts:
    return {os.path.realpath(name): read(name) for name in names}


def read(name: str) -> str:
    try:
        text = Path(name).read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise Refused(f"{name}: cannot read: {error.strerror}") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Refused(f"{name}:{line}: a NUL character, as in UTF-16; save the file as UTF-8")
    return text


class Sources:
    """The elaborated design, and the files that it came from."""

    def __init__(self, request: Json, texts: Texts) -> None:
        self.manager = pyslang.SourceManager()
        self.manager.setDisableProximatePaths(True)
        self.given = {os.path.realpath(name): name for name in request["files"]}
        self.folders = request["includes"] + [os.path.dirname(name) for name in request["files"]]
        self.files: dict[str, int] = {}
        self.buffers: dict[int, tuple[int, list[range]]] = {}
        # Where a type is too large for slang.
        self.oversized: list[Slang] = []
        options = self.options(request)
        self.compilation: Slang = ast.Compilation(options)
        for name in FORMAL_FUNCTIONS:
            function = ast.NonConstantFunction(name, self.compilation.logicType)
            self.compilation.addSystemSubroutine(function)
        # One compilation unit, so that a macro holds in the files after its own.
        self.texts = texts
        assigned = {path: self.manager.assignText(path, text) for path, text in texts.items()}
        buffers = [assigned[path] for path in self.given]
        self.syntax = syntax.SyntaxTree.fromBuffers(buffers, self.manager, options)
        self.compilation.addSyntaxTree(self.syntax)
        for name in self.given.values():
            self.files[name] = len(self.files)
        included = {}
        for include in self.syntax.getIncludeDirectives():
            if include.buffer:
                self.buffer(include.buffer.id)
                path = self.manager.getFullPath(include.buffer.id)
                included[str(path)] = read(self.as_given(path))
        if standard_formal(included | texts) != included | texts:
            raise InDialect(standard_formal(included | texts))
        self.check(self.compilation.getParseDiagnostics(), Unparsed)
        self.top = self.only_top()
        self.check(self.compilation.getAllDiagnostics())
        settable = {it.name for it in self.top.body.parameters if not it.isLocalParam}
        for name, _ in request["parameters"]:
            if name not in settable:
                raise Refused(f"the module {self.top.name} has no parameter {name} to set")

    @staticmethod
    def options(request: Json) -> pyslang.Bag:
        preprocessor = parsing.PreprocessorOptions()
        defines = {"FORMAL": "1", **dict(request["defines"])}
        preprocessor.predefines = [f"{name}={text}" for name, text in defines.items()]
        preprocessor.additionalIncludePaths = [*request["includes"], "."]
        compilation = ast.CompilationOptions()
        compilation.flags = FLAGS
        compilation.paramOverrides = [f"{name}={text}" for name, text in request["parameters"]]
        if request["top"]:
            compilation.topModules = {request["top"]}
        return pyslang.Bag([preprocessor, compilation])

    def check(self, diagnostics: Slang, refusal: type[Refused] = Refused) -> None:
        engine = pyslang.DiagnosticEngine(self.manager)
        for diagnostic in diagnostics:
            code = str(diagnostic.code).removeprefix("DiagCode(").removesuffix(")")
            # slang only warns of a module that is defined twice, and picks one.
            is_error = diagnostic.isError() or code == "DuplicateDefinition"
            if code == "ObjectTooLarge":
                self.oversized.append(diagnostic.location)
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
        return self.buffer(location.buffer)[0], line, column

    def is_translated_off(self, location: Slang) -> bool:
        """Whether it is between the comments that hide code from synthesis."""
        location = self.manager.getFullyExpandedLoc(location)
        return any(location.offset in region for region in self.buffer(location.buffer)[1])

    def buffer(self, buffer: Slang) -> tuple[int, list[range]]:
        """The index of its file, and its regions that are translated off."""
        if buffer.id not in self.buffers:
            path = self.manager.getFullPath(buffer)
            text = self.texts[str(path)].encode() if str(path) in self.texts else path.read_bytes()
            regions: list[range] = []
            for comment in TRANSLATE.finditer(text):
                is_open = bool(regions) and regions[-1].stop == len(text)
                if comment[1] == b"off" and not is_open:
                    regions.append(range(comment.start(), len(text)))
                elif comment[1] == b"on" and is_open:
                    regions[-1] = range(regions[-1].start, comment.start())
            index = self.files.setdefault(self.as_given(path), len(self.files))
            self.buffers[buffer.id] = index, regions
        return self.buffers[buffer.id]

    def as_given(self, path: Path) -> str:
        """A file's name as the user wrote it or its folder."""
        if str(path) in self.given:
            return str(self.given[str(path)])
        for folder in [*self.folders, ""]:
            if path.is_relative_to(real := os.path.realpath(folder)):
                return str(os.path.join(folder, path.relative_to(real)))
        return str(path)
