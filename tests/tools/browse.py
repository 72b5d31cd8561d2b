#!/usr/bin/env python3
"""browse.py FILE.svg STEP...: uses a flame graph in headless Chromium, with real mouse and keys.

A step is one of these. An error in the page's script is a failure.
    click NAME, hover NAME    the first visible frame of that name, or "#ID"
    type TEXT, press KEY      KEY is as the DOM names it
    text ID                   prints the text of that element
    frames [CLASS]            prints "NAME X WIDTH" for each visible frame
    labels                    prints the labels on one line
    eval EXPRESSION           prints its value
    screenshot FILE.png
"""

from __future__ import annotations

import base64
import fcntl
import json
import os
import select
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage --remote-debugging-pipe"""
WINDOW = {"width": 1200, "height": 800, "deviceScaleFactor": 1, "mobile": False}
PATIENCE_SECONDS = 120

VISIBLE = """[...document.querySelectorAll("#frames rect%s")]
    .filter(rect => getComputedStyle(rect).display !== "none")"""
NAME = r"rect.textContent.split('\n')[0]"


class Browser:
    """The DevTools protocol: JSON ended by NUL, into descriptor 3 and out of 4."""

    def __init__(self, profile: str) -> None:
        commands, self.commands = os.pipe()
        self.answers, answers = os.pipe()

        def hand_over() -> None:
            ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (commands, answers)]
            os.dup2(ends[0], 3)
            os.dup2(ends[1], 4)

        self.process = subprocess.Popen(
            ["chromium", *FLAGS.split(), f"--user-data-dir={profile}"]
            + (["--no-sandbox"] if os.geteuid() == 0 else []),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            close_fds=False,
            preexec_fn=hand_over,
        )
        os.close(commands)
        os.close(answers)
        self.unread = b""
        self.events: set[str] = set()
        self.session: dict[str, str] = {}

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            ready = select.select([self.answers], [], [], PATIENCE_SECONDS)[0]
            if not ready or not (data := os.read(self.answers, 1 << 20)):
                sys.exit("chromium does not answer")
            self.unread += data
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        self.events.add(message.get("method", ""))
        if "error" in message or b'"exceptionDetails"' in text:
            sys.exit(text.decode())
        return message

    def call(self, method: str, **params: Any) -> Any:
        message = {"id": 1, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while "result" not in (answer := self.receive()):
            pass
        return answer["result"]

    def open(self, path: str) -> None:
        page = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **page)
        self.call("Emulation.setDeviceMetricsOverride", **WINDOW)
        self.call("Runtime.enable")
        self.call("Page.enable")
        self.events.clear()
        self.call("Page.navigate", url=Path(path).resolve().as_uri())
        while "Page.loadEventFired" not in self.events:
            self.receive()

    def close(self) -> None:
        """Chromium ends when its pipe does."""
        os.close(self.commands)
        try:
            self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()

    def evaluate(self, expression: str) -> Any:
        """After the next paint, by when the page has seen any scrolling."""
        later = f"new Promise(requestAnimationFrame).then(() => {expression})"
        answer = self.call(
            "Runtime.evaluate", expression=later, awaitPromise=True, returnByValue=True
        )
        return answer["result"].get("value")

    def point_at(self, name: str, *events: str) -> None:
        element = (
            f"document.querySelector('{name}')"
            if name.startswith("#")
            else f"{VISIBLE % ''}.find(rect => {NAME} === {json.dumps(name)})"
        )
        box = self.evaluate(f"{element}.getBoundingClientRect().toJSON()")
        place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        for event in events:
            self.call("Input.dispatchMouseEvent", type=event, button="left", clickCount=1, **place)

    def press(self, key: str) -> None:
        text = key if len(key) == 1 else ""
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=text)
        self.call("Input.dispatchKeyEvent", type="keyUp", key=key)


def take_step(browser: Browser, verb: str, what: str) -> None:
    if verb == "click":
        browser.point_at(what, "mousePressed", "mouseReleased")
    elif verb == "hover":
        browser.point_at(what)
    elif verb == "press":
        browser.press(what)
    elif verb == "type":
        for character in what:
            browser.press(character)
    elif verb == "text":
        print(browser.evaluate(f"document.getElementById('{what}').textContent"))
    elif verb == "frames":
        facts = f"rect => [{NAME}, rect.getBBox().x, rect.getBBox().width]"
        for name, x, width in browser.evaluate(f"{VISIBLE % (what and '.' + what)}.map({facts})"):
            print(name, round(x), round(width))
    elif verb == "labels":
        labels = "[...document.querySelectorAll('#labels text')].map(text => text.textContent)"
        print(*browser.evaluate(labels))
    elif verb == "eval":
        print(browser.evaluate(what))
    elif verb == "screenshot":
        browser.evaluate("0")
        Path(what).write_bytes(base64.b64decode(browser.call("Page.captureScreenshot")["data"]))
    else:
        sys.exit(f"no step is called {verb}")


def main() -> None:
    with tempfile.TemporaryDirectory() as profile:
        browser = Browser(profile)
        try:
            browser.open(sys.argv[1])
            for step in sys.argv[2:]:
                verb, _, what = step.partition(" ")
                take_step(browser, verb, what)
        finally:
            browser.close()


if __name__ == "__main__":
    main()
