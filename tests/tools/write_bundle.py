#!/usr/bin/env python3
"""Writes a synthetic .trace bundle, from a JSON description or from an xt sample stream.

Everything in a description may be left out, except what identifies a thing. A number may be a
string such as "0x1000". Times are in ns.

  {"release": 16,              of Instruments: 13, 14, 15, 16, or 26 with tagged backtraces
   "form": true,               whether there is a form.template
   "compress": true,           whether the stores are compressed
   "instruments": ["Leaks"],   what the template holds
   "runs": [{
     "number": 1, "template": "Time Profiler", "duration": 5000000, "clusters": "EEPP",
     "environment": {"NAME": "value"},
     "processes": [{"pid": 7, "name": "app", "path": "/bin/app", "images": [IMAGE]}],
     "threads": [{"tid": 70, "pid": 7, "name": "Main Thread"}],
     "samples": [{"time": 1000000, "tid": 70, "core": 0, "state": "Running", "weight": 1000000,
                  "stack": [PC, RETURN_ADDRESS...], "link": LINK_REGISTER, "repeat": 1}],
     "tables": [{"schema": "tick", "settings": {}, "columns": "time:StartTime size:SizeInBytes",
                 "rows": [[0, 12]]}]}]}

  IMAGE   {"name" or "path", "uuid", "arch": "arm64", "load", "size", "loaded", "unloaded",
           "shared": false, "symbols": [SYMBOL], "lines": [{"offset", "size", "file", "line"}]}
  SYMBOL  {"name", "offset", "size", "inlines": [SYMBOL, with the "file" and "line" of its call]}

A sample's time defaults to one weight after the sample before, and its thread to the first.
A shared image must lie above 0x180000000. Add "!" to a column's type to make it 64 bits wide.
In a row, null is no value, a real is fixed point, a thread is its tid and a process its pid; a
backtrace is like a sample's "stack", or {"stack", "link"}; a return location is [UUID, OFFSET];
a typed array is [[TYPE, VALUE]...]; and {"raw": N} is stored as it is.
"""

from __future__ import annotations

import argparse
import json
import sys
import uuid
from pathlib import Path
from typing import Any

from bundle_files import Image, Line, Symbol, write_file
from bundle_run import Process, Run, Thread, form_template, number, write_symbols
from bundle_stream import run_from_stream

NOTICE = b"This bundle is synthetic: xt's write_bundle.py made it, and Instruments did not.\n"


def read_symbol(given: dict[str, Any]) -> Symbol:
    return Symbol(
        given["name"],
        number(given["offset"]),
        number(given["size"]),
        given.get("file", ""),
        given.get("line", 0),
        [read_symbol(inner) for inner in given.get("inlines", [])],
    )


def read_image(given: dict[str, Any]) -> Image:
    return Image(
        given.get("path") or f"/synthetic/{given['name']}",
        uuid.UUID(given["uuid"]),
        given.get("arch", "arm64"),
        number(given["load"]),
        number(given["size"]),
        given.get("loaded", 0),
        given.get("unloaded"),
        given.get("shared", False),
        [read_symbol(symbol) for symbol in given.get("symbols", [])],
        [
            Line(number(line["offset"]), number(line["size"]), line["file"], line["line"])
            for line in given.get("lines", [])
        ],
    )


def add_samples(run: Run, samples: list[dict[str, Any]]) -> None:
    store = run.add_profile()
    time = 0
    for sample in samples:
        tid = sample.get("tid", next(iter(run.threads)))
        weight = sample.get("weight", 1_000_000)
        context = [tid, run.threads[tid].pid, sample.get("core", 0), sample.get("state", "Running")]
        time = sample.get("time", time + weight) - weight
        for _ in range(sample.get("repeat", 1)):
            time += weight
            run.add_row(store, [time, *context, weight, {"stack": [], **sample}])
        run.duration = max(run.duration, time + weight)


def read_run(given: dict[str, Any], position: int, release: int) -> Run:
    run = Run(given.get("number", position), release)
    run.template = given.get("template", run.template)
    run.environment = given.get("environment", {})
    run.clusters = dict(enumerate(given.get("clusters", "")))
    for process in given.get("processes", []):
        images = [read_image(image) for image in process.get("images", [])]
        run.processes[process["pid"]] = Process(process["name"], process.get("path", ""), images)
    for thread in given.get("threads", []):
        run.threads[thread["tid"]] = Thread(thread["pid"], thread.get("name", ""))
    if "samples" in given:
        add_samples(run, given["samples"])
    for table in given.get("tables", []):
        store = run.add_store(table["schema"], table["columns"], table.get("settings", {}))
        for row in table.get("rows", []):
            run.add_row(store, row)
    run.duration = given.get("duration", run.duration)
    return run


def write_bundle(bundle: Path, runs: list[Run], description: dict[str, Any]) -> None:
    bundle.mkdir(parents=True)
    write_file(bundle / "SYNTHETIC", NOTICE)
    for run in runs:
        run.write(bundle, description.get("compress", True))
    write_symbols(bundle, runs)
    if description.get("form", True):
        instruments = description.get("instruments", ["Time Profiler"])
        write_file(bundle / "form.template", form_template(runs, instruments))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--stream", action="store_true", help="the input is a sample stream in TSV")
    parser.add_argument("input", help='a file, or "-"')
    parser.add_argument("bundle", type=Path, help="a directory that does not exist yet")
    options = parser.parse_args()
    try:
        name = sys.stdin.fileno() if options.input == "-" else options.input
        with open(name, encoding="utf-8", newline="\n") as file:
            description = {} if options.stream else json.load(file)
            runs = [run_from_stream(file)] if options.stream else []
        for index, run in enumerate(description.get("runs", [])):
            runs.append(read_run(run, index + 1, description.get("release", 16)))
        write_bundle(options.bundle, runs, description)
    except (OSError, ValueError) as error:
        sys.exit(f"write_bundle.py: {error}")


if __name__ == "__main__":
    main()
