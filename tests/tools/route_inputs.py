#!/usr/bin/env python3
"""route_inputs.py FOLDER: writes the route test's synthetic inputs there, one of each kind."""

from __future__ import annotations

import json
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from write_bundle import read_run, write_bundle
from write_export import Exporter

Json = dict[str, Any]
Options = tuple[tuple[str, str], ...]

DATA = Path(__file__).resolve().parent.parent / "data"
LOAD_ADDRESS = "0x104a00000"
MS = 1_000_000


@dataclass(frozen=True)
class Input:
    name: str
    path: str
    # A second input of the same kind, for xt-compare and for several operands.
    other: str = ""
    # The options that give its frames their names.
    names: Options = ()
    # Values of options that its rows cannot supply.
    values: dict[str, str] = field(default_factory=dict)
    # The table to read, if there is no default.
    table: str = ""
    # Whether `cat` of two such files is a file of the same kind.
    joins: bool = False

    @property
    def is_bundle(self) -> bool:
        return self.path.endswith(".trace")

    @property
    def has_tables(self) -> bool:
        return self.path.endswith((".trace", ".xml"))


def demo_run(number: int, step: int) -> Json:
    """Every so-manyth stack of the demo, spread over two processes and three threads."""
    run: Json = json.loads((DATA / "demo.json").read_text())["runs"][0]
    run["number"] = number
    run["processes"].append({**run["processes"][0], "pid": 502, "name": "other"})
    run["threads"] += [
        {"tid": 7002, "pid": 501, "name": "worker"},
        {"tid": 7003, "pid": 502, "name": "worker"},
    ]
    run["samples"] = [
        {
            **sample,
            "repeat": 1 + sample["repeat"] // 30,
            "weight": 20 * MS,
            "tid": (7001, 7002, 7001, 7003, 7001)[index % 5],
            "state": "Blocked" if index % 7 == 3 else "Running",
        }
        for index, sample in enumerate(run["samples"][::step])
    ]
    hangs = [[200 * MS, 600 * MS], [900 * MS, 120 * MS]]
    run["tables"] = [
        {"schema": "potential-hangs", "columns": "start:StartTime duration:Duration", "rows": hangs}
    ]
    return run


def document(*nodes: str) -> str:
    return f'<?xml version="1.0"?>\n<trace-query-result>\n{"".join(nodes)}</trace-query-result>\n'


def node(schema: str, columns: str, rows: list[list[object]]) -> str:
    """A table whose columns are MNEMONIC:TYPE. A cell is a plain value, or a whole element."""
    pairs = [column.split(":") for column in columns.split()]
    text = f"<node xpath='//trace-toc[1]/run[1]/data[1]/table[1]'><schema name=\"{schema}\">"
    for name, kind in pairs:
        text += f"<col><mnemonic>{name}</mnemonic><engineering-type>{kind}</engineering-type></col>"
    text += "</schema>\n"
    for row in rows:
        cells = (
            str(cell) if str(cell).startswith("<") else f"<{kind}>{cell}</{kind}>"
            for (_, kind), cell in zip(pairs, row)
        )
        text += f"<row>{''.join(cells)}</row>\n"
    return text + "</node>\n"


def process(index: int) -> str:
    name, pid = (("app", 7), ("app", 7), ("other", 9))[index % 3]
    return f'<process fmt="{name} ({pid})"><pid>{pid}</pid></process>'


def thread(index: int) -> str:
    name, owner = (("Main Thread", "app"), ("worker", "app"), ("worker", "other"))[index % 3]
    tid, pid = 1 + index % 3, 7 if owner == "app" else 9
    shown = f"{name} {tid:#x} ({owner}, pid: {pid})"
    return f'<thread fmt="{shown}"><tid>{tid}</tid>{process(index)}</thread>'


def leaf(index: int) -> str:
    return ("parse", "parse", "render", "parse", "save")[index % 5]


def backtrace(index: int) -> str:
    uuid = "11111111-2222-3333-4444-555555555555"
    binary = f'<binary name="app" UUID="{uuid}" arch="arm64" load-addr="0x100000000"/>'
    frames = ((leaf(index), 0x100001001 + 16 * len(leaf(index))), ("main", 0x100000100))
    text = "".join(f'<frame name="{name}" addr="{at:#x}">{binary}</frame>' for name, at in frames)
    return f"<backtrace>{text}</backtrace>"


def contents(table: str) -> str:
    return (
        '<?xml version="1.0"?>\n<trace-toc><run number="1"><info><summary>'
        "<duration>4</duration><end-reason>Time limit reached</end-reason></summary></info>"
        f"<data><table {table}/></data></run></trace-toc>\n"
    )


def counters() -> str:
    columns = "time:sample-time thread:thread stack:backtrace weight:pmc-event"
    rows: list[list[object]] = [
        [(i + 1) * 50 * MS, thread(i), backtrace(i), 500, f"{i * 7 % 11} {100 + i}"]
        for i in range(30)
    ]
    return document(node("counters-profile", columns + " counters-array:pmc-events", rows))


def hangs(count: int) -> str:
    rows: list[list[object]] = [
        [i * 700 * MS, (120 + 90 * i) * MS, "Hang", thread(i), process(i)] for i in range(count)
    ]
    columns = "start:start-time duration:duration hang-type:hang-type thread:thread process:process"
    return document(node("potential-hangs", columns, rows))


def signposts() -> str:
    rows: list[list[object]] = [
        [i * 200 * MS, (40 + 9 * i) * MS, leaf(i), process(i)] for i in range(8)
    ]
    columns = "start:start-time duration:duration name:string process:process"
    return node("OSSignpostIntervals", columns, rows)


def samples_and_signposts() -> str:
    rows: list[list[object]] = [
        [(i + 1) * 25 * MS, thread(i), backtrace(i), 25 * MS] for i in range(60)
    ]
    columns = "time:sample-time thread:thread stack:backtrace weight:weight"
    return document(node("time-profile", columns, rows), signposts())


def power(millions: int) -> str:
    columns = "start:start-time duration:duration process:process cpu-impact:fixed-decimal"
    columns += " cpu-instructions:uint64 wifi-received:uint64 row-kind:uint64"
    rows: list[list[object]] = [
        [i * 1000 * MS, 1000 * MS, process(i), f"{i}.5", (millions + i) * MS, 100 * i, 0]
        for i in range(8)
    ]
    return document(node("ProcessSubsystemPowerImpact", columns, rows))


def allocations() -> str:
    rows = "".join(
        f'<row category="Malloc {16 << i % 3} Bytes" live="{str(i % 2 == 0).lower()}" '
        f'size="{16 << i % 3}" responsible-caller="{leaf(i)}" '
        f'responsible-library="{("App", "Kit")[i % 4 == 0]}" timestamp="00:{i:02}.500.000" '
        f'thread-id="{16 + i % 2:#x}"/>\n'
        for i in range(12)
    )
    place = "//trace-toc[1]/run[1]/tracks[1]/track[1]/details[1]/detail[1]"
    return document(f"<node xpath='{place}'>\n{rows}</node>\n")


def perf(start: int) -> str:
    return "".join(
        f"{('app', 'worker')[i % 3 == 0]} 700/{701 + (i % 3 == 0)} [00{i % 2}] "
        f"{start + i / 20:.6f}: 250000 {('cpu-clock', 'page-faults')[i % 4 == 3]}:u:\n"
        + ("\t2040 inflate+0x8 (/usr/lib/libz.so.1)\n" if i % 6 == 1 else "")
        + f"\t11{len(leaf(i))}0 {leaf(i)}+0x10 (/opt/app)\n\t1020 main+0x23 (/opt/app)\n\n"
        for i in range(30)
    )


def v8() -> str:
    def call(number: int, name: str, url: str, column: int, children: list[int]) -> Json:
        frame = {"functionName": name, "url": url, "lineNumber": 0, "columnNumber": column}
        return {"id": number, "callFrame": frame, "children": children}

    nodes = [
        call(1, "(root)", "", 0, [2, 5]),
        call(2, "main", "file:///p/app.js", 0, [3, 4]),
        call(3, "parse", "file:///p/lib.js", 9, []),
        call(4, "wasm-function[0]", "wasm://wasm/0a1b2c3d", 22, []),
        call(5, "(garbage collector)", "", 0, []),
    ]
    times = {"startTime": 0, "endTime": 1_550_000, "timeDeltas": [50_000] * 30}
    return json.dumps({"nodes": nodes, "samples": [3, 4, 3, 2, 3, 5] * 5, **times})


# One empty function, whose code starts at byte 22 and which the name section calls "crunch".
WASM = b"\0asm\1\0\0\0\1\4\1\x60\0\0\3\2\1\0\x0a\4\1\2\0\x0b\0\x10\4name\1\x09\1\0\6crunch"

SAMPLE_REPORT = """\
Analysis of sampling app (pid 70) every 10 milliseconds
Path: /opt/app

Call graph:
    20 Thread_11   DispatchQueue_1: com.apple.main-thread  (serial)
    + 20 main  (in app) + 20  [0x104a00414]  main.c:7
    +   9 parse  (in app) + 8  [0x104a00508]  parse.c:3
    +   ! 2 _platform_memmove  (in libsystem_platform.dylib) + 4  [0x180001004]
    +   8 mach_msg2_trap  (in libsystem_kernel.dylib) + 8  [0x180000008]
    20 Thread_12: worker
      20 work  (in app) + 4  [0x104a00604]
        15 __psynch_cvwait  (in libsystem_kernel.dylib) + 8  [0x180000108]

Total number in stack (recursive counted multiple, when >=5):

Binary Images:
    0x104a00000 - 0x104a0ffff +app (1.0 - 1) <AAAAAAAA-0000-0000-0000-000000000001> /opt/app
"""

DEEP_COPY = """\
Weight|Self Weight||Symbol Name
1.50 s  100.0%|0 s| |app (70)
1.20 s   80.0%|0 s| | Main Thread  0x1f
1.20 s   80.0%|200.00 ms| |  main
1.00 s   66.6%|600.00 ms| |   parse
400.00 ms   26.6%|400.00 ms| |    next_token [inlined]
300.00 ms   20.0%|0 s| | worker  0x20
300.00 ms   20.0%|300.00 ms| |  work
""".replace("|", "\t")

STREAM = "time\tpid\tprocess\ttid\tthread\tevent\tweight\tcount\tstack\n" + "".join(
    f"{i * 50 * MS}\t7\tapp\t{1 + i % 2}\t{('Main Thread', 'worker')[i % 2]}\tcpu-ns\t{MS}\t1\t"
    f"main;{leaf(i)}\n"
    for i in range(20)
)


def copy_demo(folder: Path) -> None:
    """The demo's binary, which is also the wrong binary for every other input."""
    (folder / "bin").mkdir()
    shutil.copy(DATA / "demo", folder / "bin")
    shutil.copytree(DATA / "demo.dSYM", folder / "bin/demo.dSYM")
    (folder / "app.wasm").write_bytes(WASM)
    (folder / "toc.xml").write_text(contents('schema="time-profile"'))
    (folder / "kdebug.xml").write_text(Exporter("kdebug").document([demo_run(1, 1)]))


def fixtures(folder: Path) -> list[Input]:
    copy_demo(folder)
    for name, steps in (("run.trace", (2, 1)), ("other.trace", (1, 3))):
        runs = [read_run(demo_run(i + 1, step), i + 1, 16) for i, step in enumerate(steps)]
        write_bundle(folder / name, runs, {})
    export = Exporter("26").document([demo_run(1, 1)])
    files = {
        "export.xml": export,
        "other.xml": Exporter("26").document([demo_run(1, 2)]),
        "with-toc.xml": contents('schema="time-profile"') + export,
        "addresses.xml": Exporter("kperf").document([demo_run(1, 1)]),
        "old-export.xml": Exporter("14").document([demo_run(1, 1)]),
        "counters.xml": counters(),
        "counters-toc.xml": contents(
            'schema="counters-profile" pmi-event="LOADS" pmc-events="MISSES HITS"'
        ),
        "intervals.xml": samples_and_signposts(),
        "perf.txt": perf(50),
        "later-perf.txt": perf(90),
        "sample.txt": SAMPLE_REPORT,
        "app.cpuprofile": v8(),
        "stacks.folded": "main;parse 30\nmain;parse;next 12\nmain;render 9\nmain 2\n",
        "more.folded": "main;parse 11\nmain;save 20\n",
        "deep-copy.txt": DEEP_COPY,
        "stream.tsv": STREAM,
        "allocations.xml": allocations(),
        "hangs.xml": hangs(5),
        "fewer-hangs.xml": hangs(3),
        "no-hangs.xml": hangs(0),
        "power.xml": power(30),
        "less-power.xml": power(10),
        "signposts.xml": document(signposts()),
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")

    binary = (("--binary", "bin/demo"),)
    demo = {"--binary": "bin/demo", "--dsym": "bin/demo.dSYM", "--search": "bin"}
    placed = (("--load-address", LOAD_ADDRESS), ("--arch", "arm64"))
    return [
        Input("bundle", "run.trace", "other.trace", binary, {**demo, "--during": "hangs"}),
        Input("export", "export.xml", "other.xml", binary, {**demo, "--toc": "toc.xml"}),
        Input("export-with-toc", "with-toc.xml", names=binary, values=demo),
        Input("addresses", "addresses.xml", names=(*binary, ("--images", "kdebug.xml"))),
        Input("old-export", "old-export.xml", names=(*binary, *placed)),
        Input("counters", "counters.xml", values={"--toc": "counters-toc.xml"}),
        Input("intervals", "intervals.xml", values={"--during": "parse"}),
        Input("perf", "perf.txt", "later-perf.txt", joins=True),
        Input("sample", "sample.txt"),
        Input("v8", "app.cpuprofile", names=(("--wasm", "app.wasm"),)),
        Input("folded", "stacks.folded", "more.folded", joins=True),
        Input("deep-copy", "deep-copy.txt"),
        Input("stream", "stream.tsv", joins=True),
        Input("allocations", "allocations.xml"),
        Input("hangs", "hangs.xml", "fewer-hangs.xml"),
        Input("no-hangs", "no-hangs.xml"),
        Input("power", "power.xml", "less-power.xml"),
        Input("signposts", "signposts.xml"),
    ]


def corpus(folder: Path, source: Path) -> list[Input]:
    """Real recordings, each small enough to be read hundreds of times."""
    copy_demo(folder)
    (folder / "corpus").symlink_to(source)
    toc = {"--toc": "corpus/toc/counters-pmi-14.3.xml"}
    return [
        Input("bundle", "corpus/bundles/c-16.4.trace"),
        Input("tagged-bundle", "corpus/bundles/tagged-26.trace"),
        Input("signpost-bundle", "corpus/bundles/signposts-26.2.trace", table="region-of-interest"),
        Input("export", "corpus/cpu/time-profile-26.4.xml", "corpus/cpu/time-profile-27-swift.xml"),
        Input("old-export", "corpus/cpu/time-profile-12.5.xml"),
        Input("addresses", "corpus/cpu/time-sample-26.4.xml"),
        Input("cycles", "corpus/cpu/cpu-profile-14.3-x86.xml"),
        Input("counters", "corpus/cpu/counters-profile-14.3-x86.xml", values=toc),
        Input("sample", "corpus/text/sample-electron.txt", "corpus/text/sample-rust.txt"),
        Input("deep-copy", "corpus/text/deep-copy-16.txt"),
        Input("v8", "corpus/v8/head-format.cpuprofile", "corpus/v8/simple.cpuprofile"),
        Input("chrome", "corpus/v8/chrome-trace.json"),
        Input("folded", "corpus/text/sample-rust.expected.folded", joins=True),
        Input("allocations", "corpus/tables/allocations-list.xml"),
        Input("statistics", "corpus/tables/allocations-statistics.xml"),
        Input("hangs", "corpus/tables/potential-hangs.xml"),
        Input("hitches", "corpus/tables/hitches.xml"),
        Input("launch", "corpus/tables/launch-a.xml", "corpus/tables/launch-b.xml"),
        Input("network", "corpus/tables/network-connection-stat.xml"),
        Input("power", "corpus/tables/power-ios.xml"),
        Input("signposts", "corpus/tables/OSSignpostIntervals.xml"),
    ]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    fixtures(Path(sys.argv[1]))
