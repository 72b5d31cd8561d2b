"""The query options to try on an input, with values that are taken from its own rows."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from dataclasses import dataclass

from route_inputs import LOAD_ADDRESS, Input, Options
from route_shell import Command, Shell

# The stage that each option belongs to. Any other option is taken for a filter.
SOURCE = ("--table", "--run", "--via")
READING = (*SOURCE, "--toc", "--all-states")
BINARIES = ("--binary", "--dsym", "--search")
NAMING = (*BINARIES, "--images", "--load-address", "--arch", "--wasm", "--optional-names")
WEIGHING = ("--metric",)

COMBINATIONS = (
    "--from --to",
    "--thread --from",
    "--process --to",
    "--pid --core",
    "--focus --hide",
    "--ignore --only-image",
    "--hide --no-inlines",
    "--during --thread",
    "--all-states --thread",
    "--all-states --focus",
    "--run --table",
    "--run --from",
    "--toc --from",
    "--toc --metric",
    "--event --metric",
    "--event --from",
)

# For an input that has nothing which the option could choose. Every route must then refuse alike.
UNFIT_BY_PLACEHOLDER = {"TIME": "1s", "RE": "main", "NAME": "nothing", "N": "1"}
UNFIT_BY_OPTION = {
    "--toc": "toc.xml",
    "--binary": "bin/demo",
    "--dsym": "bin/demo.dSYM",
    "--search": "bin",
    "--images": "kdebug.xml",
    "--load-address": LOAD_ADDRESS,
    "--arch": "arm64",
    "--wasm": "app.wasm",
    "--during": "hangs",
}


@dataclass(frozen=True)
class Question:
    # The same on every input, such as "NAMES --from".
    shape: str
    options: Options
    # Whether the input has what the options choose, so that an answer is likely.
    fits: bool


def spell(options: Options) -> list[str]:
    return [word for option in options for word in option if word]


class Rows:
    """An input's samples, or else the rows of its table."""

    def __init__(self, shell: Shell, source: Input, names: Options) -> None:
        def read(*words: str) -> list[dict[str, str]]:
            table = ["--table", source.table] if source.table else []
            result = shell.run(Command((shlex.join([*words, *table, source.path]),)))
            text = shell.read(result.output).decode() if result.status == 0 else ""
            lines = [line.split("\t") for line in text.split("\n")[:-1]]
            return [dict(zip(lines[0], line)) for line in lines[1:]]

        self.source = source
        samples = read("xt-symbolize", *spell(names)) if names else read("xt-samples")
        exported = read("xt-export")
        self.are_samples = bool(samples)
        self.rows = samples or exported
        self.table = exported[0].get("schema", "") if exported and source.has_tables else ""
        events = read("xt-samples", "--events") if samples else []
        self.counter = next((row["number"] for row in events if row["kind"] == "counter"), "")

    def commonest(self, column: str) -> list[str]:
        counts = Counter(row.get(column, "") for row in self.rows)
        return [value for value, _ in counts.most_common() if value and "\\" not in value]

    def time(self, option: str) -> str:
        found = {int(time) for time in self.commonest("time") or self.commonest("start")}
        quarters = {"--from": 1, "--to": 3}.get(option, 2)
        return f"{sorted(found)[len(found) * quarters // 4]}ns" if len(found) > 1 else ""

    def pattern(self, option: str) -> str:
        names = self.commonest("image" if "image" in option else "function")
        if option == "--hide":
            # An inlined function is the hard case, as looking its address up brings it back.
            inlined = [row["function"] for row in self.rows if row.get("addrs", "").endswith("i")]
            names = inlined or names
        names = [name for name in names if not re.search(r"(^|\+)0x", name)]
        if option == "--ignore":
            names = names[1:]
        return "^" + re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", names[0]) + "$" if names else ""

    def fitting_value(self, option: str, placeholder: str) -> str:
        if option in self.source.values:
            return self.source.values[option]
        if placeholder == "TIME":
            return self.time(option)
        if placeholder == "RE":
            return self.pattern(option)
        known = {
            "--table": self.table,
            "--run": "1" if self.source.has_tables else "",
            "--via": "bundle" if self.source.is_bundle else "",
            "--metric": self.counter,
            # The commonest event is the default, so asking for it would show little.
            "--event": "".join(self.commonest("event")[-1:]),
        }
        return known.get(option, "".join(self.commonest(option[2:])[:1]))

    def ask(self, option: str, placeholder: str) -> Question:
        """Raises ValueError if there is no value to give the option."""
        if not placeholder:
            return Question(option, ((option, ""),), self.are_samples)
        value = self.fitting_value(option, placeholder)
        if value:
            return Question(option, ((option, value),), True)
        first = re.split(r"[|\[]", placeholder)[0]
        value = UNFIT_BY_OPTION.get(option, UNFIT_BY_PLACEHOLDER.get(first, ""))
        if not value and first.islower():
            value = first
        if not value:
            raise ValueError(f"no value for {option} {placeholder}; add one to route_questions.py")
        return Question(option, ((option, value),), False)


def combine(*parts: Question) -> Question:
    return Question(
        " ".join(part.shape for part in parts),
        tuple(option for part in parts for option in part.options),
        all(part.fits for part in parts),
    )


def questions(shell: Shell, plain: Rows, query: dict[str, str]) -> list[Question]:
    """No option, each option, the combinations, and the input's names with each other option."""

    def ask(rows: Rows, shapes: list[str]) -> list[Question]:
        return [
            combine(*(rows.ask(option, query[option]) for option in shape.split()))
            for shape in shapes
            if all(option in query for option in shape.split())
        ]

    found = [Question("", (), True), *ask(plain, [*query, *COMBINATIONS])]
    if plain.source.names:
        names = Question("NAMES", plain.source.names, True)
        others = [option for option in query if option not in NAMING]
        named = Rows(shell, plain.source, names.options)
        found += [names, *(combine(names, q) for q in ask(named, [*others, *COMBINATIONS]))]
    return found
