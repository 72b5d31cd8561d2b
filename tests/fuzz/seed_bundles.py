#!/usr/bin/env python3
"""seed_bundles.py BASE SEEDS: small, uncompressed bundles for bundle.c, and a seed per member."""

from __future__ import annotations

import sys
import zlib
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tools"))
from write_bundle import read_run, write_bundle

APP = "A0000000-0000-4000-8000-000000000001"
INNER = {"name": "inner", "offset": 0x2010, "size": 8, "file": "a.h", "line": 5}
IMAGES = [
    {"name": "app", "uuid": APP, "load": 0x100000000, "size": 0x8000,
     "symbols": [{"name": "_ZN2ns1fEv", "offset": 0x1000, "size": 256},
                 {"name": "work", "offset": 0x2000, "size": 256, "inlines": [INNER]}],
     "lines": [{"offset": 0x2010, "size": 8, "file": "b.h", "line": 3}]},
    {"name": "libc", "uuid": "B" + APP[1:], "load": 0x190000000, "size": 0x8000, "shared": True},
]
STACK = [0x100002010, 0x100001010, 0x190000040]
RUN: dict[str, Any] = {
    "clusters": "EP",
    "processes": [{"pid": 7, "name": "app", "path": "/bin/app", "images": IMAGES}],
    "threads": [{"tid": 70, "pid": 7, "name": "Main Thread"}],
    "samples": [{"stack": STACK, "repeat": 2}, {"stack": STACK[1:], "link": 0x100002084}],
}
TABLES = [
    {"schema": "t",
     "columns": "time:StartTime duration:Duration x:PrototypeFixedDecimalValue thread:Thread "
     "bt:CoreProfileCallstack text:NarrativeEntry at:ReturnLocation log:TextBacktrace",
     "rows": [[1, 2, -0.25, 70, {"stack": STACK, "link": 0x100002084},
               [["Process", 7], ["OSLogMetadata", [["SizeInBytes", 5984], ["NarrativeText", "a"]]]],
               [APP, 0x1010], [[APP, 0x2010]]]]},
    {"schema": "kdebug-counters-with-time-sample", "settings": {"pmc-events": ["A"]},
     "columns": "t:SampleTimestamp who:Thread where:CPUCore all:CoreProfilePMCEventsArray",
     "rows": [[1000000, 70, 0, [100]], [2000000, 70, 0, [130]]]},
]


def plain(content: bytes) -> bytes:
    """Inflated, and without most of its padding."""
    content = zlib.decompress(content) if content.startswith(b"\x78") else content
    return content[: len(content.rstrip(b"\0")) + 64]


def main() -> None:
    base, seeds = Path(sys.argv[1]), Path(sys.argv[2])
    for release in (13, 16, 26):
        bundle = base / f"{release}.trace"
        run = {**RUN, "tables": TABLES if release == 16 else []}
        write_bundle(bundle, [read_run(run, 1, release)], {})
        for number, member in enumerate(sorted(p for p in bundle.rglob("*") if p.is_file())):
            member.write_bytes(plain(member.read_bytes()))
            name = f"{base.name}/{member.relative_to(base)}\n".encode()
            (seeds / f"{release}-{number}").write_bytes(name + member.read_bytes())


if __name__ == "__main__":
    main()
