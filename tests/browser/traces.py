"""Writes small DFTracer traces."""

import json
from pathlib import Path

HOSTILE = "</script><img onerror=alert(1) src=x>"
RANKS = 8
PHASES = 6
PERIOD_SECONDS = 20
SLOW_RANK = 5


class Trace:
    """The calls of one rank, each starting when the one before has ended."""

    def __init__(self, rank: int, node: str = "node1", node_hash: int = 1):
        self.rank = rank
        self.node_hash = node_hash
        self.seconds = 0.0
        self.hashes = {}
        self.records = []
        self.define("HH", node, node_hash)
        self.define("PR", "rank", str(rank))

    def add(self, **fields):
        self.records.append({"id": len(self.records), "pid": 100 + self.rank, "tid": 100 + self.rank, **fields})

    def define(self, kind, name, value):
        self.add(name=kind, cat="dftracer", ph="M", args={"hhash": self.node_hash, "name": name, "value": value})

    def call(self, name, path, seconds, **args):
        if path not in self.hashes:
            self.hashes[path] = len(self.hashes) + 2
            self.define("FH", path, self.hashes[path])
        start = 1_700_000_000_000_000 + round(self.seconds * 1e6)
        args = {"hhash": self.node_hash, "fhash": self.hashes[path], **args}
        self.add(name=name, cat="POSIX", ph="X", ts=start, dur=round(seconds * 1e6), args=args)
        self.seconds += seconds

    def use_file(self, path, call, count, size, seconds_each):
        self.call("open", path, 0.001, ret=3)
        for index in range(count):
            self.call(call, path, seconds_each, ret=size, count=size, offset=index * size, fd=3)
        self.call("close", path, 0.001, ret=0, fd=3)

    def text(self):
        return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in self.records)


def write_checkpoints(path: Path):
    """All ranks read one input, then write 4 KiB pieces in phases. One rank is slow."""
    traces = [Trace(rank) for rank in range(RANKS)]
    for trace in traces:
        trace.use_file(f"/scratch/in/{HOSTILE}", "pread", 4, 16 << 20, 0.2)
        for phase in range(PHASES):
            trace.seconds = max(trace.seconds, phase * PERIOD_SECONDS)
            seconds_each = 0.05 if trace.rank == SLOW_RANK else 0.015
            trace.use_file(f"/scratch/out/step{phase}.rank{trace.rank}", "pwrite", 200, 4096, seconds_each)
    path.write_text("".join(trace.text() for trace in traces))


def write_busy_first_node(path: Path):
    """Three nodes read all the time, and the first also writes in phases."""
    traces = [Trace(rank, node, 1000 + rank) for rank, node in enumerate(["node0", "node1", HOSTILE])]
    for trace in traces:
        for phase in range(PHASES):
            trace.seconds = phase * PERIOD_SECONDS
            if trace.rank == 0:
                trace.use_file("/scratch/out", "pwrite", 200, 4096, 0.005)
            trace.use_file("/scratch/in", "pread", 90, 4096, 0.2)
    path.write_text("".join(trace.text() for trace in traces))


def write_many_files(path: Path, count: int):
    """Each has a name of 400 bytes."""
    trace = Trace(0)
    for index in range(count):
        trace.call("pread", f"/scratch/{index:06}{'n' * 385}", 0.001, ret=4096, count=4096, offset=0, fd=3)
    path.write_text(trace.text())
