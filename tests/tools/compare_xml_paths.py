#!/usr/bin/env python3
"""compare_xml_paths.py DESCRIPTION.json TRIALS

Changes synthetic exports at random, and fails unless xt-export gives the same output, message and
status with its recogniser as with expat alone.
"""

from __future__ import annotations

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

from write_export import Exporter

# Put between tags, most of these leave the XML well formed; anywhere else, few do.
INSERTS = [
    *(b" ", b"\n  ", b"\r\n", b"\r", b"\t", b"text", b"]]", b"]]>", b">", b"<", b"&", b'"', b"'"),
    *(b"&amp;", b"&#65;", b"&#1;", b"&nope;", b"\x00", b"\x01", b"\x7f", b"\xff", b"\xe2\x86"),
    *("←".encode(), b"\xef\xbf\xbe", b"<!-- <row> -->", b"<!--", b"<![CDATA[<sentinel/>]]>"),
    *(b"<![CDATA[", b"<?pi <row> ?>", b"<sentinel/>", b"<row>", b"</row>", b"<row/>", b"</node>"),
    *(b'<frame ref="1"/>', b'<x id="1">1</x>', b' id="2"', b' ref="2"', b' fmt="x"', b"9" * 18),
    *(b"</trace-query-result>", b"<a-very-long-name-of-a-tag/>", b"<a-very-long-name-of-a-tog/>"),
]
REWRITES = [
    (rb"/>", b" />"),
    (rb"></", b">\n</"),
    (rb"(</[\w-]+)>", rb"\1 >"),
    (rb'="(\d+)"', rb"='\1'"),
    (rb'<([\w-]+) (ref="\d+")/>', rb"<\1 \2></\1>"),
    (rb'(id="\d+") (fmt="[^"]*")', rb"\2 \1"),
    (rb'ref="', b'ref="0'),
    (rb'name="', b'name="&lt;&amp;&quot;&apos;&gt;'),
    (rb'(<source line="\d+)"', rb'\1" line="1"'),
    (rb'(id="\d+") (name="[^"]*")', rb"\2 \1"),
    (rb">(\d)", rb">&#x3\1;"),
]


def change(text: bytes, draw: random.Random) -> bytes:
    kind = draw.randrange(10)
    at = draw.randrange(len(text) + 1)
    if kind < 3:
        pattern, replacement = draw.choice(REWRITES)
        return re.sub(pattern, lambda m: m.expand(replacement) if draw.random() < 0.3 else m[0], text)
    if kind < 7:
        at = text.rfind(b">", 0, at) + 1
    if kind < 9:
        return text[:at] + draw.choice(INSERTS) + text[at:]
    return text[:at] + text[at + draw.choice([1, 5, len(text)]) :]


def export(way: str) -> tuple[int, bytes, bytes]:
    done = subprocess.run(
        ["xt-export", "case.xml"], env={**os.environ, "XT_XML": way}, capture_output=True, check=False
    )
    return done.returncode, done.stdout, done.stderr


def main() -> None:
    runs = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))["runs"]
    long = Exporter("16").document(runs).encode()
    runs[0]["samples"] = [{**sample, "repeat": 2} for sample in runs[0]["samples"][:6]]
    seeds = [Exporter(dialect).document(runs).encode() for dialect in ("14", "16", "26", "27", "kperf")]
    statuses = []
    for trial in range(int(sys.argv[2])):
        draw = random.Random(trial)
        text = draw.choice(seeds) if trial % 50 else long
        for _ in range(draw.randint(1, 3)):
            text = change(text, draw)
        Path("case.xml").write_bytes(text)
        fast, plain = export(""), export("expat")
        if fast != plain or fast[0] not in (0, 2):
            sys.exit(f"trial {trial}: {fast[0]} {fast[2]!r}, but with expat {plain[0]} {plain[2]!r}")
        statuses.append(fast[0])
    if min(statuses.count(0), statuses.count(2)) < len(statuses) / 5:
        sys.exit("the trials should hold both good and bad exports")


if __name__ == "__main__":
    main()
