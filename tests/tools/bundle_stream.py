"""A run with the samples of an xt sample stream, which xt reads back as the same stream.

The stream does not say how large functions are, so every address gets a symbol of one byte. The
images are called x86-64, where any address can be that of an instruction.
"""

from __future__ import annotations

import re
import uuid
from dataclasses import replace
from operator import itemgetter
from typing import Any, Callable, Iterable, Iterator, NamedTuple

from bundle_files import NONE32, Image, Line, Symbol
from bundle_run import Process, Run, Thread

ESCAPES = {"\\t": "\t", "\\n": "\n", "\\r": "\r", "\\\\": "\\", "\\x3b": ";"}
ESCAPE = re.compile("|".join(map(re.escape, ESCAPES)))
ITEM = re.compile(r"(?:(?:(.*)@([0-9A-Fa-f]{32}|)|(\d+))\+|(0x))([0-9A-Fa-f]+)(i?)r?")
UNNAMED = re.compile(r"(.*\+)?0x[0-9a-f]+")
# Where an image goes if no sample's pc shows its load address.
FREE_ADDRESSES = 0x600000000000


def unescape(text: str) -> str:
    return ESCAPE.sub(lambda match: ESCAPES[match[0]], text) if "\\" in text else text


class Leaf(NamedTuple):
    """The fields of a row that its backtrace depends on."""

    pid: str
    pc: str
    stack: str
    addrs: str
    file: str
    line: str


class StackBuilder:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.builds: dict[tuple[str, str], Image] = {}
        self.loads: dict[tuple[int, tuple[str, str]], int] = {}
        self.symbols: dict[tuple[tuple[str, str], int], Symbol] = {}
        self.lines: set[tuple[tuple[str, str], int]] = set()
        self.items: dict[str, tuple[str | None, ...]] = {}

    def frames(self, addrs: str) -> Iterator[tuple[tuple[str, str] | None, int, bool]]:
        """The image, the offset, and whether it is inlined; from the root."""
        introduced: list[tuple[str, str]] = []
        for item in addrs.split(";"):
            if item not in self.items:
                match = ITEM.fullmatch(item)
                if not match:
                    raise ValueError(f"a bundle needs an address for every frame, not '{item}'")
                self.items[item] = match.groups()
            name, identity, index, bare, offset, inlined = self.items[item]
            if name is not None:
                introduced.append((unescape(name), identity or ""))
            image = None if bare else introduced[int(index) - 1 if index else -1]
            yield image, int(offset or "0", 16), bool(inlined)

    def build(self, key: tuple[str, str]) -> Image:
        if key not in self.builds:
            identity = uuid.UUID(key[1]) if key[1] else uuid.uuid5(uuid.NAMESPACE_URL, key[0])
            self.builds[key] = Image(f"/synthetic/{key[0]}", identity, "x86_64", 0, 0)
        return self.builds[key]

    def note_leaf(self, leaf: Leaf) -> None:
        *_, (key, offset, _) = self.frames(leaf.addrs)
        if key and leaf.pc:
            self.loads.setdefault((int(leaf.pid), key), int(leaf.pc, 16) - offset)
        if key and leaf.file and (key, offset) not in self.lines:
            self.lines.add((key, offset))
            self.build(key).lines.append(Line(offset, 1, unescape(leaf.file), int(leaf.line or 0)))

    def backtrace(self, leaf: Leaf) -> int:
        """Call note_leaf for every stack first."""
        pid = int(leaf.pid)
        addresses = []
        outer = None  # a new symbol, into which the next frame may be inlined
        for name, (key, offset, inlined) in zip(leaf.stack.split(";"), self.frames(leaf.addrs)):
            if inlined:
                if outer:
                    outer.inlines.append(Symbol(unescape(name), offset, 1))
                    outer = outer.inlines[0]
                continue
            outer = None
            if key and (key, offset) not in self.symbols:
                outer = self.symbols[key, offset] = Symbol(unescape(name), offset, 1)
                image = self.build(key)
                image.size = max(image.size, offset + 1)
                if not UNNAMED.fullmatch(name):
                    image.symbols.append(outer)
            free = FREE_ADDRESSES + (len(self.loads) << 32)
            addresses.append(offset + 1 + (self.loads.setdefault((pid, key), free) if key else 0))
        addresses[-1] -= 1
        return self.run.backtrace(pid, addresses[::-1], tagged=False)

    def add_images(self) -> None:
        for (pid, key), load in self.loads.items():
            self.run.processes[pid].images.append(replace(self.build(key), load=load))


def run_from_stream(lines: Iterable[str]) -> Run:
    rows = (line.rstrip("\n").split("\t") + [""] for line in lines)
    header = next(rows)

    def fields(names: Iterable[str]) -> Callable[[list[str]], Any]:
        return itemgetter(*[header.index(name) if name in header else -1 for name in names])

    missing = {"time", "pid", "tid", "weight", "stack", "addrs"}.difference(header)
    if missing:
        raise ValueError(f"the stream has no column {min(missing)}")
    get_context = fields(["pid", "process", "tid", "thread", "core", "cluster", "state", "event"])
    get_leaf, get_numbers = fields(Leaf._fields), fields(["time", "weight"])
    contexts: dict[tuple[str, ...], int] = {}
    leaves: dict[tuple[str, ...], int] = {}
    samples = []
    for row in rows:
        time, weight = get_numbers(row)
        context = contexts.setdefault(get_context(row), len(contexts))
        stack = leaves.setdefault(get_leaf(row), len(leaves))
        samples.append((int(time), int(weight), context, stack))

    run = Run(1, 16)
    encoded = []
    for pid, process, tid, thread, core, cluster, state, _ in contexts:
        run.processes.setdefault(int(pid), Process(unescape(process)))
        run.threads[int(tid)] = Thread(int(pid), unescape(thread))
        if core and cluster:
            run.clusters[int(core)] = cluster
        encoded.append(
            (
                run.thread(int(tid)),
                run.process(int(pid)),
                int(core) if core else NONE32,
                run.strings.add(unescape(state)) if state else NONE32,
            )
        )
    builder = StackBuilder(run)
    distinct = [Leaf(*leaf) for leaf in leaves]
    for leaf in distinct:
        if leaf.stack:
            builder.note_leaf(leaf)
    backtraces = [builder.backtrace(leaf) if leaf.stack else NONE32 for leaf in distinct]
    builder.add_images()

    store = run.add_profile(cycles=any(context[-1] == "cycles" for context in contexts))
    for when, amount, context, stack in samples:
        store.add((when, *encoded[context], amount, backtraces[stack]))
    run.duration = max((sample[0] for sample in samples), default=0)
    return run
