"""One run of a synthetic bundle: its processes and threads, and values as stores hold them."""

from __future__ import annotations

import struct
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Sequence

from bundle_files import (
    NONE32,
    NONE64,
    Arrays,
    Column,
    Image,
    Instance,
    Store,
    Strings,
    int_keyed,
    keyed_archive,
    signature,
    signature_trailer,
    symbol_archive,
    write_file,
)

DEVICE = "00000000-0000-4000-8000-000000000000"
CACHE = uuid.UUID("CAC4ECAC-4ECA-4C4E-8CAC-4ECAC4ECAC4E")
CACHE_BASE = 0x180000000
SYMBOLS = "PFTPersistentSymbols"
START_TICKS = 10**12
START_DATE_NS = 1_700_000_000_123_000_000

# How many engineering types each release lists. The reader tells releases apart by this.
TYPE_COUNTS = {13: 216, 14: 240, 15: 249, 16: 254, 26: 281}

# The types that are 64 bits wide. So is any other that is written with a "!" after it.
WIDE_TYPES = """SampleTimestamp StartTime RecordedEventTimestamp Duration TimeSampleWeight
    CycleWeight ThreadID ThreadName KDebugArgument KDebugStringID PrototypeValue SizeInBytes
    PrototypeFixedDecimalValue ReturnLocation""".split()

PROFILE = (
    "time:SampleTimestamp thread:Thread process:Process core:CPUCore thread-state:ThreadState"
    " weight:{weight} stack:{stack}"
)
KDEBUG_CODES = "class:KDebugClass subclass:KDebugSubclass code:KDebugCode"
KDEBUG = (
    f"time:RecordedEventTimestamp thread:Thread {KDEBUG_CODES}"
    " arg1:KDebugArgument arg2:KDebugArgument arg3:KDebugArgument"
)
KDEBUG_STRINGS = (
    f"time:RecordedEventTimestamp raw-string:RawString raw-string-id:KDebugStringID {KDEBUG_CODES}"
)
THREAD_INFO = "time:RecordedEventTimestamp thread:Thread name:ThreadName main-thread:Boolean"
PROCESS_INFO = "time:RecordedEventTimestamp pid:ProcessID process-name:PrototypeString"


def number(value: int | str) -> int:
    """JSON has no hexadecimal, so a number may be given as a string."""
    return int(value, 0) if isinstance(value, str) else value


@dataclass
class Process:
    name: str
    path: str = ""
    images: list[Image] = field(default_factory=list)


@dataclass
class Thread:
    pid: int
    name: str


class Run:
    def __init__(self, run_number: int, release: int) -> None:
        self.number = run_number
        self.release = release
        self.template = "Time Profiler"
        self.duration = 0
        self.environment: dict[str, str] = {}
        self.clusters: dict[int, str] = {}
        self.processes: dict[int, Process] = {}
        self.threads: dict[int, Thread] = {}
        self.stores: list[Store] = []
        self.strings = Strings()
        self.arrays = Arrays()
        self.typed_arrays = Arrays()
        self.types = {"InvalidEngineering": 0}

    def add_store(self, schema: str, columns: str, settings: dict[str, Any]) -> Store:
        pairs = [column.split(":") for column in columns.split()]
        described = [Column(m, t.rstrip("!"), t in WIDE_TYPES or t[-1] == "!") for m, t in pairs]
        self.stores.append(Store(schema, described, settings))
        return self.stores[-1]

    def add_profile(self, cycles: bool = False) -> Store:
        columns = PROFILE.format(
            weight="CycleWeight" if cycles else "TimeSampleWeight",
            stack="TaggedBacktrace" if self.release >= 26 else "Backtrace",
        )
        return self.add_store("cpu-profile" if cycles else "time-profile", columns, {})

    def process(self, pid: int) -> int:
        return self.arrays.add([pid, self.strings.add("TODO")])

    def thread(self, tid: int) -> int:
        return self.arrays.add([tid, self.process(self.threads[tid].pid)])

    def backtrace(self, pid: int, stack: Sequence[int], tagged: bool, link: int = 0) -> int:
        """`stack` is the true pc, then return addresses."""
        if not stack:
            return NONE32
        top = [stack[0] + (self.release >= 14)] + ([link] if link else [])
        owner = self.process(pid) << 32
        callers = self.arrays.add(stack[1:]) if stack[1:] else NONE32
        plain = self.arrays.add([owner | self.arrays.add(top), owner | callers])
        return self.arrays.add([plain, 0]) if tagged else plain

    def location(self, image: str, offset: int | str) -> int:
        return self.arrays.add(struct.unpack(">QQ", uuid.UUID(image).bytes)) << 32 | number(offset)

    def stack(self, type_name: str, value: Any, pid: int) -> int:
        given = value if isinstance(value, dict) else {"stack": value}
        stack = [number(address) for address in given["stack"]]
        link = number(given.get("link", 0))
        if type_name != "CoreProfileCallstack":
            return self.backtrace(pid, stack, type_name == "TaggedBacktrace", link)
        return self.arrays.add([self.arrays.add(stack[1:]), stack[0], self.process(pid), link])

    def encode(self, type_name: str, value: Any, pid: int) -> int:
        """A value of the description as a field holds it."""
        raw = value.get("raw") if isinstance(value, dict) else None
        if raw is not None:
            return number(raw)
        if type_name == "Thread":
            return self.thread(value)
        if type_name == "Process":
            return self.process(value)
        if type_name in ("Backtrace", "TaggedBacktrace", "CoreProfileCallstack"):
            return self.stack(type_name, value, pid)
        if type_name == "ReturnLocation":
            return self.location(*value)
        if type_name == "TextBacktrace":
            return self.arrays.add([self.location(*item) for item in value])
        if isinstance(value, list) and all(isinstance(item, int) for item in value):
            return self.arrays.add(value)
        if isinstance(value, list):
            parts = [
                (self.types.setdefault(name, len(self.types)), self.encode(name, part, pid))
                for name, part in value
            ]
            return self.typed_arrays.add([half for part in parts for half in part])
        if isinstance(value, float):
            return round(value * 10**9) + 2**63 - 1
        return self.strings.add(value) if isinstance(value, str) else int(value)

    def add_row(self, store: Store, values: Sequence[Any]) -> None:
        cells = list(zip(store.columns, values))
        pids = [self.threads[v].pid for c, v in cells if c.type == "Thread" and isinstance(v, int)]
        store.add(
            [
                (NONE64 if column.wide else NONE32)
                if value is None
                else self.encode(column.type, value, pids[0] if pids else 0)
                for column, value in cells
            ]
        )

    def add_dyld_events(self) -> None:
        settings = {"codes": ["0x1f,0x05"]}
        events = self.add_store("kdebug", KDEBUG, settings)
        paths = self.add_store("kdebug-strings", KDEBUG_STRINGS, settings)
        for pid, tid in {thread.pid: tid for tid, thread in self.threads.items()}.items():
            for image in self.processes[pid].images:
                low, high = struct.unpack("<QQ", image.uuid.bytes)
                path_id = 0x70AC << 48 | self.strings.add(image.path)
                for time, code in (image.loaded, 0), (image.unloaded, 5):
                    if time is not None:
                        self.add_row(events, [time, tid, 31, 5, code, low, high, image.load])
                        self.add_row(events, [time, tid, 31, 5, code + 1, 0, path_id, 0])
                        self.add_row(paths, [time, image.path, path_id, 31, 5, code])

    def add_name_tables(self) -> None:
        threads = self.add_store("thread-info", THREAD_INFO, {})
        for tid, thread in self.threads.items():
            is_main = thread.name == "Main Thread"
            name = NONE64 if is_main else self.strings.add(thread.name) << 32 | self.thread(tid)
            threads.add([0, self.thread(tid), name, is_main])
        processes = self.add_store("process-info", PROCESS_INFO, {})
        for pid, process in self.processes.items():
            self.add_row(processes, [0, pid, process.name])

    def write(self, bundle: Path, compress: bool) -> None:
        self.add_dyld_events()
        if self.release >= 16:
            self.add_name_tables()
        core = bundle / f"corespace/run{self.number}/core"
        for index, store in enumerate(self.stores):
            store.write(core / f"stores/indexed-store-{index + 1}", compress)
        names = [*self.types]
        names += [f"Unused{i}" for i in range(len(names), TYPE_COUNTS[self.release])]
        types = keyed_archive({"root": [f"XR{name}TypeID" for name in names]})
        write_file(core / "uniquing/EngineeringTypes.etypes", types)
        self.strings.write(core / "uniquing/strings")
        self.arrays.write(core / "uniquing/arrayUniquer")
        self.typed_arrays.write(core / "uniquing/typedArrayUniquer")

    def form_data(self) -> dict[str, Any]:
        version = f"{self.release}.0 (synthetic)"
        target = next((process.name for process in self.processes.values()), "")
        data: dict[str, Any] = {
            "startTime": START_DATE_NS,
            "runningTime": self.duration,
            "mach_time_info": {DEVICE: [START_TICKS, 1, 1]},
            "target": {"displayName": target, "specifiedEnvironment": self.environment},
            "processDatas": [
                {"_pid": pid, "displayName": process.name, "specifiedEnvironment": self.environment}
                for pid, process in self.processes.items()
            ],
            "threadsByTID": int_keyed(
                {
                    tid: Instance("XRThread", {"tid": tid, "pid": t.pid, "preferredName": t.name})
                    for tid, t in self.threads.items()
                }
            ),
            "allObjects": [
                Instance(
                    "XRCore",
                    {
                        "$0": core,
                        "topology": Instance(
                            "DTCPUClusterInfo", {"_clusterFlags": "EP".find(letter) + 1}
                        ),
                    },
                )
                for core, letter in self.clusters.items()
            ],
        }
        arguments = " ".join(self.environment.values())
        if self.release == 13:
            data["symbolsByPid"] = int_keyed(
                {
                    pid: Instance(SYMBOLS, {"$2": signature(pid, process.images, START_TICKS)})
                    for pid, process in self.processes.items()
                }
            )
        if self.release < 15:
            data["recordingInfoSummary"] = [
                "Target Model: Synthetic",
                f"Arguments: {arguments}",
                "End reason: Target app exited",
                f"Instruments: {version}",
            ]
        else:
            info = {
                "_templateName": self.template,
                "_instrumentVersion": version,
                "_targetModel": "Synthetic",
                "_targetOperatingSystem": "0.0 (synthetic)",
                "_targetProcessName": target,
                "_endReason": "Target app exited",
                "_environment": self.environment,
                "_arguments": arguments,
            }
            data["runInfo"] = Instance("XRRunInfo", info)
        return data

    def symbol_stores(self, cache: dict[int, bytes]) -> dict[str, Instance]:
        """Also adds the signatures of shared images to `cache`."""
        stores = {}
        for pid, process in self.processes.items():
            own = [image for image in process.images if not image.shared]
            shared = {image.load - CACHE_BASE: image for image in process.images if image.shared}
            for offset, image in shared.items():
                cache[offset] = signature(0, [image], START_TICKS, CACHE_BASE)
            fields = {
                "$2": process.path,
                "dsc_load_addresses": list(shared),
                "com.apple.xray.symbolstore.signature": signature(pid, own, START_TICKS)
                + signature_trailer(CACHE, CACHE_BASE),
            }
            if process.images:
                stores[f"{DEVICE}.{pid}"] = Instance(SYMBOLS, fields)
        return stores


def form_template(runs: Sequence[Run], instruments: Sequence[str]) -> bytes:
    cache: dict[int, bytes] = {}
    data = {"$0": [run.number for run in runs], "$1": {run.number: run.form_data() for run in runs}}
    return keyed_archive(
        {
            "com.apple.xray.run.data": Instance("XRRunListData", data),
            "stubInfoByUUID": {name: {"name": name} for name in instruments},
            "com.apple.xray.symbolstoremanager.symbolstores": {
                run.number: run.symbol_stores(cache) for run in runs if run.release >= 15
            },
            "com.apple.xray.symbolstore.sharedcache.signatures": {str(CACHE).upper(): cache},
        }
    )


def write_symbols(bundle: Path, runs: Sequence[Run]) -> None:
    """One archive for each UUID, from the first image with it that has symbols."""
    chosen: dict[uuid.UUID, tuple[Image, int]] = {}
    for run in runs:
        for process in run.processes.values():
            for image in process.images:
                if image.uuid not in chosen or not chosen[image.uuid][0].symbols:
                    chosen[image.uuid] = image, 7 if run.release >= 15 else 1
    for identity, (image, version) in chosen.items():
        path = bundle / f"symbols/stores/{str(identity).upper()}.symbolsarchive"
        write_file(path, symbol_archive(image, version))
