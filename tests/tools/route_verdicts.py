"""Judges the two commands of a case, and prints failures grouped by their likely cause."""

from __future__ import annotations

import difflib
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice

from route_commands import Case, Pair
from route_shell import Result, Shell

# Routes that tend to fail together, as all go through a stream.
PIPELINES = ("export", "export-first", "samples", "first", "every-stage", "operands", "make")


@dataclass(frozen=True)
class Trial:
    case: Case
    route: str
    pair: Pair


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    reference: Result
    other: Result
    # What is wrong, or "".
    fault: str

    @property
    def answered(self) -> bool:
        return not self.fault and self.other.status in (0, 1) and bool(self.other.output)


def compared_text(shell: Shell, trial: Trial, result: Result) -> str:
    output = trial.case.mode.without_input_name(shell.read(result.output))
    if trial.route == "ndjson:export":
        # A number in JSON is a value, so zeros at the end of its decimals do not survive.
        output = re.sub(rb"(\.\d*?)0+\b", lambda found: found[1].rstrip(b"."), output)
    return output.decode(errors="backslashreplace")


def last_line(text: str) -> str:
    lines = [line for line in text.splitlines() if not line.startswith("make")]
    return lines[-1] if lines else ""


def judge(shell: Shell, trial: Trial) -> Outcome:
    reference, other = shell.run(trial.pair.reference), shell.run(trial.pair.other)
    fault = ""
    if reference.crashed or other.crashed:
        fault = "a program crashed or hung"
    elif other.status == 2:
        if reference.status != 2 and not trial.pair.may_refuse:
            fault = "the route refuses, though it loses nothing"
    elif reference.status == 2:
        fault = "the route answers what the reference refuses"
    elif reference.status != other.status:
        fault = "the statuses differ"
    elif reference.output != other.output:
        if compared_text(shell, trial, reference) != compared_text(shell, trial, other):
            fault = "the outputs differ"
    return Outcome(trial, reference, other, fault)


def difference(shell: Shell, outcome: Outcome) -> list[str]:
    """The first lines that only one side has."""
    sides = (outcome.reference, outcome.other)
    old, new = (compared_text(shell, outcome.trial, side).splitlines() for side in sides)
    start = next((i for i, (a, b) in enumerate(zip(old, new)) if a != b), min(len(old), len(new)))
    lines = list(islice(difflib.unified_diff(old[start:][:50], new[start:][:50], n=0), 2, None))
    return [line for sign in "-+" for line in [x for x in lines if x.startswith(sign)][:3]]


def cause(outcome: Outcome) -> tuple[str, str]:
    """A refusal goes by its message, less names and numbers; anything else by program and route."""
    for result in (outcome.reference, outcome.other):
        if result.status == 2:
            message = re.sub(r"^xt-\S+ (standard input: |\S+: )?", "", last_line(result.errors))
            return outcome.fault, re.sub(r'"[^"]*"|\S*[\d.]\S*', "", message)[:40]
    family = outcome.trial.route.partition(":")[0]
    kind = "pipeline" if family in PIPELINES else family
    return outcome.fault, f"{outcome.trial.case.program.name} {kind}"


def listed(values: set[str]) -> str:
    names = sorted(values)
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")


def print_failures(shell: Shell, failures: list[Outcome], limit: int) -> None:
    groups: dict[tuple[str, str], list[Outcome]] = defaultdict(list)
    for outcome in failures:
        groups[cause(outcome)].append(outcome)
    for group in sorted(groups.values(), key=len, reverse=True)[:limit]:
        cases = [outcome.trial.case for outcome in group]
        simplest = min(group, key=lambda outcome: len(str(outcome.trial.pair.other)))
        print(f"\n== {simplest.fault} ({len(group)} of the cases)")
        print("   programs:", listed({case.program.name for case in cases}))
        print("   inputs:  ", listed({case.source.name for case in cases}))
        print("   routes:  ", listed({outcome.trial.route for outcome in group}))
        print("   options: ", listed({case.question.shape or "none" for case in cases}))
        pair = simplest.trial.pair
        for command, result in ((pair.reference, simplest.reference), (pair.other, simplest.other)):
            said = f": {last_line(result.errors)[:200]}" if result.status not in (0, 1) else ""
            print(f"{command}\n   # status {result.status}{said}")
        if 2 not in (simplest.reference.status, simplest.other.status):
            for line in difference(shell, simplest):
                print(f"   {line[:200]}")
    if len(groups) > limit:
        print(f"\n{len(groups) - limit} more groups; --show {len(groups)} prints all")
