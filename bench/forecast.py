"""Scores forecasts on traces of real programs that differ from run to run, and times them beside boosted trees.

Run it with `make bench`.
"""

import csv
import ctypes
import ctypes.util
import json
import random
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from timing import BIN, IOSAGE, Command, medians, verdict

STATEMENTS = 2500
BASELINES = ("most_frequent", "repeat_last", "order_1")
TREE_HISTORY = 50
TREE_ROUNDS = 50
TREE_TRAINING_ROWS = 40_000
TIMED_ROWS = 2000


def output_of(command: Command, folder: Path | None = None, text: str = "") -> str:
    return subprocess.run(command, cwd=folder, input=text, capture_output=True, text=True, check=True).stdout


def shop_script(seed: int) -> str:
    """Orders, look-ups, price changes and clean-ups in a random order, with a cache that is too small for them."""
    dice = random.Random(seed)
    lines = [
        "pragma synchronous = off; pragma cache_size = 50;",
        "create table orders(id integer primary key, customer, price, note);",
        "create index by_customer on orders(customer);",
    ]
    for _ in range(STATEMENTS):
        who = dice.randrange(2000)
        rows = ",".join(f"({who}, 1, zeroblob({dice.randrange(1500)}))" for _ in range(dice.randint(1, 8)))
        statements = [
            f"insert into orders(customer, price, note) values {rows};",
            f"select sum(price) from orders where customer between {who} and {who + 20};",
            f"update orders set price = price + 1 where customer between {who} and {who + 3};",
            f"delete from orders where customer = {who};",
        ]
        lines += dice.choices(statements, weights=[10, 5, 4, 1])
    return "\n".join(lines)


def record(folder: Path) -> None:
    """Three runs of each program. Each tar packs other packages of Python's library."""
    library = Path(sysconfig.get_path("stdlib"))
    packages = sorted(path.name for path in library.iterdir() if (path / "__init__.py").exists())
    for run in (1, 2, 3):
        jobs: dict[str, tuple[Command, str]] = {
            "sqlite3/shop": (["sqlite3", f"shop{run}.db"], shop_script(run)),
            "tar/library": (["tar", "cf", "library.tar", "-C", library, *packages[run - 1 :: 3]], ""),
        }
        for case, (command, text) in jobs.items():
            trace = folder / "results" / case / str(run)
            trace.mkdir(parents=True)
            output_of([IOSAGE, "run", "--no-stacks", "--trace-dir", trace, "--", *command], folder, text)


def accuracy(results: Path) -> bool:
    report = json.loads(output_of([IOSAGE, "forecast", "evaluate", results, "--situations", "only", "-f", "json"]))
    print("| Program | Calls | New sequences | Step | Online | Offline | Best baseline | Gain |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    met = True
    for test in report["tests"]:
        calls = test["situations"]["only"]["calls"]
        gains = []
        for step in calls["steps"]:
            best = max(step[name]["accuracy"] for name in BASELINES)
            online, offline = step["online"]["accuracy"], step["offline"]["accuracy"]
            gains.append(online - best)
            print(f"| {test['application']} | {test['calls']:,} | {calls['new_sequence_share']:.0%}", end=" ")
            print(f"| {step['step']} | {online:.3f} | {offline:.3f} | {best:.3f} | {gains[-1]:+.3f} |")
        met = met and statistics.mean(gains) >= 0.05
    print(f"\nFor each program at least 0.05 better on average: {verdict(met)}\n")
    return met


def tree_rows(trace: Path, codes: dict[str, int]) -> tuple[Any, Any]:
    """The last calls as features, and the next as the label."""
    events = csv.DictReader(output_of([IOSAGE, "dump", "--events", "--format", "csv", trace]).splitlines())
    calls = np.array([codes.setdefault(event["call"], len(codes)) for event in events], dtype=np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(calls[:-1], TREE_HISTORY)
    return np.ascontiguousarray(windows), calls[TREE_HISTORY:]


class Trees:
    """XGBoost through its C library, so that little of the time is Python's."""

    def __init__(self, rows: Any, labels: Any, classes: int) -> None:
        self.library = ctypes.CDLL(ctypes.util.find_library("xgboost"))
        self.booster = ctypes.c_void_p()
        data = self.matrix(rows)
        self.call("XGDMatrixSetFloatInfo", data, b"label", labels.ctypes, ctypes.c_uint64(len(labels)))
        self.call("XGBoosterCreate", ctypes.byref(data), ctypes.c_uint64(1), ctypes.byref(self.booster))
        settings = {"objective": "multi:softmax", "num_class": classes, "tree_method": "hist", "nthread": 1}
        for name, value in settings.items():
            self.call("XGBoosterSetParam", self.booster, name.encode(), str(value).encode())
        for number in range(TREE_ROUNDS):
            self.call("XGBoosterUpdateOneIter", self.booster, number, data)

    def call(self, function: str, *arguments: Any) -> None:
        if getattr(self.library, function)(*arguments) != 0:
            sys.exit(f"{function} failed")

    def matrix(self, rows: Any) -> ctypes.c_void_p:
        handle = ctypes.c_void_p()
        shape = map(ctypes.c_uint64, rows.shape)
        self.call("XGDMatrixCreateFromMat", rows.ctypes, *shape, ctypes.c_float(np.nan), ctypes.byref(handle))
        return handle

    def predict(self, data: ctypes.c_void_p) -> list[float]:
        count, answers = ctypes.c_uint64(), ctypes.POINTER(ctypes.c_float)()
        self.call("XGBoosterPredict", self.booster, data, 0, 0, 0, ctypes.byref(count), ctypes.byref(answers))
        return list(answers[: count.value])


def latency(case: Path, model: Path) -> bool:
    output_of([IOSAGE, "forecast", "train", case / "1", case / "2", "-o", model])
    codes: dict[str, int] = {}
    training, labels = (
        np.concatenate(parts) for parts in zip(*(tree_rows(case / n, codes) for n in "12"), strict=True)
    )
    rows, truth = tree_rows(case / "3", codes)
    every = len(labels) // TREE_TRAINING_ROWS + 1
    trees = Trees(training[::every].copy(), labels[::every].copy(), len(codes))
    tree_accuracy = float(np.mean(trees.predict(trees.matrix(rows)) == truth))
    single_rows = [trees.matrix(rows[row : row + 1]) for row in range(TIMED_ROWS)]
    ours, theirs = [], []
    for _ in range(3):
        microseconds, our_accuracy = map(float, output_of([BIN / "forecast_loop", model, case / "3"]).split())
        ours.append(microseconds)
        start = time.perf_counter()
        for row in single_rows:
            trees.predict(row)
        theirs.append((time.perf_counter() - start) * 1e6 / TIMED_ROWS)
    our_time, tree_time = statistics.median(ours), statistics.median(theirs)
    print("| Next call of sqlite3 | One prediction | Accuracy |\n|---|--:|--:|")
    print(f"| IOSage, learning as it goes | {our_time:.1f} µs | {our_accuracy:.3f} |")
    print(
        f"| XGBoost, {TREE_ROUNDS} rounds on the last {TREE_HISTORY} calls | {tree_time:.1f} µs | {tree_accuracy:.3f} |"
    )
    print(f"\n{tree_time / our_time:.1f} times as fast; at least twice: {verdict(tree_time >= 2 * our_time)}\n")
    return tree_time >= 2 * our_time


def scaling(folder: Path) -> bool:
    print("| Events in 64 files | Reading (`dump`) | `train` | `evaluate` | Model |\n|--:|--:|--:|--:|--:|")
    for events in (1_000_000, 10_000_000):
        trace, model = folder / str(events), folder / "large.json"
        output_of([BIN / "make_trace", trace, str(events), "64"])
        commands: list[Command] = [
            [IOSAGE, "dump", trace, "--format", "json"],
            [IOSAGE, "forecast", "train", trace, "-o", model],
            [IOSAGE, "forecast", "evaluate", trace],
        ]
        times = medians([(command, 1) for command in commands], rounds=1)
        cells = " | ".join(f"{seconds:.1f} s" for seconds in times)
        print(f"| {events:,} | {cells} | {model.stat().st_size / 1e6:.1f} MB |")
    met = times[1] <= 3 * times[0]
    print(f"\nTraining takes at most three times as long as reading: {verdict(met)}")
    return met


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        record(folder)
        results = folder / "results"
        met = [accuracy(results), latency(results / "sqlite3" / "shop", folder / "model.json"), scaling(folder)]
        return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
