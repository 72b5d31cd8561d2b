#!/usr/bin/env python3
"""Writes a synthetic `perf script` text, `sample` report or Deep Copy text of about that size,
or else an export of Power Profiler.

The profiles walk one program of 4,000 functions in 8 images, with stacks of about 30 frames.
"""

from __future__ import annotations

import argparse
import random
import sys
from collections.abc import Iterator
from typing import NamedTuple

FUNCTIONS = 4000
IMAGES = 8
IMAGE_SIZE = 1 << 24
CALLS = 4  # call sites in each function
DISTINCT_STACKS = 50_000
WORDS = ("parse", "Layout", "node", "render", "Buffer", "resolve", "table", "visit", "Scheduler")


class Site(NamedTuple):
    name: str
    image: int
    offset: int  # in the function
    address: int  # in the image
    callee: int


def program(chance: random.Random) -> list[list[Site]]:
    functions = []
    for number in range(FUNCTIONS):
        name = "::".join(chance.choices(WORDS, k=chance.randint(1, 5))) + f"_{number}"
        offsets = sorted(chance.sample(range(4, 1024, 4), CALLS))
        functions.append([
            Site(name, number % IMAGES, at, number * 1024 + at, chance.randrange(FUNCTIONS))
            for at in offsets
        ])
    return functions


def perf_script(chance: random.Random) -> Iterator[str]:
    functions = program(chance)

    def stack() -> str:
        lines, function = ["\n"], 0
        for _ in range(chance.randint(15, 45)):
            site = chance.choices(functions[function], (85, 9, 4, 2))[0]
            place = f"{site.name}+{site.offset:#x} (/usr/lib/libpart{site.image}.so)"
            lines.append(f"\t{site.address:16x} {place}\n")
            function = site.callee
        return "".join(reversed(lines))

    stacks: dict[int, str] = {}
    for tick in range(sys.maxsize):
        number = int(DISTINCT_STACKS * chance.random() ** 3)
        if number not in stacks:
            stacks[number] = stack()
        start = f"app {700 + tick % 8:5} [{tick % 4:03}] {100 + tick / 1000:12.6f}:"
        yield f"{start} {1_000_000:10} cpu-clock: \n{stacks[number]}"


def deep_copy(chance: random.Random) -> Iterator[str]:
    functions = program(chance)
    yield "Weight\tSelf Weight\t\tSymbol Name\n"
    for thread in range(sys.maxsize):
        lines = [f"300.00 ms  1.0%\t0 s\t \tworker  {700 + thread:#x}\n"]
        waiting = [(1, 300, functions[0][0])]
        while waiting:
            depth, count, site = waiting.pop()
            own = count if depth > 20 and chance.random() < 0.1 else 0
            lines.append(f"{count}.00 ms  0.1%\t{own}.00 ms\t \t{' ' * depth}{site.name}\n")
            side = chance.randint(0, count // 2) if chance.random() < 0.4 else 0
            for part, callee in zip((side, count - side), chance.sample(functions[site.callee], 2)):
                if part and not own:
                    waiting.append((depth + 1, part, callee))
        yield "".join(lines)


def power_export(chance: random.Random) -> Iterator[str]:
    """Without its end. Each of 50 processes has a row a second."""
    processes = 50
    columns = {"start": "start-time", "duration": "duration", "process": "process",
               "cpu-impact": "fixed-decimal", "cpu-instructions": "uint64", "row-kind": "uint32"}
    yield "<trace-query-result><node><schema name='ProcessSubsystemPowerImpact'>" + "".join(
        f"<col><mnemonic>{name}</mnemonic><engineering-type>{kind}</engineering-type></col>"
        for name, kind in columns.items()
    ) + "</schema>"
    for row in range(sys.maxsize):
        pid, first = 1 + row % processes, processes + 1 + 5 * row
        values = (row // processes * 10**9, 10**9, chance.randrange(999) / 8,
                  chance.randrange(10**9), 0)
        kinds = (kind for kind in columns.values() if kind != "process")
        cells = [f'<{kind} id="{first + i}" fmt="{value}">{value}</{kind}>'
                 for i, (kind, value) in enumerate(zip(kinds, values))]
        new = f'<process id="{pid}" fmt="app{pid} ({pid})"><pid>{pid}</pid></process>'
        cells.insert(2, new if row < processes else f'<process ref="{pid}"/>')
        yield f"<row>{''.join(cells)}</row>\n"


def sample_threads(chance: random.Random) -> Iterator[str]:
    functions = program(chance)
    for thread in range(sys.maxsize):
        lines = [f"    2000 Thread_{700 + thread}: worker\n"]
        waiting = [("    + ", 2000, functions[0][0], False)]
        while waiting:
            drawing, count, site, more = waiting.pop()
            address = (256 + site.image) * IMAGE_SIZE + site.address
            place = f"(in libpart{site.image}.dylib) + {site.offset}  [{address:#x}]"
            lines.append(f"{drawing}{count} {site.name}  {place}\n")
            if len(drawing) > 40 and chance.random() < 0.08 + 0.15 / count:
                continue
            side = chance.randint(0, count // 2) if chance.random() < 0.4 else 0
            drawing += "+!:|"[len(drawing) // 2 % 4] + " " if more else "  "
            first, second = chance.sample(functions[site.callee], 2)
            if side:
                waiting.append((drawing, side, second, False))
            waiting.append((drawing, count - side, first, side > 0))
        yield "".join(lines)


def write(parts: Iterator[str], size: int) -> None:
    for part in parts:
        size -= sys.stdout.write(part)
        if size <= 0:
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=("perf", "sample", "copy", "power"))
    parser.add_argument("megabytes", type=float)
    arguments = parser.parse_args()
    size = int(arguments.megabytes * 1_000_000)
    writers = {"perf": perf_script, "copy": deep_copy, "power": power_export}
    if arguments.kind in writers:
        write(writers[arguments.kind](random.Random(1)), size)
        if arguments.kind == "power":
            print("</node></trace-query-result>")
        return
    print("Analysis of sampling app (pid 700) every 1 millisecond\n\nCall graph:")
    write(sample_threads(random.Random(1)), size)
    print("\nTotal number in stack (recursive counted multiple, when >=5):\n\nBinary Images:")
    for image in range(IMAGES):
        start, name = (256 + image) * IMAGE_SIZE, f"libpart{image}.dylib"
        end = start + IMAGE_SIZE - 1
        print(f"{start:#18x} - {end:#18x} +{name} (0) <{image + 1:032X}> /{name}")


if __name__ == "__main__":
    main()
