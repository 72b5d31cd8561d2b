"""A V8 profile beside jansson's parsing alone. As a program, it writes one of so many megabytes."""

from __future__ import annotations

import argparse
import json
import random
import shlex
import sys
from pathlib import Path

from harness import Table, cached, expect, measured, records

NODES_PER_MB = 2900
SAMPLES_PER_MB = 47_000


def write_profile(megabytes: float) -> None:
    pick = random.Random(1).randrange
    count, samples = int(megabytes * NODES_PER_MB), int(megabytes * SAMPLES_PER_MB)
    children: list[list[int]] = [[] for _ in range(count)]
    for node in range(1, count):
        children[pick(node // 2, node)].append(node + 1)
    nodes = []
    for node in range(count):
        function = pick(20_000)
        frame = {"functionName": f"function{function}", "scriptId": str(function % 500),
                 "url": f"file:///app/src/module{function % 500}.js",
                 "lineNumber": function // 10, "columnNumber": 4}
        nodes.append({"id": node + 1, "callFrame": frame, "hitCount": 0, "children": children[node]})
    profile = {"nodes": nodes, "samples": [pick(count) + 1 for _ in range(samples)],
               "timeDeltas": [pick(100, 160) for _ in range(samples)]}
    sys.stdout.write(json.dumps(profile, separators=(",", ":")))


def rows(table: Table, sizes: argparse.Namespace) -> None:
    megabytes = max(sizes.megabytes // 4, 1)

    def prepare() -> tuple[str, str]:
        writer = shlex.join([sys.executable, "-B", __file__, str(megabytes)])
        name = cached(f"{megabytes}.cpuprofile", f"{writer} >$OUT", [Path(__file__)])
        found = sum(int(row["samples"]) for row in records(measured(f"xt-top 0 {name}")))
        expect(found == megabytes * SAMPLES_PER_MB, f"xt-top miscounts the samples of {name}")
        return f"xt-top {name}", f"parse_json {name}"

    table.speed("top v8", 0.77, 1, prepare)
    table.memory("memory v8", 300, 240, prepare)


if __name__ == "__main__":
    write_profile(float(sys.argv[1]))
