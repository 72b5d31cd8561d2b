"""The routes. Each turns a case into two commands that ask the same question, or into None."""

from __future__ import annotations

import json
import shlex
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Callable, Optional

from route_help import Program
from route_inputs import Input, Options
from route_modes import Mode
from route_questions import BINARIES, NAMING, READING, SOURCE, WEIGHING, Question, Rows, spell
from route_shell import Command, digest

XT_MK = Path(__file__).resolve().parents[2] / "common/xt.mk"

# A program with some of the query's options.
Stage = list[str]


@dataclass(frozen=True)
class Pair:
    reference: Command
    other: Command
    # Whether the other route loses something that the answer needs, so that it may exit 2.
    may_refuse: bool = False


@dataclass(frozen=True)
class Case:
    program: Program
    mode: Mode
    rows: Rows
    question: Question

    @property
    def source(self) -> Input:
        return self.rows.source

    @property
    def options(self) -> Options:
        options = self.question.options
        if self.source.table and "--table" not in dict(options):
            options += (("--table", self.source.table),)
        return options

    def only(self, *names: str) -> Options:
        return tuple(option for option in self.options if option[0] in names)

    def without(self, *names: str) -> Options:
        return tuple(option for option in self.options if option[0] not in names)

    @property
    def filters(self) -> Options:
        return self.without(*READING, *NAMING, *WEIGHING)

    def last(self, options: Options) -> Stage:
        """The program under test. xt-annotate always gets the binary, whose code it shows."""
        if self.mode.needs_binary:
            code = self.only(*BINARIES, "--wasm")
            options += tuple(option for option in code if option not in options)
        return [*self.mode.words, *spell(options)]

    def line(self, options: Options, first: str, second: str = "") -> str:
        """The program's command line for that operand, which may be empty."""
        operands = [first] if first else []
        if self.mode.has_two_sides:
            second = second or self.source.other or self.source.path
            operands = ["--", f"{first or '-'}:a", f"{second}:b"]
        return shlex.join([*self.last(options), *operands])

    def direct(self, path: str = "") -> Command:
        return Command((self.line(self.options, path or self.source.path),))

    def direct_on_one_table(self) -> Command:
        """A pipeline carries one table, so a program that reads all must be told to read that."""
        options = self.options
        if self.mode.reads_all_tables and self.rows.table and not self.only("--table"):
            options += (("--table", self.rows.table),)
        return Command((self.line(options, self.source.path),))

    def piped(self, stages: list[Stage], last: Options) -> Command:
        """The input through those stages, and then through the program with the last options."""

        def lines(path: str) -> list[str]:
            return [shlex.join([*stages[0], path]), *map(shlex.join, stages[1:])]

        if not self.mode.has_two_sides:
            return Command((*lines(self.source.path), self.line(last, "")))
        second, setup = saved(" | ".join(lines(self.source.other or self.source.path)))
        return Command((*lines(self.source.path), self.line(last, "", second)), (setup,))

    def pipeline(self, stages: list[Stage], last: Options, may_refuse: bool = False) -> Pair | None:
        if self.mode.lists_tables:
            return None
        # These options need what only the stage that opens the recording can see.
        late = [word for stage in (*stages[1:], spell(last)) for word in stage]
        may_refuse |= "--during" in late or "--toc" in late
        return Pair(self.direct_on_one_table(), self.piped(stages, last), may_refuse)

    def sample_pipeline(
        self, stages: list[Stage], last: Options, may_refuse: bool = False
    ) -> Pair | None:
        # xt-export writes a source's rows, and samples are no longer those.
        if not self.rows.are_samples or self.program.name == "xt-export":
            return None
        # The samples of an Allocations List lack most of its columns.
        may_refuse |= self.rows.table == "allocations-list" and self.mode.reads_all_tables
        # xt-annotate looks addresses up again, which is naming after the filters.
        may_refuse |= self.mode.needs_binary and any(f not in last for f in self.filters)
        return self.pipeline(stages, last, may_refuse)


Route = Callable[[Case], Optional[Pair]]


def stage(program: str, *groups: Options) -> Stage:
    return [program, *(word for group in groups for word in spell(group))]


def unique(prefix: str, text: str) -> str:
    return f"{prefix}-{digest(text.encode())[:10]}"


def saved(line: str, suffix: str = "") -> tuple[str, str]:
    """The name of a file, and the command that writes the output of the line to it."""
    name = unique("saved", line) + suffix
    return name, f"{line} >{name}"


def export(case: Case) -> Pair | None:
    return case.pipeline([stage("xt-export", case.only(*SOURCE))], case.without(*SOURCE))


def export_first(case: Case) -> Pair | None:
    if not case.filters and not case.only(*NAMING):
        return None
    late = ("--toc", "--all-states", *WEIGHING)
    return case.pipeline([stage("xt-export", case.without(*late))], case.only(*late), True)


def samples(case: Case) -> Pair | None:
    return case.sample_pipeline([stage("xt-samples", case.only(*READING))], case.without(*READING))


def options_first(program: str, case: Case) -> Pair | None:
    return case.sample_pipeline([stage(program, case.without(*WEIGHING))], case.only(*WEIGHING))


def every_stage(case: Case) -> Pair | None:
    stages = [
        stage("xt-export", case.only(*SOURCE)),
        stage("xt-samples", case.only("--toc", "--all-states")),
        stage("xt-symbolize", case.only(*NAMING)),
        stage("xt-samples", case.filters),
    ]
    return case.sample_pipeline(stages, case.only(*WEIGHING))


def filters_before_names(named_by_last: bool, case: Case) -> Pair | None:
    if not case.filters or not case.only(*NAMING):
        return None
    stages = [stage("xt-samples", case.only(*READING), case.filters)]
    if named_by_last:
        return case.sample_pipeline(stages, case.only(*NAMING, *WEIGHING), True)
    stages.append(stage("xt-symbolize", case.only(*NAMING)))
    return case.sample_pipeline(stages, case.only(*WEIGHING), True)


def ranking(count: str, case: Case) -> Pair | None:
    """xt-check on the rows of xt-top, which may have been cut."""
    rules = case.mode.own
    if case.program.name != "xt-check" or "self" not in rules or "=worker" in rules:
        return None
    return case.sample_pipeline([[*stage("xt-top", case.options), count]], (), True)


def recoded(program: str, added: list[str], later: list[Stage], case: Case) -> Pair | None:
    """A stream in another encoding, against the same stream as plain TSV."""
    if program == "xt-samples" and not case.rows.are_samples:
        return None
    early = SOURCE if program == "xt-export" else (*READING, "--during")
    first, last = stage(program, case.only(*early)), case.without(*early)
    return Pair(case.piped([first], last), case.piped([[*first, *added], *later], last))


def gzip_file(case: Case) -> Pair | None:
    if case.source.is_bundle:
        return None
    name, setup = saved(f"gzip <{case.source.path}", ".gz")
    return Pair(case.direct(), replace(case.direct(name), setup=(setup,)))


def standard_input(operand: str, is_pipe: bool, case: Case) -> Pair | None:
    if case.source.is_bundle:
        return None
    line, path = case.line(case.options, operand), case.source.path
    stages = (f"cat {path}", line) if is_pipe else (f"{line} <{path}",)
    return Pair(case.direct(), Command(stages))


def operands(program: str, case: Case) -> Pair | None:
    """Two operands against `cat` of their streams."""
    if not case.program.takes_many_files or (program == "xt-samples" and not case.rows.are_samples):
        return None
    # `cat` would hide the failure of a stage that refuses its options.
    if not case.question.fits or case.mode.lists_tables:
        return None
    paths = [case.source.path, case.source.other or case.source.path]
    early = SOURCE if program == "xt-export" else READING
    streams = [saved(shlex.join([*stage(program, case.only(*early)), path])) for path in paths]
    joined = Command(
        ("cat " + " ".join(name for name, _ in streams), case.line(case.without(*early), "")),
        tuple(setup for _, setup in streams),
    )
    both = Command((f"{case.direct_on_one_table()} {paths[1]}",))
    return Pair(both, joined, bool(case.only("--during", "--toc")))


def cat_files(case: Case) -> Pair | None:
    """Two operands against `cat` of the files themselves, the first of them gzipped."""
    if not case.program.takes_many_files or not case.source.joins:
        return None
    path = case.source.path
    name, setup = saved(f"gzip <{path}", ".gz")
    joined = Command((f"cat {name} {path}", case.line(case.options, "")), (setup,))
    return Pair(Command((f"{case.direct()} {path}",)), joined, True)


def run_folder(path: str, with_binary: bool) -> tuple[str, str]:
    """The name of a run directory around a copy of the input, and the command that makes it."""
    name = unique("kept" if with_binary else "run", path)
    metadata = json.dumps({"format": "xt-run", "version": 1, "recording": Path(path).name})
    setup = f"mkdir -p {name} && cp -R {path} {name}/ && chmod -R u+w {name}"
    setup += f" && echo '{metadata}' >{name}/metadata.json"
    return name, setup + (f" && cp -R bin {name}/binary" if with_binary else "")


def run_directory(case: Case) -> Pair:
    name, setup = run_folder(case.source.path, False)
    return Pair(case.direct(), replace(case.direct(name), setup=(setup,)))


def kept_binary(case: Case) -> Pair | None:
    """The binary that a run directory keeps, against --binary."""
    if "NAMES" not in case.question.shape or list(dict(case.only(*NAMING))) != ["--binary"]:
        return None
    first, setup = run_folder(case.source.path, True)
    second, second_setup = run_folder(case.source.other or case.source.path, True)
    unnamed = replace(case, question=replace(case.question, options=case.without("--binary")))
    line = unnamed.line(unnamed.options, first, second)
    return Pair(case.direct(), Command((line,), (setup, second_setup)))


# For each program that xt.mk runs: the target's suffix, and the variable for its options.
TARGETS = {
    "xt-samples": ("samples", "XT_FILTER"),
    "xt-fold": ("folded", "XT_FOLD"),
    "xt-flame": ("svg", "XT_FLAME"),
    "xt-top": ("top", "XT_TOP"),
    "xt-check": ("check", "XT_CHECK"),
    "xt-report": ("report", "XT_REPORT"),
}


def make(is_gate: bool, case: Case) -> Pair | None:
    program = case.program.name
    if program not in TARGETS or (is_gate and not ranking("0", case)):
        return None
    suffix, own_variable = ("gate", "XT_CHECK") if is_gate else TARGETS[program]
    settings = {
        "XT_READ": spell(case.only(*READING)),
        "XT_SYMBOLIZE": spell(case.only(*NAMING)),
        own_variable: case.mode.words[1:],
    }
    filter_variable = own_variable if suffix in ("check", "report") else "XT_FILTER"
    settings.setdefault(filter_variable, []).extend(spell(case.filters))
    weight_variable = "XT_GATE" if is_gate else own_variable
    settings.setdefault(weight_variable, []).extend(spell(case.only(*WEIGHING)))
    if program in ("xt-top", "xt-check"):
        settings[own_variable] += ["--format", "tsv"]
    variables = [f"{k}={shlex.join(v).replace('$', '$$')}" for k, v in settings.items() if v]

    name = unique("made", f"{variables} {suffix} {case.source.path}")
    setup = f"ln -s {case.source.path} {name}.{'trace' if case.source.is_bundle else 'txt'}"
    line = shlex.join(["make", "-rs", "-f", str(XT_MK), f"{name}.{suffix}", *variables])
    reference = case.direct()
    if case.only(*NAMING):
        reference = Command((f"{reference} --optional-names",))
    if program == "xt-check":
        # make exits 2 whatever failed, but only a rule that is broken leaves a verdict.
        out = f"{name}.out"
        line = f"({line} >{out}; s=$?; cat {out}; [ $s != 0 ] && [ -s {out} ] && s=1; exit $s)"
    elif program == "xt-report":
        folder = unique("report", str(reference))
        reference = Command((f"{reference} -o {folder} && cat {folder}/PROFILE_REPORT.md",))
        line += f" && cat {name}.report/PROFILE_REPORT.md"
    else:
        line += f" && cat {name}.{suffix}"
    return Pair(reference, Command((line,), (setup,)), is_gate)


# The part of a name before the colon is its family, whose members are alike.
ROUTES: dict[str, Route] = {
    "export": export,
    "export-first": export_first,
    "samples": samples,
    "first:samples": partial(options_first, "xt-samples"),
    "first:symbolize": partial(options_first, "xt-symbolize"),
    "every-stage": every_stage,
    "filters-before-names:stage": partial(filters_before_names, False),
    "filters-before-names:last": partial(filters_before_names, True),
    "ranking:whole": partial(ranking, "0"),
    "ranking:cut": partial(ranking, "2"),
    "ndjson:export": partial(recoded, "xt-export", ["--json"], []),
    "ndjson:samples": partial(recoded, "xt-samples", ["--json"], []),
    "gzip:file": gzip_file,
    "gzip:stream": partial(recoded, "xt-export", [], [["gzip", "-n"]]),
    "stdin:redirected": partial(standard_input, "-", False),
    "stdin:piped": partial(standard_input, "-", True),
    "stdin:device-redirected": partial(standard_input, "/dev/stdin", False),
    "stdin:device-piped": partial(standard_input, "/dev/stdin", True),
    "operands:export": partial(operands, "xt-export"),
    "operands:samples": partial(operands, "xt-samples"),
    "cat-files": cat_files,
    "run-directory": run_directory,
    "kept-binary": kept_binary,
    "make": partial(make, False),
    "make-gate": partial(make, True),
}
