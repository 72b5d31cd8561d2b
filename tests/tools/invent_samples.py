#!/usr/bin/env python3
"""invent_samples.py UUID: from the demo's disassembly, the description of a made-up recording."""

from __future__ import annotations

import json
import random
import re
import sys
from typing import Any

LINKED, LOADED = 0x100000000, 0x104A00000
DYLD, PLATFORM = 0x180004000, 0x180420000
SAMPLES = {"blur": 1420, "memcpy": 170, "count_shades": 410}

Listing = list[tuple[int, str]]


def read_functions() -> dict[str, Listing]:
    functions: dict[str, Listing] = {}
    listing: Listing = []
    for line in sys.stdin:
        if heading := re.match(r"[0-9a-f]+ <_(\w+)>:", line):
            listing = functions[heading[1]] = []
        elif line.startswith("Disassembly"):
            listing = []
        elif instruction := re.match(r" *([0-9a-f]+):\s+(.*)", line):
            listing.append((int(instruction[1], 16) - LINKED + LOADED, instruction[2]))
    return functions


def heat(listing: Listing) -> list[int]:
    """The shortest loop is hot."""
    jumps = [(at, re.search(r"^b\.ne\s+0x(\w+) <", text)) for at, text in listing]
    loops = [(int(jump[1], 16) - LINKED + LOADED, at) for at, jump in jumps if jump]
    start, end = min((loop for loop in loops if loop[0] < loop[1]), key=lambda at: at[1] - at[0])
    return [30 if start <= at <= end else 1 for at, _ in listing]


def system_image(path: str, digit: str, load: int, symbol: str) -> dict[str, Any]:
    symbols = [{"name": symbol, "offset": 0x1000, "size": 0x400}]
    return {"path": path, "uuid": digit * 32, "load": load, "size": 0x8000, "symbols": symbols}


def main() -> None:
    functions = read_functions()
    draw = random.Random(1)

    def returns(name: str) -> list[int]:
        return [at + 4 for at, text in functions[name] if text.startswith("bl\t")]

    samples = []
    for name, call in zip(SAMPLES, returns("render_frame")):
        if name in functions:
            addresses = [at for at, _ in functions[name]]
            leaves = draw.choices(addresses, heat(functions[name]), k=SAMPLES[name])
        else:
            leaves = [PLATFORM + 0x1080] * SAMPLES[name]
        for leaf in sorted(set(leaves)):
            stack = [hex(at) for at in (leaf, call, returns("main")[0], DYLD + 0x1200)]
            samples.append({"stack": stack, "repeat": leaves.count(leaf), "core": draw.randint(3, 7)})

    images = [
        {"path": "/synthetic/demo", "uuid": sys.argv[1], "load": LOADED, "size": 0x4000},
        system_image("/usr/lib/dyld", "D", DYLD, "start"),
        system_image("/usr/lib/system/libsystem_platform.dylib", "E", PLATFORM, "_platform_memmove"),
    ]
    run = {
        "clusters": "EEEEPPPP",
        "processes": [{"pid": 501, "name": "demo", "path": "/synthetic/demo", "images": images}],
        "threads": [{"tid": 7001, "pid": 501, "name": "Main Thread"}],
        "samples": samples,
    }
    print(json.dumps({"runs": [run]}).replace('{"stack"', '\n{"stack"'))


if __name__ == "__main__":
    main()
