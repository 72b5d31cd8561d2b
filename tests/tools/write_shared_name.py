"""Writes a Mach-O file in which many entries share one long text.

usage: write_shared_name.py KIND COUNT SIZE >FILE

There are COUNT functions of four bytes from address 0x1000, and the text has SIZE bytes.
With the kind "empty-units", a unit with no entries comes before and after theirs.
"""

import struct
import sys

START = 0x1000
EXECUTABLE, DSYM = 2, 10
CODE, STUBS = 0x80000400, 0x80000408


def macho(
    kind: int, count: int, dwarf: dict[str, bytes], symbols: bytes, text: bytes, flags: int = CODE
) -> bytes:
    body = bytearray()

    def place(data: bytes) -> int:
        body.extend(data)
        return START + len(body) - len(data)

    def section(name: str, segment: bytes, data: bytes, flags: int) -> bytes:
        at = place(data)
        return struct.pack(
            "<16s16sQQ8I", name.encode(), segment, at, len(data), at, 0, 0, 0, flags, 0, 4, 0
        )

    sections = [section("__text", b"__TEXT", bytes(4 * count), flags)]
    sections += [section("__debug_" + name, b"__DWARF", data, 0) for name, data in dwarf.items()]
    end = START + len(body)
    commands = struct.pack("<II16s", 0x19, 72 + 80 * len(sections), b"__TEXT")
    commands += struct.pack("<4Q4I", 0, end, 0, end, 5, 5, len(sections), 0) + b"".join(sections)
    strings = b"\0" + text + b"\0"
    commands += struct.pack(
        "<6I", 2, 24, place(symbols), len(symbols) // 16, place(strings), len(strings)
    )
    commands += struct.pack("<II48xII16x", 0xB, 80, place(bytes(4 * count)), count)
    header = struct.pack("<8I", 0xFEEDFACF, 0x100000C, 0, kind, 3, len(commands), 0, 0)
    return (header + commands).ljust(START, b"\0") + body


def table(content: bytes) -> bytes:
    return struct.pack("<I", len(content)) + content


def lines(count: int, padding: int) -> bytes:
    """Each function has a file of its own, "f". The number of a column's form may be padded."""
    header = bytes([4, 1, 1, 0, 1, 10, 0, 1, 1, 1, 1, 0, 0, 0, 1]) + b"\0\0"
    header += b"\1\1\x88" + b"\x80" * padding + b"\0" + uleb(count) + b"f\0" * count
    program = b"\0\x09\2" + struct.pack("<Q", START)
    program += b"".join(b"\4" + uleb(i) + b"\1\2\1" for i in range(count)) + b"\0\1\1"
    return table(b"\5\0\x08\0" + table(header) + program)


def uleb(value: int) -> bytes:
    return bytes([value & 127 | 128, value >> 7 & 127 | 128, value >> 14])


def dsym(kind: str, count: int, text: bytes) -> bytes:
    extent = b"\x11\x01\x12\x06"
    abbreviations = b"\1\x11\1" + extent + b"\x10\x17\x1b\x08\0\0"  # the unit
    abbreviations += b"\2\x2e\0\x03\x08\0\0"  # a declaration that holds its name
    abbreviations += b"\3\x2e\0" + extent + b"\x03\x0e\x47\x13\0\0\0"  # a function
    unit = b"\4\0\0\0\0\0\x08\1" + struct.pack("<QII", START, 4 * count, 0)
    unit += (text if kind == "directory" else b"d") + b"\0"
    declaration = 4 + len(unit)
    unit += b"\2" + (text if kind == "declaration" else b"g") + b"\0"
    for i in range(count):
        unit += struct.pack("<BQIII", 3, START + 4 * i, 4, 0, declaration)
    empty = table(b"\3\0\0\0\0\0\x08") if kind == "empty-units" else b""
    dwarf = {
        "abbrev": abbreviations,
        "info": empty + table(unit + b"\0") + empty,
        "str": (text if kind == "string" else b"") + b"\0",
        "line": lines(count, len(text) if kind == "column" else 0),
    }
    return macho(DSYM, count, dwarf, b"", b"")


def make(kind: str, count: int, text: bytes) -> bytes:
    if kind == "symbol":
        symbols = (struct.pack("<IBBHQ", 1, 0xE, 1, 0, START + 4 * i) for i in range(count))
        return macho(EXECUTABLE, count, {}, b"".join(symbols), text)
    if kind == "stub":
        return macho(EXECUTABLE, count, {}, struct.pack("<IBBHQ", 1, 1, 0, 0, 0), text, STUBS)
    return dsym(kind, count, text)


sys.stdout.buffer.write(make(sys.argv[1], int(sys.argv[2]), b"n" * int(sys.argv[3])))
