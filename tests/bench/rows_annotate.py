"""xt-annotate beside xt-top on many samples, and beside llvm-objdump on a large binary."""

from __future__ import annotations

import argparse
import functools
import json
import shlex
import sys
from pathlib import Path

from harness import Table, cached, expect, need, output_of, records

HERE = Path(__file__).resolve().parent
DATA = HERE.parent / "data"
BINARY = shlex.quote(str(DATA / "demo"))
WRITERS = {"xml": "write_export.py 16 {} >$OUT", "trace": "write_bundle.py {} $OUT"}


def demo_recording(kind: str, count: int) -> str:
    """The demo's samples, repeated until there are about that many."""
    description = json.loads((DATA / "demo.json").read_text())
    run = description["runs"][0]
    run["samples"] *= max(1, count // sum(sample.get("repeat", 1) for sample in run["samples"]))
    Path("demo.json").write_text(json.dumps(description))
    tools = f"{shlex.quote(sys.executable)} -B {shlex.quote(str(HERE.parent / 'tools'))}"
    command = f"{tools}/{WRITERS[kind].format('demo.json')}"
    return cached(f"demo-{count}.{kind}", command, [DATA / "demo.json"])


def many_samples(kind: str, count: int) -> tuple[str, str]:
    recording = demo_recording(kind, count)
    ours = f"xt-annotate --binary {BINARY} --format table {recording}"
    hottest = records(f"xt-symbolize --binary {BINARY} --no-inlines {recording} | xt-top 1")[0]
    weight = sum(int(row["weight"]) for row in records(ours.replace("table", "tsv")))
    expect(weight == int(hottest["self"]), f"`{ours}` does not count each sample once")
    return ours, f"xt-top {recording} 2>/dev/null"


def large_binary(function: str, count: int) -> tuple[str, str]:
    objdump = need("llvm-objdump-19", "llvm-objdump")
    output_of(f"{shlex.quote(str(HERE / 'large_dsym.sh'))} large")
    uuid = Path("large/uuid").read_text().strip().replace("-", "")
    offsets = Path("large/offsets").read_text().split()[:count]
    samples = [f"samples\t1\tlarge+{at}\tlarge@{uuid}+{at[2:]}\n" for at in offsets]
    Path("large-annotate.tsv").write_text("event\tweight\tstack\taddrs\n" + "".join(samples))

    ours = f"xt-annotate --binary large/large --function {function} large-annotate.tsv"
    found = [(row["address"], row["instruction"].split()[0]) for row in records(ours)]
    limits = f"--start-address={found[0][0]} --stop-address={int(found[-1][0], 16) + 4}"
    listed = output_of(f"{objdump} -d -C --no-show-raw-insn {limits} large/large")
    lines = [line.split() for line in listed.splitlines()[4:] if line.strip()]
    truth = [(f"0x{line[0][:-1]}", line[1]) for line in lines if line[0].endswith(":")]
    expect(f"<{function}(" in listed and found == truth, f"`{ours}` differs from {objdump}")
    return ours, f"{objdump} -d -l large/large"


def rows(table: Table, sizes: argparse.Namespace) -> None:
    for kind in WRITERS:
        prepare = functools.partial(many_samples, kind, sizes.samples)
        table.speed(f"annotate {kind}", 0.77, 1, prepare)
    prepare = functools.partial(large_binary, "unit_100::work50", sizes.addresses)
    table.speed("annotate large", 10, 30, prepare)
