"""Each program on each kind of input, shape and output format, one varied at a time.

A cell runs at three sizes. Its ratio is its CPU time over that of a yardstick, for each byte read
or, if those are more, written. Growth is the CPU time at the largest size over that at a tenth.
"""

from __future__ import annotations

import argparse
import functools
import os
from collections.abc import Iterator
from typing import NamedTuple

from harness import MIB, Broken, Cost, Skipped, Table, expect, last_cost, measured, need, output_of
from matrix_inputs import DATA, INPUTS, made

LINEAR_LIMIT = 20  # times as long, for ten times the bytes
NOISE_SECONDS = 0.2
FLAT_BYTES = 32 * MIB  # what the bounded caches may still take up after the large size
WORST = 10
STREAMING = ("export", "samples", "symbolize")
LAYOUT = "{:<48} {:>6} {:>6} {:>6} {:>6} {:>6} {:>7} {:>7} {:>7} {:>6} {:<10} {}"
HEADINGS = ("matrix: seconds of CPU at each size", "small", "large", "x10", "wall", "growth",
            "MiB", "MiB x10", "MB out", "ratio", "to", "verdict")

FORMS = "app.xml app.xml.gz app.trace app.tsv app.ndjson"
SHAPES = "hot.xml distinct.xml names.xml threads.xml raw.xml"
TEXTS = "app.folded perf.txt sample.txt copy.txt"
PROFILERS = f"{TEXTS} v8.cpuprofile"
FORMATS = ("--format table", "--format json", "--format markdown")
DEMO = f"--binary {DATA}/demo"


class Command(NamedTuple):
    """It runs on each of `inputs`, and on the first of them with each of `variants`."""

    words: str
    inputs: str
    variants: tuple[str, ...] = ()
    holds: str = ""  # what its answer needs in memory, beyond the bytes that it writes


COMMANDS = (
    Command("export", "signposts.xml app.xml app.xml.gz app.trace allocs.xml", ("--json",)),
    Command("export --toc", "app.xml app.trace"),
    Command("samples", f"{FORMS} hot.xml hot.trace threads.xml raw.xml {TEXTS}",
            ("--json", "--focus Tile", "--hide Tile")),
    Command("samples --json", "hot.xml names.tsv escapes.tsv"),
    Command("samples --merge", "hot.xml app.tsv"),
    Command("symbolize", f"{FORMS} raw.tsv"),
    Command(f"symbolize {DEMO}", "demo.tsv", ("--json",)),
    Command("top", f"{FORMS} {SHAPES} xcode26.xml xcode27.xml indented.xml hot.trace hot.tsv "
            f"hot.ndjson escapes.ndjson names.tsv threads.tsv raw.tsv {PROFILERS}",
            ("--by line", "--by category", "--by image")),
    Command("top 0", "app.xml", FORMATS),
    Command("top 0 --by thread", "threads.xml"),
    Command("top --tree", "app.xml", ("--invert --min-pct 0.01",), "stacks"),
    Command("fold", f"{FORMS} {SHAPES} {PROFILERS}", ("--threads --images", "--format pprof"),
            "stacks"),
    Command("flame", f"{FORMS} {SHAPES} app.folded", ("--invert", "--diff {}"), "stacks"),
    Command("timeline", FORMS, (*FORMATS, "--format svg", "--by function")),
    Command("timeline --by thread", "threads.xml"),
    Command(f"annotate {DEMO}", "demo.tsv", FORMATS),
    Command("power", "power.xml power.tsv power.ndjson spaced.ndjson"),
    Command("power --series", "power.xml", FORMATS, "values to sort"),
    Command("allocs", "allocs.xml allocs.tsv", ("--by caller 0 --json",)),
    Command("summary", f"signposts.xml signposts.tsv signposts.ndjson gpu.xml allocs.xml {FORMS} "
            "hot.xml threads.xml", ("--by name --value duration",)),
    Command("compare {}", f"{FORMS} names.xml raw.xml", FORMATS),
    Command("check 'duration < 1s'", "signposts.xml signposts.tsv signposts.ndjson"),
    Command("report", f"{FORMS} {SHAPES} signposts.xml perf.txt", holds="stacks"),
)
# These are read whole, as they give their samples by the number of a node or name images last.
HELD_INPUTS = {"v8.cpuprofile": "nodes", "sample.txt": "stacks"}


class Cell(NamedTuple):
    words: str
    input: str
    holds: str

    @property
    def name(self) -> str:
        words = self.words.replace(f" {DEMO}", " --binary").replace(" {}", "")
        return f"{words} {self.input}"

    def command(self, path: str) -> str:
        return f"xt-{self.words} {{}}".format(*[path] * 2)


class Run(NamedTuple):
    cost: Cost
    read: int
    written: int

    @property
    def moved(self) -> int:
        return max(self.read, self.written)


def cells() -> Iterator[Cell]:
    for words, inputs, variants, holds in COMMANDS:
        names = inputs.split()
        yield from (Cell(words, name, holds or HELD_INPUTS.get(name, "")) for name in names)
        yield from (Cell(f"{words} {variant}", names[0], holds) for variant in variants)


def unpacked(name: str, megabytes: float) -> str:
    return made(INPUTS[name].twin if INPUTS[name].packed else name, megabytes)


def run_once(command: str, read: int) -> Run:
    written = int(output_of(f"{measured(command)} 2>/dev/null | wc -c"))
    return Run(last_cost(), read, written)


def run(command: str, read: int) -> Run:
    """The better of two, since the first may have to fetch its input from the disk."""
    return min((run_once(command, read) for _ in range(2)), key=lambda each: each.cost.cpu_seconds)


def run_cell(cell: Cell, megabytes: float) -> Run:
    read = os.path.getsize(unpacked(cell.input, megabytes)) * (1 + cell.words.count("{}"))
    result = run(cell.command(made(cell.input, megabytes)), read)
    expect(result.written > 0, "it wrote nothing")
    return result


@functools.lru_cache(maxsize=None)
def yardstick_seconds_per_byte(command: str, path: str) -> float:
    need(command.split()[0])
    result = run(command.format(path), os.path.getsize(path))
    return result.cost.cpu_seconds / result.read


@functools.lru_cache(maxsize=None)
def check_twin(name: str, megabytes: float) -> None:
    twin = INPUTS[name].twin
    if twin:
        ours, theirs = (output_of(f"xt-fold {made(each, megabytes)}") for each in (name, twin))
        expect(ours == theirs, f"it folds to other stacks than {twin}")


def growth(large: Run, largest: Run) -> float:
    """For exactly ten times the bytes."""
    return 10 * largest.cost.cpu_seconds / large.cost.cpu_seconds * large.moved / largest.moved


def is_linear(large: Run, largest: Run) -> bool:
    return largest.cost.cpu_seconds < NOISE_SECONDS or growth(large, largest) <= LINEAR_LIMIT


def judge(cell: Cell, large: Run, largest: Run) -> str:
    grown = largest.cost.peak_bytes - large.cost.peak_bytes
    # Only a program that sums or sorts has reason to hold what it writes.
    streams = cell.words.startswith(STREAMING) and "--merge" not in cell.words
    if not is_linear(large, largest):
        return "MISSED: time is worse than linear"
    if grown <= FLAT_BYTES:
        return "flat"
    if cell.holds and grown <= 3 * (largest.read - large.read):
        return f"holds the {cell.holds}"
    if not streams and grown <= FLAT_BYTES + largest.written - large.written:
        return "holds its output"
    return "MISSED: memory grows"


def measure(cell: Cell, sizes: tuple[float, ...]) -> tuple[float, list[str], str]:
    """The ratio, the figures to show, and the verdict."""
    check_twin(cell.input, sizes[0])
    small, large, largest = (run_cell(cell, size) for size in sizes)
    yardstick = INPUTS[cell.input].yardstick
    per_byte = yardstick_seconds_per_byte(yardstick, unpacked(cell.input, sizes[2]))
    ratio = largest.cost.cpu_seconds / largest.moved / per_byte
    shown = [f"{each.cost.cpu_seconds:.3f}" for each in (small, large, largest)]
    shown += [f"{largest.cost.seconds:.3f}", f"{growth(large, largest):.1f}"]
    shown += [f"{each.cost.peak_bytes / MIB:.0f}" for each in (large, largest)]
    shown += [f"{largest.written / 1e6:.1f}", f"{ratio:.2f}", yardstick.split()[0]]
    return ratio, shown, judge(cell, large, largest)


def rows(table: Table, options: argparse.Namespace) -> None:
    small, large = options.matrix_megabytes
    chosen = [cell for cell in cells() if table.wants(cell.name, only_with="matrix")]
    if not chosen:
        return
    print(f"\nsizes: {small:g}, {large:g} and {10 * large:g} MB\n{LAYOUT.format(*HEADINGS)}")
    ranking = []
    for cell in chosen:
        ratio, shown = 0.0, [""] * (len(HEADINGS) - 2)
        try:
            ratio, shown, verdict = measure(cell, (small, large, 10 * large))
        except Skipped as reason:
            verdict = f"skipped: {reason}"
        except Broken as reason:
            verdict = f"BROKEN: {reason}"
        table.verdicts.append(verdict.split(":")[0])
        ranking.append((ratio, LAYOUT.format(cell.name, *shown, verdict)))
        print(ranking[-1][1], flush=True)
    print("\nthe worst ratios:", *(line for _, line in sorted(ranking)[::-1][:WORST]), sep="\n")
