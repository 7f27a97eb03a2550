"""Diagnoses the jobs of examples/everyday, and sets each diagnosis beside the gain of the job's known fix.

usage: everyday.py [--cluster] [--repeats N] [--pairs N] [--overhead N] [--jobs FOLDER] [NAME ...]
"""

import argparse
import csv
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from timing import IOSAGE, ROOT, Command, verdict

# For each kind of fault, the findings that name it: a finding's library_cause where it has one, or else its id.
NAMES = {
    "text": {"text", "objects"},
    "calls": {"small_calls", "objects", "access_granularity", "interface_choice"},
    "chunks": {"chunks_again", "small_chunks"},
    "compression": {"gzip_level", "slow_compressor", "futile_compression"},
    "sync": {"flushes", "syncs", "throughput_utilization"},
    "files": {"many_files", "combining", "reopening", "file_strategy", "metadata_intensity"},
    "reread": {"rereading", "rewriting", "throughput_utilization"},
    "startup": {"startup"},
    "temporary": {"intermediate_files"},
    "gather": {"parallelism_efficiency"},
    "mapped": {"faults", "syncs"},
}
JOB: Command = ["sh", "job.sh"]


@dataclass
class Score:
    """Counts that are right, and counts in all."""

    right: Counter[str] = field(default_factory=Counter)
    tried: Counter[str] = field(default_factory=Counter)

    def add(self, what: str, is_right: bool) -> bool:
        self.right[what] += is_right
        self.tried[what] += 1
        return is_right


def timed(command: Command, folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True, timeout=900)
    return time.perf_counter() - start


def diagnose(folder: Path, *options: str) -> Any:
    with tempfile.TemporaryDirectory() as kept:
        report = Path(kept) / "report.json"
        timed([IOSAGE, "run", "--trace-dir", kept, "-f", "json", "-o", report, *options, "--", *JOB], folder)
        return json.loads(report.read_text())


def line_of_py_spy(folder: Path) -> str:
    """The user's line that holds the most samples, itself or through what it calls."""
    with tempfile.TemporaryDirectory() as kept:
        stacks = Path(kept) / "stacks"
        spy: Command = ["py-spy", "record", "-s", "-i", "-f", "raw", "--full-filenames", "-o", stacks, "--", *JOB]
        subprocess.run(spy, cwd=folder, capture_output=True, check=False, timeout=900)
        samples: Counter[str] = Counter()
        for stack in stacks.read_text().splitlines() if stacks.exists() else []:
            frames, _, count = stack.rpartition(" ")
            own = [frame for frame in frames.split(";") if f"({folder}/" in frame]
            if own and "<frozen importlib" not in frames:
                samples[own[-1].rpartition("/")[2].rstrip(")")] += int(count)
    return samples.most_common(1)[0][0] if samples else "none"


def sampling_cost(folder: Path, pairs: int) -> float:
    """The median ratio of the run time with samples to that without, both traced. The order changes each time."""
    ratios: list[float] = []
    for pair in range(pairs):
        sides = [(), ("--no-stacks",)][:: 1 if pair % 2 else -1]
        seconds = {side: diagnose(folder, *side)["job"]["runtime_seconds"] for side in sides}
        ratios.append(seconds[()] / seconds[("--no-stacks",)])
    return statistics.median(ratios)


def judge_slow(job: dict[str, str], report: Any, gain: float, score: Score) -> list[str]:
    lines = {line.rpartition("/")[2] for line in job["source_line"].split()}
    score.add("not cleared", report["verdict"] != "healthy")
    first = report["findings"][0] if report["verdict"] == "change" else {}
    cause = first.get("library_cause") or first.get("id") or report["verdict"]
    sites = [f"{Path(site['file']).name}:{site['line']}" for site in first.get("call_sites", [])]
    forecast = first.get("expected_speedup") or 1
    score.add("ceiling holds", (first.get("max_speedup") or gain) >= gain)
    score.add("line named first", bool(lines & set(sites[:1])))
    marks = [
        score.add("cause", any(cause in NAMES[kind] for kind in job["kind"].split())),
        score.add("line named", bool(lines & set(sites))),
        score.add("forecast", abs(1 / forecast - 1 / gain) <= 0.15),
    ]
    cells = [cause, " ".join(sites) or "none", f"{forecast:.2f}"]
    return [cell if is_right else f"**{cell}**" for cell, is_right in zip(cells, marks, strict=True)]


def measure(job: dict[str, str], work: Path, options: argparse.Namespace, score: Score) -> list[str]:
    slow, fixed = prepare(options.jobs / job["name"], work)
    reports = {folder: [diagnose(folder) for _ in range(options.repeats)] for folder in (slow, fixed)}
    for own in reports.values():
        score.add("verdict holds", len({report["verdict"] for report in own}) == 1)
    score.add("fixed or healthy gets no change", all(report["verdict"] != "change" for report in reports[fixed]))
    verdicts = [
        " ".join(f"{count} {name}" for name, count in Counter(one["verdict"] for one in own).items())
        for own in reports.values()
    ]
    cost = f"{sampling_cost(slow, options.overhead):.3f}" if options.overhead else ""
    if job["kind"] == "none":
        return [job["name"], *verdicts, "", "", "", "", "", cost]
    gain = statistics.median(timed(JOB, slow) / timed(JOB, fixed) for _ in range(options.pairs))
    spied = line_of_py_spy(slow) if ".py:" in job["source_line"] and shutil.which("py-spy") else ""
    if spied:
        score.add("py-spy names the line first", any(line.endswith(spied) for line in job["source_line"].split()))
    judged = judge_slow(job, reports[slow][-1], gain, score)
    if spied:
        score.add(
            "line named first, of those jobs",
            any(line.endswith(judged[1].strip("*").split()[0]) for line in job["source_line"].split()),
        )
    return [job["name"], *verdicts, *judged, f"{gain:.2f}", spied, cost]


def chosen_jobs(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, list[dict[str, str]]]:
    """With --cluster, it runs the whole program again in an allocation, and exits."""
    parser.add_argument("names", nargs="*")
    parser.add_argument("--jobs", type=Path, default=ROOT / "examples" / "everyday")
    parser.add_argument("--cluster", action="store_true")
    parser.add_argument("--pairs", type=int, default=3)
    options = parser.parse_args()
    if options.cluster and "IOSAGE_TEST_CLUSTER" not in os.environ:
        inside: Command = ["salloc", "--quiet", "-N1", "--exclusive", sys.executable, "-B", Path(sys.argv[0]).resolve()]
        sys.exit(subprocess.run([ROOT / "scripts" / "local-cluster", *inside, *sys.argv[1:]], check=False).returncode)
    os.environ["PATH"] = f"{ROOT}/build/everyday/bin:{os.environ['PATH']}"
    with (options.jobs / "jobs.csv").open() as table:
        jobs = [job for job in csv.DictReader(table) if not options.names or job["name"] in options.names]
    # ceph-fuse hangs in a write to a file that was mapped and is then truncated.
    return options, [job for job in jobs if not options.cluster or "map" not in job["name"]]


def prepare(job: Path, work: Path) -> tuple[Path, Path]:
    """Copies of its slow and its fixed folder, with their inputs."""
    shutil.copytree(job, work / job.name)
    slow, fixed = (work / job.name / side for side in ("slow", "fixed"))
    for folder in (slow, fixed):
        if (folder / "setup.sh").exists():
            timed(["sh", "setup.sh"], folder)
    return slow, fixed


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--repeats", type=int, default=8)
    parser.add_argument("--overhead", type=int, default=0)
    options, jobs = chosen_jobs(parser)
    score = Score()
    print("| Job | Slow | Fixed | Cause | Lines | Forecast | Gain | py-spy | Sampled / not |\n" + "|---" * 9 + "|")
    for job in jobs:
        with tempfile.TemporaryDirectory(dir=Path.cwd() if options.cluster else None) as work:
            print("|", " | ".join(measure(job, Path(work), options, score)), "|", flush=True)
    aims = {"not cleared": 1, "cause": 0.9, "line named": 0.9, "forecast": 0.75, "ceiling holds": 1, "verdict holds": 1}
    aims["fixed or healthy gets no change"] = 0.95
    print()
    for what, tried in score.tried.items():
        aim = f": {verdict(score.right[what] >= aims[what] * tried)}" if what in aims else ""
        print(f"- {what}: {score.right[what]} of {tried}{aim}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
