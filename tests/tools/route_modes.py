"""The ways to run each program, by its own options. A program that is not listed runs with none."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass

OWN_OPTIONS = {
    "xt-allocs": ["", "--by caller --duration 10s"],
    "xt-annotate": ["", "--mode source"],
    "xt-check": [
        "'self_pct < 40' 'total_pct <= 100'",
        "'self < 700ms'",
        "'sum(self_pct) < 99'",
        "'thread=worker: self_pct < 20'",
        "'cpu_ms_per_s < 500'",
        "'self_pct < 90' 'cpu_samples > 10'",
        "'hang_count == 0'",
        "'duration < 250ms' 'hang_count == 0'",
        "'instr_mps < 20'",
    ],
    "xt-compare": ["", "--by thread --fail-above 5", "--normalize rate"],
    "xt-flame": ["--title T", "--title T --by category --invert"],
    "xt-fold": ["", "--threads --images --count"],
    "xt-power": ["", "--series"],
    "xt-samples": ["", "--merge", "--events"],
    "xt-summary": ["", "--worst 0 --duration 10s"],
    "xt-timeline": ["--bucket 250ms", "--by thread --bucket 1s"],
    "xt-top": ["", "0 --by line", "--by thread", "0 --by image", "--by category", "--tree"],
}

# These read every table of a recording, or choose another than xt-export does.
READ_ALL_TABLES = ("xt-allocs", "xt-check", "xt-compare", "xt-power", "xt-report", "xt-summary")


@dataclass(frozen=True)
class Mode:
    program: str
    own: str

    @property
    def words(self) -> list[str]:
        return [self.program, *shlex.split(self.own)]

    @property
    def reads_all_tables(self) -> bool:
        return self.program in READ_ALL_TABLES

    @property
    def lists_tables(self) -> bool:
        """Whether the output is about the input's own tables, which a stream made of it lacks."""
        return self.own == "--events"

    @property
    def has_two_sides(self) -> bool:
        return self.program == "xt-compare"

    @property
    def needs_binary(self) -> bool:
        return self.program == "xt-annotate"

    def without_input_name(self, output: bytes) -> bytes:
        if self.program != "xt-report":
            return output
        output = re.sub(rb"\A# Profile report.*\n| Checksum \w+\.(?= -->)", b"", output)
        return re.sub(rb"(?ms)^## The run\n.*?(?=^## |^<!--|\Z)", b"", output)


def modes(program: str) -> list[Mode]:
    return [Mode(program, own) for own in OWN_OPTIONS.get(program, [""])]
