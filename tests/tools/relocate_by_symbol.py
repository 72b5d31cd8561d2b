"""Rewrites a Mach-O object so that its DWARF points at code by symbol, and not by section.

Other assemblers than LLVM's write such relocations.
"""

import struct
import sys
from pathlib import Path

SEGMENT, SYMBOL_TABLE = 0x19, 0x02
EXTERNAL_IN_SECTION, BY_SYMBOL, TEXT = 0x0F, 1 << 27, 1

path = Path(sys.argv[1])
data = bytearray(path.read_bytes())
sections: list[tuple[int, int, int]] = []
functions: list[tuple[int, int]] = []
at = 32
for _ in range(struct.unpack_from("<I", data, 16)[0]):
    command, size, table, count = struct.unpack_from("<4I", data, at)
    if command == SEGMENT:
        for header in range(at + 72, at + size, 80):
            if data[header + 16 :].startswith(b"__DWARF"):
                start, _, table, count = struct.unpack_from("<4I", data, header + 48)
                sections.append((start, table, count))
    elif command == SYMBOL_TABLE:
        for index in range(count):
            _, kind, section, _, address = struct.unpack_from("<IBBHQ", data, table + 16 * index)
            if kind == EXTERNAL_IN_SECTION and section == TEXT:
                functions.append((address, index))
    at += size

for start, table, count in sections:
    for entry in range(table, table + 8 * count, 8):
        offset, bits = struct.unpack_from("<II", data, entry)
        if bits & (BY_SYMBOL | 0xFFFFFF) == TEXT:
            (target,) = struct.unpack_from("<Q", data, start + offset)
            address, index = max(pair for pair in functions if pair[0] <= target)
            struct.pack_into("<Q", data, start + offset, target - address)
            struct.pack_into("<I", data, entry + 4, bits - TEXT + BY_SYMBOL + index)
path.write_bytes(data)
