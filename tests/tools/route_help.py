"""What each program's --help says about it: whether it reads, and which query options it takes."""

from __future__ import annotations

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

# These make recordings. Every other program must have a section "query:".
WRITERS = ("xt-bench", "xt-poll", "xt-record")


@dataclass(frozen=True)
class Program:
    name: str
    # The placeholder of each query option, or "" for a flag.
    query: dict[str, str]
    takes_many_files: bool


def parse_query(text: str) -> dict[str, str]:
    section = re.search(r"^query:(.*?)^examples:", text, re.MULTILINE | re.DOTALL)
    found = re.findall(r"(--[a-z][a-z0-9-]*)(?: ([^\s-]\S*))?", section[1] if section else "")
    return {name: placeholder.rstrip(",") for name, placeholder in found}


def read_programs(folder: Path) -> list[Program]:
    """The reading programs in that folder. Raises ValueError if one lists no query."""
    programs = []
    for path in sorted(folder.glob("xt-*")):
        if path.name not in WRITERS:
            text = subprocess.run([path, "--help"], capture_output=True, text=True).stdout
            programs.append(Program(path.name, parse_query(text), "[FILE...]" in text))
    lacking = [program.name for program in programs if not program.query]
    if lacking:
        raise ValueError(f"--help has no options under 'query:' in {', '.join(lacking)}")
    if not programs:
        raise ValueError(f"{folder} has no programs")
    return programs
