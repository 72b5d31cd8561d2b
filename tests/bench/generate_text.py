#!/usr/bin/env python3
"""Writes a synthetic `perf script` text or `sample` report of about that size.

Both walk one program of 4,000 functions in 8 images, with stacks of about 30 frames.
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
    parser.add_argument("kind", choices=("perf", "sample"))
    parser.add_argument("megabytes", type=int)
    arguments = parser.parse_args()
    size = arguments.megabytes * 1_000_000
    if arguments.kind == "perf":
        write(perf_script(random.Random(1)), size)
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
