"""What the benchmarks share."""

import statistics
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = ROOT / "build" / "bin"
IOSAGE = BIN / "iosage"

Command = list[str | Path]


def seconds(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def medians(contenders: list[tuple[Command, int]], rounds: int = 3) -> list[float]:
    """Takes turns, so that a change in the machine's speed meets all alike. Each runs its count per round."""
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds):
        for own, (command, count) in zip(times, contenders, strict=True):
            own.extend(seconds(command) for _ in range(count))
    return [statistics.median(own) for own in times]


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"
