"""Runs shell pipelines one stage at a time, and runs a stage only once on the same bytes."""

from __future__ import annotations

import hashlib
import os
import signal
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

TIME_LIMIT_S = 60


@dataclass(frozen=True)
class Command:
    stages: tuple[str, ...]
    # Commands that make the files which the stages read.
    setup: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "; ".join([*self.setup, " | ".join(self.stages)])


@dataclass(frozen=True)
class Result:
    status: int
    # The digest of standard output, or "" if there was none.
    output: str
    errors: str

    @property
    def crashed(self) -> bool:
        return self.status not in (0, 1, 2)


def digest(data: bytes) -> str:
    return hashlib.sha1(data).hexdigest()[:16]


class Shell:
    """Safe to use from several threads."""

    def __init__(self, folder: Path, programs: Path) -> None:
        self.folder = folder
        self.outputs = folder / "outputs"
        self.outputs.mkdir()
        self.environment = {
            **{k: v for k, v in os.environ.items() if not k.startswith(("MAKE", "MFLAGS", "XT_"))},
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "LC_ALL": "C",
            "XCTRACE": "/nonexistent/xctrace",
        }
        self.results: dict[tuple[str, str | None], Result] = {}
        self.locks: dict[tuple[str, str | None], threading.Lock] = {}

    def read(self, output: str) -> bytes:
        return (self.outputs / output).read_bytes() if output else b""

    def run(self, command: Command) -> Result:
        """The last stage's result, as without pipefail, unless something before it crashed."""
        for line in command.setup:
            result = self.stage(line, None)
            if result.crashed:
                return result
        result = self.stage(command.stages[0], None)
        errors = result.errors
        for line in command.stages[1:]:
            if result.crashed:
                break
            failed_before = result.status == 2
            result = self.stage(line, result.output)
            errors = errors if failed_before else result.errors
        return Result(result.status, result.output, errors)

    def stage(self, line: str, piped: str | None) -> Result:
        key = (line, piped)
        with self.locks.setdefault(key, threading.Lock()):
            if key not in self.results:
                self.results[key] = self.execute(line, piped)
            return self.results[key]

    def execute(self, line: str, piped: str | None) -> Result:
        with subprocess.Popen(
            line,
            shell=True,
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL if piped is None else subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as child:
            try:
                data, errors = child.communicate(self.read(piped or "") or None, TIME_LIMIT_S)
            except subprocess.TimeoutExpired:
                os.killpg(child.pid, signal.SIGKILL)
                data, errors = b"", f"still running after {TIME_LIMIT_S} s".encode()
        output = digest(data) if data else ""
        if data and not (self.outputs / output).exists():
            part = self.outputs / f"part-{threading.get_ident()}"
            part.write_bytes(data)
            part.replace(self.outputs / output)
        return Result(child.returncode, output, errors.decode(errors="replace"))
