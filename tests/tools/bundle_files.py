"""The containers that a .trace bundle is made of, as write_bundle.py needs them."""

from __future__ import annotations

import plistlib
import struct
import uuid
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterable, Sequence
from xml.sax.saxutils import escape, quoteattr

NONE32 = 2**32 - 1
NONE64 = 2**64 - 1
CPU_TYPES = {"arm64": 0x0100000C, "arm64e": 0x0100000C, "x86_64": 0x01000007}


def write_file(path: Path, content: bytes, compress: bool = False) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(zlib.compress(content) if compress else content)


def padded(content: bytes, unit: int) -> bytes:
    return content + bytes(-len(content) % unit)


@dataclass
class Instance:
    """An object in a keyed archive that is not one of Foundation's collections."""

    class_name: str
    fields: dict[str, Any]


def int_keyed(entries: dict[int, Any]) -> Instance:
    fields: dict[str, Any] = {"$0": len(entries)}
    for index, (key, value) in enumerate(entries.items()):
        fields[f"${2 * index + 1}"] = key
        fields[f"${2 * index + 2}"] = value
    return Instance("XRIntKeyedDictionary", fields)


def keyed_archive(top: dict[str, Any]) -> bytes:
    objects: list[Any] = ["$null"]
    classes: dict[str, plistlib.UID] = {}

    def store(node: Any) -> plistlib.UID:
        objects.append(node)
        return plistlib.UID(len(objects) - 1)

    def instance(name: str, fields: dict[str, Any]) -> plistlib.UID:
        if name not in classes:
            classes[name] = store({"$classname": name, "$classes": [name, "NSObject"]})
        return store({**fields, "$class": classes[name]})

    def add(value: Any) -> plistlib.UID:
        if value is None:
            return plistlib.UID(0)
        if isinstance(value, Instance):
            fields = {k: v if isinstance(v, int) else add(v) for k, v in value.fields.items()}
            return instance(value.class_name, fields)
        if isinstance(value, dict):
            keys, values = [add(k) for k in value], [add(v) for v in value.values()]
            return instance("NSDictionary", {"NS.keys": keys, "NS.objects": values})
        if isinstance(value, list):
            return instance("NSArray", {"NS.objects": [add(item) for item in value]})
        return store(value)

    roots = {key: add(value) for key, value in top.items()}
    return plistlib.dumps(
        {"$archiver": "NSKeyedArchiver", "$version": 100000, "$top": roots, "$objects": objects},
        fmt=plistlib.FMT_BINARY,
    )


class Strings:
    def __init__(self) -> None:
        self.numbers = {"": 0}

    def add(self, text: str) -> int:
        return self.numbers.setdefault(text, len(self.numbers))

    def write(self, path: Path) -> None:
        # Not plistlib, which refuses the control characters that Apple writes as they are.
        items = "".join(f"\t<string>{escape(text)}</string>\n" for text in self.numbers)
        document = (
            '<?xml version="1.0" encoding="UTF-8"?>\n'
            f'<plist version="1.0">\n<array>\n{items}</array>\n</plist>\n'
        )
        write_file(path, document.encode(errors="surrogateescape"), compress=True)


class Arrays:
    BLOCK = 2**20
    HEADER = struct.pack("<6I", 0x01234567, 0x000A337E, 1, 0, 1, 0)

    def __init__(self) -> None:
        self.numbers: dict[bytes, int] = {}

    def add(self, values: Sequence[int]) -> int:
        record = struct.pack(f"<I{len(values)}Q", len(values), *values)
        return self.numbers.setdefault(record, len(self.numbers))

    def write(self, folder: Path) -> None:
        index = bytearray(self.HEADER + struct.pack("<IIQ", 4 * self.BLOCK, self.BLOCK, 0))
        data = bytearray(self.HEADER + bytes(8))
        for record in self.numbers:
            if len(data) % self.BLOCK + len(record) > self.BLOCK:
                data += bytes(-len(data) % self.BLOCK)
            index += struct.pack("<II", len(data) % self.BLOCK, len(data) // self.BLOCK)
            data += record
        write_file(folder / "integeruniquer.index", bytes(index), compress=True)
        write_file(folder / "integeruniquer.data", padded(bytes(data), self.BLOCK), compress=True)


@dataclass
class Column:
    mnemonic: str
    type: str  # without "XR" and "TypeID"
    wide: bool  # 64 bits, or else 32


class Store:
    """The first column is the time. As in Instruments, the topology also takes a column called
    "duration" and one called "thread"."""

    ROWS_PER_BLOCK = 16384

    def __init__(self, schema: str, columns: list[Column], settings: dict[str, Any]) -> None:
        names = [column.mnemonic for column in columns]
        self.schema = schema
        self.columns = columns
        self.settings = settings
        self.slots = {0: "XRTraceRelativeTimestampFieldID"}
        self.interval = "duration" in names
        if self.interval:
            self.slots[names.index("duration")] = "XRDurationFieldID"
        if "thread" in names:
            self.slots[names.index("thread")] = "XRCategory1FieldID"
        self.rest = [i for i in range(len(columns)) if i not in self.slots]
        self.order = [*self.slots, *self.rest]
        topology = "Q" + "Q" * self.interval + ("I4x" if "thread" in names else "8x")
        self.row = struct.Struct("<" + topology + "".join("IQ"[columns[i].wide] for i in self.rest))
        self.rows = bytearray()

    def add(self, values: Sequence[int]) -> None:
        self.rows += self.row.pack(*[values[i] for i in self.order])

    def schema_xml(self) -> str:
        topology = "XRTD64_CC32_R_TypeID" if self.interval else "XRT64_CC32_R_TypeID"
        columns = "".join(
            f'<column mnemonic={quoteattr(column.mnemonic)} engineeringType="XR{column.type}TypeID"'
            + (f' topologyField="{self.slots[i]}"/>' if i in self.slots else "/>")
            for i, column in enumerate(self.columns)
        )
        return (
            '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
            f'<schema name={quoteattr(self.schema)} topology="{topology}">{columns}</schema>\n'
        )

    def descriptor(self) -> bytes:
        types = [("topology", 6 if self.interval else 7)]
        types += [(self.columns[i].mnemonic, 1 + self.columns[i].wide) for i in self.rest]
        description = {
            "_maxEventSize": self.row.size,
            "_variableSize": False,
            "_props": {"next_event_id": len(self.rows) // self.row.size},
            "_fields": [
                Instance("XRFieldDescriptor", {"$0": {"_name": name, "_type": code}})
                for name, code in types
            ],
        }
        return keyed_archive({"root": Instance("XREventDescriptor", {"$0": description})})

    def write(self, folder: Path, compress: bool) -> None:
        block = self.row.size * self.ROWS_PER_BLOCK
        header = struct.pack(
            "<7I", 0x12340A0A, 3, 0x28, 4096, self.row.size, block, self.ROWS_PER_BLOCK
        )
        spec = {"schemaName": self.schema, "attributes": self.settings}
        write_file(folder / "schema.xml", self.schema_xml().encode())
        write_file(folder / "bulkstore_descriptor", self.descriptor(), compress)
        write_file(
            folder / "spec.plist",
            keyed_archive({"root": Instance("XRAnalysisCoreTableSpec", spec)}),
        )
        write_file(
            folder / "bulkstore", padded(header, 4096) + padded(bytes(self.rows), block), compress
        )


@dataclass
class Symbol:
    """A function. For an inlined one, `file` and `line` are those of the call."""

    name: str
    offset: int
    size: int
    file: str = ""
    line: int = 0
    inlines: list[Symbol] = field(default_factory=list)


@dataclass
class Line:
    offset: int
    size: int
    file: str
    line: int


@dataclass
class Image:
    path: str
    uuid: uuid.UUID
    arch: str
    load: int
    size: int
    loaded: int = 0  # these two in ns from the start of the run
    unloaded: int | None = None
    shared: bool = False  # listed as part of the shared cache
    symbols: list[Symbol] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)


def signature(pid: int, images: Iterable[Image], start: int, base: int = 0) -> bytes:
    """A list of images without its trailer, for a clock that ticks every ns from `start`."""
    records = []
    for image in images:
        path = padded(image.path.encode(errors="surrogateescape") + b"\0", 8)
        loaded = start + image.loaded if image.loaded else 0
        unloaded = 2**63 - 1 if image.unloaded is None else start + image.unloaded
        records.append(
            image.uuid.bytes
            + struct.pack("<8xQQI4xII", loaded, unloaded, CPU_TYPES[image.arch], 2, len(path))
            + path
            + struct.pack("<16sQQ", b"__PAGEZERO", 0, 2**32)
            + struct.pack("<16sQQ", b"__TEXT", image.load - base, image.size)
        )
    return struct.pack("<III8xI", 0xFF01FF02, 1, pid, len(records)) + b"".join(records)


def signature_trailer(cache: uuid.UUID, base: int) -> bytes:
    return struct.pack("<II16sQ", 0x00C0FFEE, 4, cache.bytes, base)


def symbol_archive(image: Image, version: int) -> bytes:
    last_sibling = 0x40000000
    strings = bytearray(b"MACH_HEADER\0")
    places = {"": 0}
    inlines: list[bytes] = []

    def string(text: str) -> int:
        if text not in places:
            places[text] = len(strings)
            strings.extend(text.encode(errors="surrogateescape") + b"\0")
        return places[text]

    def record(symbol: Symbol, flags: int) -> bytes:
        first = len(inlines) if symbol.inlines else NONE32
        inlines.extend(b"" for _ in symbol.inlines)
        for index, inner in enumerate(symbol.inlines):
            head = record(inner, last_sibling * (inner is symbol.inlines[-1]))
            inlines[first + index] = head + struct.pack("<3I", string(inner.file), inner.line, 0)
        # Instruments keeps a C++ name only as Mach-O spells it.
        name = 0 if symbol.name.startswith("_Z") else string(symbol.name)
        mangled = string("_" + symbol.name) if symbol.name else 0
        return struct.pack("<6I", symbol.offset, symbol.size, flags, name, mangled, first)

    functions = [record(symbol, 0) for symbol in sorted(image.symbols, key=lambda s: s.offset)]
    lines = [
        struct.pack("<5I", line.offset, line.size, string(line.file), line.line, 0)
        for line in sorted(image.lines, key=lambda line: line.offset)
    ]
    segment = struct.pack("<QQ16s", 0, image.size, b"__TEXT")
    body = b"".join([segment, *functions, *inlines, *lines, strings])
    counts = (1, 0, len(functions), len(inlines), len(lines))
    return (
        struct.pack("<7I24x", version, 96 + len(body), *counts)
        + struct.pack("<16sI12xI8x", image.uuid.bytes, CPU_TYPES[image.arch], len(strings))
        + body
    )
