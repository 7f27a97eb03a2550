"""Times `iosage export` on 10 million system calls, beside a converter in plain Python.

Run it with `make bench`. `export.py peer RUN OUTPUT` is that peer.
"""

import heapq
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from timing import IOSAGE, Command, verdict

SMALL, LARGE = 1_000_000, 10_000_000
PROCESSES, THREADS = 4, 4
LEAST_RATIO = 20
# Ten times the calls may take this many times the memory.
MOST_GROWTH = 1.5
KEYS = ("systemcall", "timestamp", "tid", "pid", "node", "descriptor", "path", "new_path", "offset", "size")
TYPES = {"read": "datacall", "pread64": "datacall", "open64": "metadatacall", "close": "metadatacall"}


def write_run(run: Path, calls: int) -> None:
    """A data loader: each thread opens a file, reads it in eight pieces, and closes it."""
    (run / "tracer").mkdir(parents=True)
    draw = random.Random(1)
    for pid in range(4000, 4000 + PROCESSES):
        for thread in range(THREADS):
            tid, fd, now = 140_268_571_608_896 + (thread << 23), thread + 3, 1_798_169_698 * 10**9
            with (run / "tracer" / f"{pid}_{tid}").open("w") as log:
                for _ in range(calls // PROCESSES // THREADS // 10):
                    who, now = f"{tid},{pid},c101-{pid % 2}", now + draw.randrange(400_000, 900_000)
                    log.write(f"open64,{now},{who}, ,/scratch/train/{draw.randrange(10**6)}.jpg, , , ,{fd}\n")
                    log.writelines(
                        f"pread64,{now + n * 40_000},{who},{fd}, , ,{n << 16},65536,65536\n" for n in range(1, 9)
                    )
                    log.write(f"close,{now + 360_000},{who},{fd}, , , , ,0\n")


def rows_of(log: Path) -> Iterator[list[str]]:
    with log.open() as lines:
        for line in lines:
            yield [field.strip() for field in line.split(",")]


def peer(run: Path, output: Path) -> None:
    """Streams too, and uses json's C encoder, which json.dump with an indent would not."""
    output.mkdir()
    for pid in {log.name.split("_")[0] for log in (run / "tracer").iterdir()}:
        paths: dict[str, str] = {}
        with (output / f"{pid}.json").open("w") as out:
            before = "[\n"
            for row in heapq.merge(*map(rows_of, (run / "tracer").glob(f"{pid}_*")), key=lambda row: int(row[1])):
                pairs = zip((*KEYS, "return_value"), row, strict=True)
                event: dict[str, object] = {key: int(text) if text.isdigit() else text or None for key, text in pairs}
                event["type"] = TYPES.get(row[0], "unknown")
                event["timestamp"] = datetime.fromtimestamp(int(row[1]) / 1e9, UTC).isoformat()
                if row[0] == "open64" and row[10] != "-1":
                    event["file_path"] = paths[row[10]] = row[6]
                elif row[5] in paths:
                    event["file_path"] = paths.pop(row[5]) if row[0] == "close" else paths[row[5]]
                out.write(before + json.dumps(event))
                before = ",\n"
            out.write("\n]\n")


def measure(command: Command, output: Path) -> tuple[float, float]:
    """Seconds, and the peak memory in MB."""
    start = time.perf_counter()
    result = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True, check=True)
    seconds = time.perf_counter() - start
    shutil.rmtree(output)
    return seconds, int(result.stderr.split()[-1]) / 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large, output = (Path(folder) / name for name in ("small", "large", "output"))
        write_run(small, SMALL)
        write_run(large, LARGE)
        python = measure([sys.executable, __file__, "peer", large, output], output)
        print("| Converter | 10 million calls | Ratio | Memory | Memory at 1 million |\n|---|--:|--:|--:|--:|")
        print(f"| Python | {python[0]:.1f} s | | {python[1]:.0f} MB | |")
        for threads in (1, 2):
            command: Command = [IOSAGE, "export", "--threads", str(threads), "-o", output]
            seconds, memory = sorted(measure([*command, large], output) for _ in range(3))[1]
            ratio, less = python[0] / seconds, measure([*command, small], output)[1]
            print(
                f"| IOSage, --threads {threads} | {seconds:.2f} s | {ratio:.1f}, {verdict(ratio >= LEAST_RATIO)} "
                f"| {memory:.0f} MB | {less:.0f} MB, {verdict(memory <= MOST_GROWTH * less)} |"
            )


if __name__ == "__main__":
    if sys.argv[1:2] == ["peer"]:
        peer(Path(sys.argv[2]), Path(sys.argv[3]))
    else:
        main()
