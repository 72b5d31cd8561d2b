#!/usr/bin/env python3
"""cases.py NAME COUNT: on standard output, a small file that refers to one thing COUNT times."""

from __future__ import annotations

import struct
import sys
from collections.abc import Sequence

UNIT_WITH_CODE = b"\x01\x11\x01\x11\x01\x12\x01\x10\x17\0\0"


def plist(values: Sequence[bytes]) -> bytes:
    """Its first value is the top one, and references are four bytes."""
    body, offsets = bytearray(b"bplist00"), bytearray()
    for value in values:
        offsets += struct.pack(">I", len(body))
        body += value
    return bytes(body + offsets + struct.pack(">6xBBQQQ", 4, 4, len(values), 0, len(body)))


def arrays(depth: int, width: int) -> bytes:
    levels = [bytes([0xA0 + width]) + struct.pack(">I", i + 1) * width for i in range(depth)]
    return plist([*levels, b"\xa0"])


def macho(sections: Sequence[tuple[str, bytes]], copies: int = 1) -> bytes:
    """A dSYM with code at 0 to 0x100000, whose headers name each section that many times."""

    def segment(name: bytes, count: int, size: int) -> bytes:
        return struct.pack("<II16s4Q8xI4x", 0x19, 72 + 80 * count, name, 0, 1 << 20, 0, size, count)

    start = 32 + 24 + 2 * 72 + 80 * len(sections) * copies
    headers = body = b""
    for name, content in sections:
        place = (0, len(content), start + len(body))
        headers += struct.pack("<16s16sQQI28x", f"__debug_{name}".encode(), b"__DWARF", *place)
        body += content
    commands = struct.pack("<II", 0x1B, 24) + b"u" * 16 + segment(b"__TEXT", 0, 0)
    commands += segment(b"__DWARF", len(sections) * copies, start + len(body)) + headers * copies
    return struct.pack("<8I", 0xFEEDFACF, 0x100000C, 0, 10, 3, len(commands), 0, 0) + commands + body


def table(content: bytes) -> bytes:
    return struct.pack("<IH", len(content) + 2, 4) + content


def unit(start: int, entries: bytes = b"", abbreviations: int = 0) -> bytes:
    """Its code is the 16 bytes from `start`."""
    return table(struct.pack("<IBBQQI", abbreviations, 8, 1, start, start + 16, 0) + entries)


def dwarf(info: bytes, abbrev: bytes, line: bytes = b"", ranges: bytes = b"") -> bytes:
    lines = table(struct.pack("<I8B", 8, 1, 1, 1, 0, 2, 1, 0, 0) + line)
    return macho([("info", info), ("abbrev", abbrev + b"\0"), ("line", lines), ("ranges", ranges)])


def case(name: str, count: int) -> bytes:
    if name == "shared-arrays":
        return arrays(count, 2)
    if name == "nested-arrays":
        return arrays(count, 1)
    if name == "sections":
        return macho([("str", bytes(100_000))], count)
    if name == "ranges":
        pairs = struct.pack("<QQ", 1, 2) * count + bytes(16)
        function = b"\x02\x2e\0\x55\x17\0\0"
        return dwarf(unit(0, b"\x02\0\0\0\0" * count), UNIT_WITH_CODE + function, ranges=pairs)
    if name == "fields":
        function = b"\x02\x2e\0" + b"\x3f\x19" * count + b"\0\0"
        return dwarf(unit(0, b"\x02" * count), UNIT_WITH_CODE + function)
    if name == "lines":
        return dwarf(b"".join(unit(16 * i) for i in range(count)), UNIT_WITH_CODE, b"\x04" * 100_000)
    if name == "abbreviations":
        units = (unit(16 * i, abbreviations=i * len(UNIT_WITH_CODE)) for i in range(count))
        return dwarf(b"".join(units), UNIT_WITH_CODE * count)
    sys.exit(f"cases.py: no case is called {name}")


if __name__ == "__main__":
    sys.stdout.buffer.write(case(sys.argv[1], int(sys.argv[2])))
