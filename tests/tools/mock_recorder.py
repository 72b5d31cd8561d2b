"""What the stand-ins for xctrace and sample share."""

from __future__ import annotations

import signal
import time
from pathlib import Path
from typing import Callable


class Signals:
    """Counts signals, and names each in the file `signals`."""

    def __init__(self, folder: Path) -> None:
        self.count = 0
        self.log = folder / "signals"
        self.log.write_text("")
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self.take)

    def take(self, number: int, _: object) -> None:
        self.count += 1
        with open(self.log, "a") as log:
            print(signal.Signals(number).name, file=log)

    def wait(self, seconds: float, done: Callable[[], bool]) -> bool:
        """Until a signal, the time limit or `done`; true for the last."""
        deadline = time.monotonic() + seconds
        while not self.count and time.monotonic() < deadline:
            if done():
                return True
            time.sleep(0.01)
        return False
