#!/usr/bin/env python3
"""usage: poll_server.py PORT_FILE [PEM]

Serves on 127.0.0.1, at a port that the system chooses and PORT_FILE then holds, until it is ended.
Each request's path and headers are logged on standard output as a line of JSON.
With a file that holds a key and its certificate, it speaks https.

/status            counters that rise with each request
/slow?s=SECONDS    the same, late (default 30)
/flaky             the same, but every second request gets a 503
/drip              a body that never ends
/huge, /bomb       64 MiB of JSON, and 4 MiB gzipped to a few kB
/html, /empty      not JSON
/fail?code=N       that status (default 500)
/drop, /cut        closes before the answer, and in the middle of it
/redirect?to=URL   a 302 (default /status)
/loop              a 302 to itself
/echo              the request's path, query, headers and login
/file/NAME         that file of the working directory
"""

import base64
import collections
import gzip
import json
import os
import socketserver
import ssl
import sys
import time
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

requests: "collections.Counter[str]" = collections.Counter()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: object) -> None:
        pass

    def begin(self, status: int, size: int, **headers: str) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(size))
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def answer(self, body: bytes, status: int = 200, **headers: str) -> None:
        self.begin(status, len(body), **headers)
        self.wfile.write(body)

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        route, query = url.path, dict(parse_qsl(url.query))
        request = {"path": self.path, "query": query, "headers": dict(self.headers)}
        os.write(1, json.dumps(request).encode() + b"\n")
        requests[route] += 1
        count = requests[route]

        if route == "/flaky" and count % 2 == 0:
            self.answer(b"{}", 503)
        elif route in ("/status", "/slow", "/flaky"):
            time.sleep(float(query.get("s", 30)) if route == "/slow" else 0)
            status = {"requests": count, "height": str(1000 + count), "state": "ok",
                      "queue": {"depth": 2 * count, "workers": [count, 1]}}
            self.answer(json.dumps(status, indent=1).encode())
        elif route == "/drip":
            self.begin(200, 10000)
            for _ in range(10000):
                self.wfile.write(b" ")
                time.sleep(0.02)
        elif route == "/huge":
            self.begin(200, (64 << 20) + 3)
            for part in [b"["] + [b"0," * (32 << 10)] * 1024 + [b"0]"]:
                self.wfile.write(part)
        elif route == "/bomb":
            self.answer(BOMB, Content_Encoding="gzip")
        elif route == "/html":
            self.answer(b"<html><h1>It works</h1></html>", Content_Type="text/html")
        elif route == "/empty":
            self.answer(b"")
        elif route == "/fail":
            self.answer(b'{"error": "no"}', int(query.get("code", 500)))
        elif route in ("/drop", "/cut"):
            if route == "/cut":
                self.begin(200, 100)
                self.wfile.write(b"12")
            self.close_connection = True
        elif route in ("/redirect", "/loop"):
            to = route if route == "/loop" else query.get("to", "/status")
            self.answer(b"moved", 302, Location=to)
        elif route == "/echo":
            scheme, _, login = self.headers.get("Authorization", "").partition(" ")
            request["login"] = base64.b64decode(login).decode() if scheme == "Basic" else login
            self.answer(json.dumps(request).encode())
        elif route.startswith("/file/"):
            self.answer(Path(Path(route).name).read_bytes())
        else:
            self.answer(b"{}", 404)


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def handle_error(self, request: object, client_address: object) -> None:
        """A client that gives up is what most routes are for."""
        if not isinstance(sys.exc_info()[1], (ConnectionError, ssl.SSLError)):
            raise


BOMB = gzip.compress(b"[" + b"0," * (2 << 20) + b"0]", 1)

if __name__ == "__main__":
    with Server(("127.0.0.1", 0), Handler) as server:
        if len(sys.argv) > 2:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(sys.argv[2])
            server.socket = context.wrap_socket(server.socket, server_side=True)
        Path(sys.argv[1] + ".new").write_text(f"{server.server_address[1]}\n")
        os.replace(sys.argv[1] + ".new", sys.argv[1])
        server.serve_forever()
