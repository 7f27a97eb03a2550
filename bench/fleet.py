"""Scans, sums up and clusters generated fleets. Arguments choose among: scan, rankings, groups, large."""

import csv
import json
import math
import shutil
import sqlite3
import statistics
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from timing import BIN, IOSAGE, ROOT, Command, medians, verdict

WORK = ROOT / "build" / "bench"
STORE = WORK / "scanned.db"
FACILITY_LOGS = 1_400_000
# The middle of the planted one: 2024-01-24, 15:30 UTC.
AFTERNOON = 1_706_110_200


def fleet(jobs: int, seed: int = 1) -> Path:
    folder = WORK / f"fleet-{jobs}-{seed}"
    if not (folder / "truth.csv").exists():
        subprocess.run([BIN / "make_fleet", folder, str(jobs), str(seed)], stdout=subprocess.DEVNULL, check=True)
    return folder


def measure(command: Command) -> tuple[float, float]:
    """Seconds and megabytes."""
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%e %M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
    )
    seconds, kilobytes = done.stderr.split()[-2:]
    return float(seconds), float(kilobytes) / 1000


def scan_into(store: Path, folder: Path, *options: str) -> Command:
    store.unlink(missing_ok=True)
    return [IOSAGE, "fleet", "scan", folder / "logs", "--store", store, *options]


def scan() -> None:
    small, large = fleet(10_000), fleet(100_000)
    launcher = shutil.which("mpiexec.mpich") or "mpiexec"
    runs: dict[str, list[tuple[float, float]]] = {}
    for _ in range(3):
        runs.setdefault("diagnose", []).append(measure([IOSAGE, large / "logs", "--format", "jsonl"]))
        runs.setdefault("10,000", []).append(measure(scan_into(STORE, small)))
        runs.setdefault("one thread", []).append(measure(scan_into(STORE, large, "-j1")))
        runs.setdefault("two ranks", []).append(measure([launcher, "-n", "2", *scan_into(STORE, large, "-j1")]))
        runs.setdefault("100,000", []).append(measure(scan_into(STORE, large)))
        runs.setdefault("again", []).append(measure([IOSAGE, "fleet", "scan", large / "logs", "--store", STORE]))
    time = {name: statistics.median(seconds for seconds, _ in own) for name, own in runs.items()}
    memory = {name: statistics.median(megabytes for _, megabytes in own) for name, own in runs.items()}
    for name in runs:
        print(f"{name}: {time[name]:.2f} s, {memory[name]:.1f} MB")
    against_diagnose = time["100,000"] / time["diagnose"]
    print(f"scan over diagnose: {against_diagnose:.2f}, {verdict(against_diagnose <= 1)}")
    for what, figures in (("time", time), ("memory", memory)):
        print(f"100,000 over 10,000 in {what}: {figures['100,000'] / figures['10,000']:.2f}")
    gain = time["one thread"] / time["two ranks"]
    print(f"two ranks over one: {gain:.2f}, {verdict(gain >= 1.7)}")
    print(f"projected for {FACILITY_LOGS:,}: {time['100,000'] * FACILITY_LOGS / 100_000:.0f} s")
    print(f"store: {STORE.stat().st_size / 100_000:.0f} bytes a job")


def rankings() -> None:
    """Facilities with planted savings, with and without a regression and a bad afternoon."""
    for kind in ("events", "quiet"):
        in_top_ten, regressions, slow_hours = [], Counter[bool](), Counter[bool]()
        for seed in range(101, 111):
            folder = WORK / "facility"
            shutil.rmtree(folder, ignore_errors=True)
            truth = subprocess.check_output([BIN / "make_fleet", folder, "5000", str(seed), kind], text=True)
            measure(scan_into(STORE, folder))
            stats = json.loads(subprocess.check_output([IOSAGE, "fleet", "stats", STORE, "--format", "json"]))
            found = {(party["user"], party["application"]) for party in stats["conversations"]}
            in_top_ten.append(sum(tuple(line.split()[:2]) in found for line in truth.splitlines()[:10]))
            is_planted = kind == "events"
            regressions.update(is_planted and one["application"] == "code20" for one in stats["regressions"])
            slow_hours.update(
                is_planted and one["start_time"] < AFTERNOON < one["end_time"] for one in stats["slow_hours"]
            )
        print(f"{kind}: of the true ten {in_top_ten}, {verdict(min(in_top_ten) >= 9)}")
        for name, counts in (("regressions", regressions), ("slow hours", slow_hours)):
            print(f"  {name}: {counts[True]} true, {counts[False]} false", flush=True)


def adjusted_rand_index(labels: list[tuple[str, str]]) -> float:
    def pairs(names: Iterable[object]) -> int:
        return sum(math.comb(count, 2) for count in Counter(names).values())

    first, second = pairs(a for a, _ in labels), pairs(b for _, b in labels)
    chance = first * second / math.comb(len(labels), 2)
    return (pairs(labels) - chance) / ((first + second) / 2 - chance)


def groups() -> None:
    for jobs, seed in ((3_000, 11), (10_000, 12), (10_000, 13), (110_000, 14)):
        folder = fleet(jobs, seed)
        measure(scan_into(STORE, folder))
        # The hierarchy's benchmark reads the last.
        table = WORK / "features.csv"
        measure([IOSAGE, "fleet", "cluster", STORE, "-o", table])
        seconds, _ = measure([IOSAGE, "fleet", "cluster", STORE, "-o", WORK / "clusters.json"])
        with closing(sqlite3.connect(STORE)) as store, (folder / "truth.csv").open() as truth, table.open() as rows:
            ids = dict(store.execute("SELECT key, job_id FROM jobs"))
            planted = {int(row["job_id"]): row["group"] for row in csv.DictReader(truth)}
            labels = [(planted[ids[row["key"]]], row["cluster"]) for row in csv.DictReader(rows)]
        labels = [(group, cluster) for group, cluster in labels if group != "-1"]
        clusters = {
            str(cluster["node"]): cluster for cluster in json.loads((WORK / "clusters.json").read_text())["clusters"]
        }
        home = Counter(cluster for group, cluster in labels if group == "0" and cluster).most_common(1)[0][0]
        purest = sum(max(Counter(g for g, c in labels if c == node).values(), default=0) for node in clusters)
        cause = clusters[home]["model"]["shap"][0]["feature"]
        print(
            f"{jobs:,} jobs, seed {seed}: {len(clusters)} clusters in {seconds:.0f} s, "
            f"adjusted Rand index {adjusted_rand_index(labels):.3f}, "
            f"{purest / len(labels):.1%} with their own group; first by SHAP: {cause}",
            flush=True,
        )


def large_store() -> Path:
    """The jobs of one fleet again and again, half a year later each time, with their volumes varied."""
    path = WORK / "large.db"
    if path.exists():
        return path
    measure(scan_into(STORE, fleet(100_000)))
    with closing(sqlite3.connect(STORE)) as store, store:
        columns = [row[1] for row in store.execute("PRAGMA table_info(jobs)")]
        (last,) = store.execute("SELECT max(key) FROM jobs").fetchone()
        for copy in range(1, FACILITY_LOGS // 100_000):
            start = f"start_time + {copy * 181 * 86_400}"
            key = f"printf('%09x', {start}) || substr(key, 10)"
            changes = {"key": key, "start_time": start, "job_id": f"job_id + {copy * 1_000_000}"}
            for name in ("posix_opens", "posix_seeks", "runtime_seconds"):
                changes[name] = f"{name} + {name} * ((job_id * {copy}) % 41) / 100"
            values = ", ".join(changes.get(name, name) for name in columns)
            store.execute(f"INSERT INTO jobs SELECT {values} FROM jobs WHERE key <= ?", (last,))
            details = f"SELECT {key}, diagnosis, NULL, NULL FROM details JOIN jobs USING (key) WHERE key <= ?"
            store.execute(f"INSERT INTO details {details}", (last,))
    return STORE.rename(path)


def large() -> None:
    store = large_store()
    stats, floor = medians([([IOSAGE, "fleet", "stats", store], 1), ([BIN / "table_floor", store], 1)])
    print(f"stats: {stats:.2f} s; reading the table: {floor:.2f} s")
    print(f"ratio: {stats / floor:.2f}, {verdict(stats <= 2 * floor)}")
    seconds, megabytes = measure([IOSAGE, "fleet", "cluster", store])
    print(f"cluster: {seconds:.0f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    WORK.mkdir(parents=True, exist_ok=True)
    for part in (scan, rankings, groups, large):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
