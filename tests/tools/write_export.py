#!/usr/bin/env python3
"""write_export.py DIALECT DESCRIPTION.json: a synthetic export of CPU samples, on standard output.

The description is write_bundle.py's, with true addresses; each dialect adds its own bias. Each run
becomes a node. The dialects are 12 and 14 (lists of addresses), 16 (frames), 26 and 27 (tagged
backtraces), kperf (the table time-sample), and kdebug, which has dyld's events and no samples.
"""

from __future__ import annotations

import json
import sys
import uuid
from typing import Any
from xml.sax.saxutils import escape

from bundle_run import number

Json = dict[str, Any]
# An element: its tag, its attributes as text, and its text or children.
Element = tuple[str, str, Any]

PROFILE = "time:sample-time thread:thread process:process core:core thread-state:thread-state "
COLUMNS = {
    "time-profile": PROFILE + "weight:weight stack:backtrace",
    "time-sample": "time:sample-time thread:thread core-index:core thread-state:thread-state "
    "cp-kernel-callstack:kperf-bt cp-user-callstack:kperf-bt sample-type:time-sample-kind",
    "kdebug": "time:event-time thread:thread class:kdebug-class subclass:kdebug-subclass "
    "code:kdebug-code arg1:kdebug-arg arg2:kdebug-arg arg3:kdebug-arg",
}
SENTINEL: Element = ("sentinel", "", "")


def attributes(**values: object) -> str:
    quote = {'"': "&quot;"}
    return "".join(f' {k.replace("_", "-")}="{escape(str(v), quote)}"' for k, v in values.items())


def value(tag: str, text: object, fmt: object = None) -> Element:
    return (tag, attributes(fmt=text if fmt is None else fmt), escape(str(text)))


class Exporter:
    def __init__(self, dialect: str) -> None:
        self.dialect = dialect
        self.ids: dict[Element, int] = {}

    def spell(self, element: Element) -> str:
        tag, given, content = element
        if element == SENTINEL:
            return "<sentinel/>"
        if element in self.ids:
            return f'<{tag} ref="{self.ids[element]}"/>'
        self.ids[element] = len(self.ids) + 1
        start = f'<{tag} id="{self.ids[element]}"{given}'
        inside = content if isinstance(content, str) else "".join(map(self.spell, content))
        return f"{start}>{inside}</{tag}>" if inside else f"{start}/>"

    def frame(self, process: Json, address: int, shown: int) -> Element:
        for image in process.get("images", []):
            offset = address - number(image["load"])
            if not 0 <= offset < number(image["size"]):
                continue
            names = [
                symbol["name"]
                for symbol in image.get("symbols", [])
                if 0 <= offset - number(symbol["offset"]) < number(symbol["size"])
            ]
            binary = attributes(
                name=image.get("name") or image["path"].rpartition("/")[2],
                UUID=str(uuid.UUID(image["uuid"])).upper(),
                arch=image.get("arch", "arm64"),
                load_addr=hex(number(image["load"])),
            )
            named = attributes(name=names[0] if names else hex(shown), addr=hex(shown))
            return ("frame", named, (("binary", binary, ""),))
        return ("frame", attributes(name=hex(shown), addr=hex(shown)), "")

    def backtrace(self, process: Json, owner: Element, sample: Json) -> Element:
        if not sample.get("stack"):
            return SENTINEL
        pc, *callers = map(number, sample["stack"])
        link = [number(sample["link"])] if "link" in sample else []

        def addresses(items: list[int]) -> Element:
            return value("text-addresses", " ".join(map(str, items)), "frag 1")

        if self.dialect == "kperf":
            registers = (value("register-content", item, hex(item)) for item in link)
            parts = (addresses([*callers, 0]), value("text-address", pc, hex(pc)), owner, *registers)
            return ("kperf-bt", attributes(fmt=f"PC:{pc:#x}"), parts)
        if self.dialect in ("12", "14"):
            first, rest = [pc + 1, *link], callers
            if self.dialect == "12":
                first, rest = [pc, *(at - 2 for at in link)], [*(at - 2 for at in callers), 0]
            fmt = attributes(fmt=f"{first[0]:#x} ← ({len(rest)} other frames)")
            return ("backtrace", fmt, (owner, addresses(first), owner, addresses(rest)))
        frames = (
            self.frame(process, pc, pc + 1),
            *(self.frame(process, at - 1, at - (self.dialect == "27")) for at in callers),
        )
        if self.dialect == "26":
            inner = (("backtrace", "", frames), value("uint64", 0))
            return ("tagged-backtrace", attributes(fmt="leaf ← (other frames)"), inner)
        return ("tagged-backtrace" if self.dialect == "27" else "backtrace", "", frames)

    def actors(self, thread: Json, process: Json) -> tuple[Element, Element]:
        pid, tid = process["pid"], thread["tid"]
        parts = (value("pid", pid), value("device-session", "TODO"))
        owner = ("process", attributes(fmt=f"{process['name']} ({pid})"), parts)
        spelled = {"12": f" {tid:#x}", "14": f" {tid:#x}", "16": f"{tid:#x}"}
        fmt = f"{thread['name']} {spelled.get(self.dialect, f'({tid:#x})')}"
        fmt += f" ({process['name']}, pid: {pid})"
        return ("thread", attributes(fmt=fmt), (value("tid", tid, hex(tid)), owner)), owner

    def rows(self, run: Json) -> list[list[Element]]:
        threads = {thread["tid"]: thread for thread in run["threads"]}
        processes = {process["pid"]: process for process in run["processes"]}
        rows = []
        time = 0
        for sample in run["samples"] if self.dialect != "kdebug" else []:
            thread = threads[sample.get("tid", run["threads"][0]["tid"])]
            runner, owner = self.actors(thread, processes[thread["pid"]])
            stack = self.backtrace(processes[thread["pid"]], owner, sample)
            index, weight = sample.get("core", 0), sample.get("weight", 1_000_000)
            cluster = run.get("clusters", "")[index : index + 1]
            core = value("core", index, f"CPU {index}" + (f" ({cluster} Core)" if cluster else ""))
            state = value("thread-state", sample.get("state", "Running"))
            rest = [owner, core, state, value("weight", weight, "1,00 ms"), stack]
            if self.dialect == "kperf":
                rest = [core, state, SENTINEL, stack, value("time-sample-kind", 0, "Timer Fired")]
            time = sample.get("time", time + weight) - weight
            for _ in range(sample.get("repeat", 1)):
                time += weight
                rows.append([value("sample-time", time, "00:00.000.000"), runner, *rest])
        for thread in threads.values() if self.dialect == "kdebug" else []:
            for image in processes[thread["pid"]].get("images", []):
                halves = uuid.UUID(image["uuid"]).bytes
                found = [int.from_bytes(halves[at : at + 8], "little") for at in (0, 8)]
                rows.append(
                    [value("event-time", 1), self.actors(thread, processes[thread["pid"]])[0]]
                    + [value(f"kdebug-{t}", n) for t, n in (("class", 31), ("subclass", 5), ("code", 0))]
                    + [value("kdebug-arg", arg, hex(arg)) for arg in (*found, number(image["load"]))]
                )
        return rows

    def document(self, runs: list[Json]) -> str:
        schema = {"kperf": "time-sample", "kdebug": "kdebug"}.get(self.dialect, "time-profile")
        columns = "".join(
            f"<col><mnemonic>{name}</mnemonic><engineering-type>{kind}</engineering-type></col>"
            for name, kind in (column.split(":") for column in COLUMNS[schema].split())
        )
        lines = ['<?xml version="1.0"?>', "<!-- synthetic -->", "<trace-query-result>"]
        for position, run in enumerate(runs):
            place = f"//trace-toc[1]/run[{run.get('number', position + 1)}]/data[1]/table[1]"
            head = "" if position else f'<schema name="{schema}">{columns}</schema>'
            lines.append(f"<node xpath='{place}'>{head}")
            lines += ["<row>" + "".join(map(self.spell, row)) + "</row>" for row in self.rows(run)]
            lines.append("</node>")
        return "\n".join([*lines, "</trace-query-result>\n"])


if __name__ == "__main__":
    with open(sys.argv[2], encoding="utf-8") as description:
        text = Exporter(sys.argv[1]).document(json.load(description)["runs"])
    sys.stdout.buffer.write(text.encode())
