#!/usr/bin/env python3
"""Asks the same question by different routes, and fails if the answers differ.

The programs and the query's options come from --help. Standard output and status must be the same
by every route, except that one which loses something may exit 2. By default this runs a fixed
subset that covers each pair of program, options, input and route.
"""

from __future__ import annotations

import argparse
import os
import random
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import route_help
import route_inputs
from route_commands import ROUTES, Case
from route_modes import modes
from route_questions import Question, Rows, questions
from route_shell import Shell
from route_verdicts import Outcome, Trial, judge, print_failures

# Routes that all refuse would agree, so at least this share of the cases must be answered.
ANSWERED_SHARE = 0.5


def parse_arguments() -> argparse.Namespace:
    build = os.environ.get("XT_BUILD") or Path(__file__).resolve().parents[2] / "build"
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--bin", type=Path, default=Path(build, "bin"), help="the programs ($XT_BUILD/bin)")
    add("--corpus", type=Path, metavar="DIR", help="read these recordings in place of fixtures")
    add("--full", action="store_true", help="run every combination")
    for name, example in (
        ("program", "top|fold"),
        ("input", "^bundle"),
        ("route", "stdin"),
        ("option", "NAMES.*hide"),
    ):
        add(f"--{name}", default="", metavar="RE", help=f"only those that match, as in '{example}'")
    add("--list", action="store_true", help="print the commands instead of comparing them")
    add("--show", type=int, default=20, metavar="N", help="print so many groups of failures (20)")
    add("--jobs", type=int, default=os.cpu_count(), metavar="N", help="commands at a time")
    return parser.parse_args()


def features(case: Case, route: str, is_readable: bool) -> list[tuple[object, ...]]:
    """What a trial would cover. The subset has a trial for each of these."""
    program, source, shape = case.program.name, case.source.name, case.question.shape
    family = route.partition(":")[0]
    if not is_readable:
        return [("unreadable", program, source)]
    if not case.question.fits:
        parts = () if " " in shape else (program, source, family)
        return [("unfit", shape, part) for part in parts]
    found: list[tuple[object, ...]] = [(program, shape), (shape, source), (shape, family)]
    if not shape or (shape == "NAMES" and case.mode.needs_binary):
        found += [(case.mode, source), (case.mode, route), (source, route)]
        found.append((program, source, family))
        if family in ("export", "samples"):
            found.append((case.mode, source, family))
    elif " " not in shape and family in ("export", "every-stage"):
        found.append((shape, source, family))
    elif family in ("every-stage", "filters-before-names"):
        found.append((shape, case.mode.own == "0 --by line", route))
    return found


def all_cases(
    shell: Shell,
    programs: list[route_help.Program],
    inputs: list[route_inputs.Input],
    arguments: argparse.Namespace,
) -> Iterator[tuple[Case, bool]]:
    """Each case, and whether its program can read its input at all in that mode."""
    query = {name: value for program in programs for name, value in program.query.items()}
    for source in (source for source in inputs if re.search(arguments.input, source.name)):
        rows = Rows(shell, source, ())
        asked = [q for q in questions(shell, rows, query) if re.search(arguments.option, q.shape)]
        for program in (p for p in programs if re.search(arguments.program, p.name)):
            taken = [q for q in asked if all(name in program.query for name, _ in q.options)]
            for mode in modes(program.name):
                plain = Question("", source.names if mode.needs_binary else (), True)
                is_readable = shell.run(Case(program, mode, rows, plain).direct()).status != 2
                for question in taken:
                    if not (mode.needs_binary and source.names) or "NAMES" in question.shape:
                        yield Case(program, mode, rows, question), is_readable


def choose(cases: list[tuple[Case, bool]], routes: list[str], full: bool) -> list[Trial]:
    if not full:
        # Cases without options are few but cover much, so they come first.
        random.Random(0).shuffle(cases)
        cases.sort(key=lambda entry: bool(entry[0].question.shape))
    trials = []
    covered: set[tuple[object, ...]] = set()
    for index, (case, is_readable) in enumerate(cases):
        start = index % max(len(routes), 1)
        for route in routes[start:] + routes[:start]:
            new = [] if full else features(case, route, is_readable)
            pair = ROUTES[route](case) if full or not covered.issuperset(new) else None
            if pair:
                covered.update(new)
                trials.append(Trial(case, route, pair))
    return trials


def unanswered(outcomes: list[Outcome], has_every_option: bool) -> list[str]:
    """The programs, inputs, routes and options that no case got an answer from."""

    def parts(outcome: Outcome) -> set[str]:
        case = outcome.trial.case
        found = {f"input {case.source.name}", f"route {outcome.trial.route}"}
        if has_every_option or not case.mode.needs_binary:
            found.add(case.program.name)
        if has_every_option:
            found |= {shlex.join(case.mode.words), *(name for name, _ in case.options)}
        return found

    tried = {part for o in outcomes if not o.trial.pair.may_refuse for part in parts(o)}
    return sorted(tried - {part for o in outcomes if o.answered for part in parts(o)})


def check(folder: Path, arguments: argparse.Namespace) -> bool:
    programs = route_help.read_programs(arguments.bin.resolve())
    shell = Shell(folder, arguments.bin.resolve())
    if arguments.corpus:
        inputs = route_inputs.corpus(folder, arguments.corpus.resolve())
    else:
        inputs = route_inputs.fixtures(folder)
    routes = [route for route in ROUTES if re.search(arguments.route, route)]
    trials = choose(list(all_cases(shell, programs, inputs, arguments)), routes, arguments.full)
    if arguments.list:
        for trial in trials:
            print(f"# {trial.route}\n{trial.pair.reference}\n{trial.pair.other}")
        return True

    with ThreadPoolExecutor(arguments.jobs) as pool:
        outcomes = list(pool.map(partial(judge, shell), trials))
    failures = [outcome for outcome in outcomes if outcome.fault]
    answered = sum(outcome.answered for outcome in outcomes)
    print_failures(shell, failures, arguments.show)
    refused = len(outcomes) - answered - len(failures)
    print(f"\n{answered} cases answered alike, {refused} were refused, {len(failures)} failed")

    lacking = [] if answered else ["any case"]
    if not (arguments.program or arguments.input or arguments.route or arguments.option):
        lacking += unanswered(outcomes, has_every_option=not arguments.corpus)
        if answered < ANSWERED_SHARE * len(outcomes):
            lacking.append(f"{ANSWERED_SHARE:.0%} of the cases")
    if lacking:
        print("Too little was compared. No answer for:", "; ".join(lacking))
    return not failures and not lacking


def main() -> int:
    arguments = parse_arguments()
    folder = Path(tempfile.mkdtemp(prefix="xt-routes-"))
    keep = False
    try:
        keep = not check(folder, arguments)
    except ValueError as error:
        print(f"routes.py: {error}", file=sys.stderr)
        return 2
    finally:
        shutil.rmtree(folder / "outputs" if keep else folder)
    if keep:
        path = shlex.quote(str(arguments.bin.resolve()))
        print(f"To run those commands: cd {shlex.quote(str(folder))}; PATH={path}:$PATH")
    return int(keep)


if __name__ == "__main__":
    sys.exit(main())
