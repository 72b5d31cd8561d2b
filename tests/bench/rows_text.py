"""Folding `perf script` text and `sample` reports, beside inferno and FlameGraph's scripts."""

from __future__ import annotations

import argparse
import functools
import shlex
import shutil
import sys
from collections import Counter
from pathlib import Path

from harness import Skipped, Table, cached, expect, lines_of, measured, need, output_of, records

GENERATOR = Path(__file__).resolve().parent / "generate_text.py"
SAMPLE_NS = 1_000_000
SCRIPTS = {"perf": "stackcollapse-perf.pl", "sample": "stackcollapse-sample.awk"}
COUNTERS = {"perf": "grep -c cpu-clock:", "sample": "awk '/Thread_/ { n += $1 } END { print n }'"}


def text(kind: str, megabytes: int) -> str:
    command = shlex.join([sys.executable, "-B", str(GENERATOR), kind, str(megabytes)])
    return cached(f"{kind}-{megabytes}.txt", f"{command} >$OUT", [GENERATOR])


def check_weight(weight: int, kind: str, file: str) -> None:
    samples = int(output_of(f"{COUNTERS[kind]} {file}"))
    expect(weight == samples * SAMPLE_NS, f"the samples of {file} are not counted once each")


def weights(command: str, roots: int) -> Counter[int]:
    """By the hash of the stack, less that many frames at its root."""
    found: Counter[int] = Counter()
    for line in lines_of(command):
        stack, weight = line.rsplit(b" ", 1)
        found[hash(stack.split(b";", roots)[-1])] += int(weight)
    return found


def against_inferno(kind: str, megabytes: int) -> tuple[str, str]:
    inferno = need(f"inferno-collapse-{kind}")
    file = text(kind, megabytes)
    # inferno keeps the threads of a report apart, so ours is asked to.
    ours = f"xt-fold {file}" if kind == "perf" else f"xt-fold --threads {file}"
    peer = f"{inferno} {file}" if kind == "perf" else f"{inferno} --no-modules {file}"
    found = weights(ours, 0 if kind == "perf" else 1)
    check_weight(sum(found.values()), kind, file)
    truth = weights(peer, 1)
    # Where a stack comes twice in a report, inferno keeps only the last count.
    agree = found == truth if kind == "perf" else found.keys() == truth.keys()
    expect(agree, f"`{ours}` differs from {inferno}")
    return ours, peer


def against_script(kind: str, megabytes: int) -> tuple[str, str]:
    if shutil.which(f"inferno-collapse-{kind}"):
        raise Skipped("inferno is the measure where it is installed")
    script = need(SCRIPTS[kind])
    file = text(kind, megabytes)
    check_weight(sum(weights(f"xt-fold {file}", 0).values()), kind, file)
    return f"xt-fold {file}", f"{script} {file}"


def from_pipe(kind: str, megabytes: int) -> None:
    file = text(kind, megabytes)
    ranking = records(f"cat {file} | {measured('xt-top 0')}")
    check_weight(sum(int(row["self"]) for row in ranking), kind, file)


def rows(table: Table, sizes: argparse.Namespace) -> None:
    peers = (("inferno", 2, against_inferno), ("script", 40, against_script))
    for kind, megabytes in (("perf", sizes.megabytes), ("sample", max(1, sizes.megabytes // 4))):
        for peer, must, prepare in peers:
            row = functools.partial(prepare, kind, megabytes)
            table.speed(f"text {kind} {peer}", must, 2 * must, row)
        table.memory(f"memory text {kind}", 64, 32, functools.partial(from_pipe, kind, megabytes))
