"""Runs, checks and times shell commands for the rows in `run`, and prints the table.

Commands run under bash with pipefail, in the folder that caches the inputs, with the build's
programs on PATH.
"""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

MIB = 1 << 20
SHELL = ["bash", "-o", "pipefail", "-c"]
LAYOUT = "{:<38} {:>9} {:>9}  {:<24} {:>9} {:>7} {:>7}  {}"


class Broken(Exception):
    """A command failed or gave a wrong answer, so its time means nothing."""


class Skipped(Exception):
    """Something that the row needs is not installed."""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def expect(condition: bool, complaint: str) -> None:
    if not condition:
        raise Broken(complaint)


def need(*names: str) -> str:
    """The first of these names for one program that is on PATH."""
    for name in names:
        if shutil.which(name):
            return name
    raise Skipped(f"{names[-1]} is not on PATH")


def lines_of(command: str) -> Iterator[bytes]:
    with subprocess.Popen([*SHELL, command], stdout=subprocess.PIPE, bufsize=MIB) as child:
        assert child.stdout
        yield from child.stdout
    expect(child.returncode == 0, f"`{command}` ended with status {child.returncode}")


def output_of(command: str) -> str:
    return b"".join(lines_of(command)).decode()


def records(command: str) -> list[dict[str, str]]:
    header, *rows = (line.split("\t") for line in output_of(command).splitlines() or [""])
    return [dict(zip(header, row)) for row in rows]


def cached(name: str, command: str, sources: Iterable[Path]) -> str:
    """Unless `name` is newer than its sources, makes it with a command that writes to $OUT."""
    if os.path.exists(name) and all(os.path.getmtime(name) > s.stat().st_mtime for s in sources):
        return name
    print(f"making {name}", file=sys.stderr)
    # An interrupted run must not leave half of an input under its final name.
    output_of(f"rm -rf unfinished {name}; mkdir unfinished; OUT=unfinished/{name}; {command}")
    os.rename(f"unfinished/{name}", name)
    return name


def measured(command: str) -> str:
    """Marks the one command of a pipeline whose cost `last_cost` gives."""
    return f"measure cost {command}"


def last_cost() -> Cost:
    wall_ns, cpu_ns, peak_bytes = map(int, Path("cost").read_text().split())
    return Cost(wall_ns / 1e9, cpu_ns / 1e9, peak_bytes)


def seconds_for(command: str) -> float:
    output_of(measured(shlex.join([*SHELL, command])) + " >/dev/null")
    return last_cost().seconds


class Table:
    """The rows whose names hold all the words of one of `wanted`; with none, every row."""

    def __init__(self, wanted: list[str], rounds: int) -> None:
        self.wanted = wanted or [""]
        self.rounds = rounds
        self.verdicts: list[str] = []

    def speed(
        self, name: str, must: float, aim: float, prepare: Callable[[], tuple[str, str]]
    ) -> None:
        """`prepare` makes the input, checks the answers, and returns our command and the peer's."""

        def cells() -> tuple[list[str], bool, bool]:
            ours, peer = prepare()
            rounds = [(seconds_for(ours), seconds_for(peer)) for _ in range(self.rounds)]
            our_time, peer_time = (min(times) for times in zip(*rounds))
            ratio = peer_time / our_time
            shown = [f"{our_time:.3f} s", f"{peer_time:.3f} s", peer.split()[0], f"{ratio:.2f}x"]
            return shown, ratio >= must, ratio >= aim

        self._row(name, f"{must:g}x", f"{aim:g}x", cells)

    def memory(self, name: str, must: int, aim: int, run: Callable[[], object]) -> None:
        """`run` runs a `measured` command and checks its answer. The limits are in MiB."""

        def cells() -> tuple[list[str], bool, bool]:
            run()
            cost = last_cost()
            peak = cost.peak_bytes / MIB
            return [f"{cost.seconds:.3f} s", "", "", f"{peak:.1f} MiB"], peak <= must, peak <= aim

        self._row(name, f"{must} MiB", f"{aim} MiB", cells)

    def wants(self, name: str, only_with: str = "") -> bool:
        """`only_with` is a word that must be among those asked for, if any are."""
        for words in self.wanted:
            asked = {"", *words.split(",")}
            if not words or (only_with in asked and asked <= {"", only_with, *name.split()}):
                return True
        return False

    def _row(
        self, name: str, must: str, aim: str, cells: Callable[[], tuple[list[str], bool, bool]]
    ) -> None:
        if not self.wants(name):
            return
        if not self.verdicts:
            print(LAYOUT.format("row", "ours", "peer", "", "result", "must", "aim", "verdict"))
        shown = [""] * 4
        try:
            shown, meets_must, meets_aim = cells()
            verdict = "meets aim" if meets_aim else "meets must" if meets_must else "MISSED"
        except Skipped as reason:
            verdict = f"skipped: {reason}"
        except Broken as reason:
            verdict = f"BROKEN: {reason}"
        self.verdicts.append(verdict)
        print(LAYOUT.format(name, *shown, must, aim, verdict), flush=True)

    def status(self) -> int:
        if any(verdict.startswith("BROKEN") for verdict in self.verdicts):
            return 2
        return 1 if "MISSED" in self.verdicts else 0
