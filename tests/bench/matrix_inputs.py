"""The inputs of the matrix: how each is made at a size, and the yardstick that reads it."""

from __future__ import annotations

import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from harness import cached

HERE = Path(__file__).resolve().parent
PYTHON = f"{shlex.quote(sys.executable)} -B {shlex.quote(str(HERE))}"
DATA = shlex.quote(str(HERE.parent / "data"))
SOURCES = [*HERE.glob("generate*"), HERE / "rows_v8.py", Path(__file__)]

XMLWF = "xmlwf {}"
AWK = "awk '{{ words += NF }} END {{ print words }}' {}"


class Input(NamedTuple):
    """In `recipe`, $MB and $BYTES are the size, and @NAME is another input at that size."""

    recipe: str
    yardstick: str = XMLWF
    twin: str = ""  # an export of the same samples
    packed: bool = False  # its size, and what the yardstick reads, are those of its twin


def rows_of(generator: str, row_bytes: int) -> Input:
    return Input(f"{generator} --rows $((BYTES / {row_bytes})) 2>/dev/null >$OUT")


def head_of(command: str) -> Input:
    cut = "awk -v left=$BYTES '(left -= length + 1) < 0 { exit } 1'"
    return Input(f"{cut} <({command}) >$OUT", AWK)


def text(kind: str, yardstick: str = AWK) -> Input:
    return Input(f"{PYTHON}/generate_text.py {kind} $MB >$OUT", yardstick)


def bundle(twin: str) -> Input:
    recipe = f"xt-samples @{twin} | {PYTHON}/../tools/write_bundle.py --stream - $OUT"
    return Input(recipe, twin=twin, packed=True)


INDENT = """awk '{ gsub(/></, ">\\n        <") } 1'"""
REPEAT = "awk 'NR == 1; NR > 1 { rows = rows $0 ORS } END { for (;;) printf \"%s\", rows }'"
INPUTS = {
    "app.xml": rows_of("generate app", 650),
    "hot.xml": rows_of("generate hot", 200),
    "distinct.xml": rows_of("generate distinct", 950),
    "names.xml": rows_of("generate names", 240),
    "threads.xml": rows_of("generate threads", 350),
    "raw.xml": rows_of("generate raw", 600),
    "xcode26.xml": rows_of("generate app --dialect C", 700),
    "xcode27.xml": rows_of("generate app --dialect D", 650),
    "indented.xml": Input(f"{INDENT} @app.xml >$OUT", twin="app.xml"),
    "app.xml.gz": Input("gzip -1 <@app.xml >$OUT", twin="app.xml", packed=True),
    "app.trace": bundle("app.xml"),
    "hot.trace": bundle("hot.xml"),
    "app.tsv": head_of("xt-samples @app.xml"),
    "hot.tsv": head_of("xt-samples @hot.xml"),
    "names.tsv": head_of("xt-samples @names.xml"),
    "threads.tsv": head_of("xt-samples @threads.xml"),
    "raw.tsv": head_of("xt-samples @raw.xml"),
    "demo.tsv": head_of(f"xt-samples {DATA}/demo.trace 2>/dev/null | {REPEAT}"),
    "app.ndjson": head_of("xt-samples --json @app.xml"),
    "hot.ndjson": head_of("xt-samples --json @hot.xml"),
    "escapes.tsv": head_of("xt-samples @app.xml | sed 's/Tile/[u8\\\\x3b 4]/g'"),
    "escapes.ndjson": head_of("xt-samples --json @escapes.tsv"),
    "app.folded": head_of("xt-fold @distinct.xml"),
    "perf.txt": text("perf"),
    "sample.txt": text("sample"),
    "copy.txt": text("copy"),
    "v8.cpuprofile": Input(f"{PYTHON}/rows_v8.py $MB >$OUT", "parse_json {}"),
    "signposts.xml": rows_of("generate_table --kind signposts", 400),
    "gpu.xml": rows_of("generate_table --kind gpu", 400),
    "allocs.xml": rows_of("generate_allocs", 280),
    "power.xml": text("power", XMLWF),
    "signposts.tsv": head_of("generate_table --rows $BYTES | xt-export"),
    "signposts.ndjson": head_of("generate_table --rows $BYTES | xt-export --json"),
    "allocs.tsv": head_of("generate_allocs --rows $((BYTES / 100)) 2>/dev/null | xt-export"),
    "power.tsv": Input("xt-export @power.xml >$OUT", AWK),
    "spaced.ndjson": Input("sed 's/[,:]/& /g' @power.ndjson >$OUT", AWK),
    "power.ndjson": Input("xt-export --json @power.xml >$OUT", AWK),
}


def made(name: str, megabytes: float) -> str:
    """The path of that input, which has about that size."""
    recipe = re.sub(r"@([\w.]+)", lambda other: made(other[1], megabytes), INPUTS[name].recipe)
    sizes = f"MB={megabytes:g} BYTES={int(megabytes * 1e6)}"
    return cached(f"{megabytes:g}MB-{name}", f"{sizes}; {recipe}", SOURCES)
