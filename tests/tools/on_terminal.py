#!/usr/bin/env python3
"""Runs each line of standard input as a command whose output and errors go to a terminal.

Prints "STATUS<tab>BYTES<tab>COMMAND" for each. Fails if the terminal got a control character, an
override of direction or broken UTF-8, other than tabs, newlines and the colours that xt uses.
"""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import subprocess
import sys
import tty

OWN = re.compile("\x1b\\[(?:[012]|3[1236])m|\r[^\r\n\x1b]*\x1b\\[K")
FORBIDDEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\udc80-\udcff]")


def shown_by(command: list[str]) -> tuple[int, bytes]:
    screen, terminal = os.openpty()
    tty.setraw(terminal)
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "400"}
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=terminal, stderr=terminal, env=environment
    ) as child:
        os.close(terminal)
        shown = b""
        # At the end Linux gives an error, and macOS nothing.
        with contextlib.suppress(OSError):
            while block := os.read(screen, 65536):
                shown += block
    os.close(screen)
    return child.returncode, shown


def main() -> int:
    failed = False
    for line in os.fsdecode(sys.stdin.buffer.read()).split("\n")[:-1]:
        status, shown = shown_by(shlex.split(line))
        text = OWN.sub("", shown.decode(errors="surrogateescape"))
        print(status, len(shown), ascii(line), sep="\t")
        if found := FORBIDDEN.search(text):
            failed = True
            near = text[max(found.start() - 40, 0) : found.end() + 20]
            print(f"{line!a} showed {near!a}", file=sys.stderr)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
