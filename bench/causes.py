"""Plants causes of slow I/O on the local cluster, times their fixes in pairs, and scores the diagnoses and forecasts.

The runs are kept in build/bench/causes, and are made only if they are not there. A third of the cases is held out:
the argument `development` or `held-out` scores only that part. `as-on` traces the held-out ones on the local
disk, and holds the forecasts of --as-on against the cluster's runs.
"""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from timing import IOSAGE, ROOT, Command, seconds, verdict

RUNS = ROOT / "build" / "bench" / "causes"
PROBE = RUNS / "probe.json"
CASES_PER_CAUSE = 6
PAIRS = 3
KIB, MIB = 1 << 10, 1 << 20


@dataclass(frozen=True)
class Cause:
    """A phase of planted_io.c, the finding that names it, and the ends of its ranges of strength."""

    phase: str
    finding: str
    counts: tuple[int, int]
    sizes: tuple[int, int]


CAUSES = [
    Cause("small", "access_granularity", (1500, 7000), (16, KIB)),
    Cause("random", "access_pattern", (1500, 5000), (4 * KIB, 8 * KIB)),
    Cause("syncs", "throughput_utilization", (100, 400), (128 * KIB, 256 * KIB)),
    Cause("files", "file_strategy", (100, 400), (KIB, 16 * KIB)),
    Cause("reopens", "metadata_intensity", (800, 3500), (1, 1)),
    Cause("independent", "interface_choice", (300, 1200), (256, 4 * KIB)),
    Cause("contention", "shared_file_contention", (20, 60), (MIB, 2 * MIB)),
    Cause("collectives", "collective_overhead", (15, 60), (KIB, 16 * KIB)),
    Cause("sieving", "read_modify_write", (3000, 10000), (KIB, 2 * KIB)),
    Cause("durable", "stragglers", (4, 12), (MIB, MIB)),
]
# What may be planted beside another cause, at a fraction of its least strength.
MINOR_CAUSES = [cause for cause in CAUSES if cause.phase in {"small", "syncs", "files"}]


@dataclass(frozen=True)
class Case:
    name: str
    cause: Cause
    strength: list[str]
    rest: list[str]
    has_minor_cause: bool
    is_held_out: bool

    def command(self, side: str) -> Command:
        launcher = ["mpirun.mpich", "-ppn", "2", "-n", "4"]
        return [*launcher, RUNS / "planted_io", self.cause.phase, side, *self.strength, *self.rest]


def draw_case(cause: Cause, number: int) -> Case:
    name = f"{cause.phase}-{number}"
    dice = random.Random(name)
    strength = [str(round(low * (high / low) ** dice.random())) for low, high in (cause.counts, cause.sizes)]
    # A slow link would slow the other phases too.
    company = "none" if cause.finding == "stragglers" else dice.choice(["none", "bulk", "cause"])
    minor = dice.choice([other for other in MINOR_CAUSES if other != cause])
    rest = {
        "none": [],
        "bulk": ["bulk", "fixed", str(dice.randint(4, 24)), str(MIB)],
        "cause": [minor.phase, "slow", str(minor.counts[0] // 3), str(minor.sizes[0])],
    }[company]
    rest += ["compute", str(dice.choice([0, 300, 800, 1500]))]
    return Case(name, cause, strength, rest, company == "cause", number % 3 == 2)


def run(case: Case, side: str, prefix: Command) -> float:
    is_limited = case.cause.finding == "stragglers" and side == "slow"
    if is_limited:
        subprocess.run(["cluster", "slow", "node2", "10"], check=True)
    folder = Path("/srv/scratch") / os.urandom(4).hex()
    folder.mkdir()
    os.chdir(folder)
    taken = seconds(["timeout", "60", *prefix, *case.command(side)])
    if is_limited:
        subprocess.run(["cluster", "restore", "node2"], check=True)
    os.chdir(folder.parent)
    shutil.rmtree(folder)
    return taken


def record(case: Case) -> None:
    folder = RUNS / case.name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    times: dict[str, list[float]] = {"slow": [], "fixed": []}
    for side in times:
        run(case, side, [IOSAGE, "run", "--trace-dir", folder / side, "--"])
    for pair in range(PAIRS):
        for side in sorted(times, reverse=pair % 2 == 0):
            times[side].append(run(case, side, []))
    (folder / "times.json").write_text(json.dumps(times))


def diagnose(trace: Path, *options: str | Path) -> Any:
    return json.loads(subprocess.run([IOSAGE, trace, *options, "-f", "json"], capture_output=True, check=True).stdout)


def score(case: Case) -> dict[str, bool]:
    folder = RUNS / case.name
    times = json.loads((folder / "times.json").read_text())
    gain = statistics.median(slow / fixed for slow, fixed in zip(times["slow"], times["fixed"], strict=True))
    first: Any = next((one for one in diagnose(folder / "slow")["findings"] if one["worth_changing"]), {})
    expected, (lowest, highest) = first.get("expected_speedup") or 1, first.get("speedup_range") or (1, 1)
    twin = diagnose(folder / "fixed")["verdict"]
    print(
        f"| {case.name} | {first.get('id', '')} | {expected:.2f} ({lowest:.2f} to {highest:.2f}) | {gain:.2f} "
        f"| {'' if case.has_minor_cause else twin} |"
    )
    marks = {
        "The first finding is the planted cause": first.get("id") == case.cause.finding,
        "The saved share is forecast within 0.15": abs(1 / expected - 1 / gain) <= 0.15,
        "The range holds the gain": lowest <= gain <= highest,
        "No ceiling is exceeded": gain <= (first.get("max_speedup") or gain),
    }
    return marks if case.has_minor_cause else marks | {"The healthy twin gets no change": twin != "change"}


def report(title: str, cases: list[Case]) -> None:
    print(f"\n{title}\n\n| Case | First finding | Forecast | Measured | Twin |\n|---|---|--:|--:|---|")
    marks = [score(case) for case in cases]
    print()
    questions = dict.fromkeys(question for one in marks for question in one)
    for question, aim in zip(questions, (0.9, 0.8, 0.8, 1, 1), strict=True):
        answers = [one[question] for one in marks if question in one]
        print(f"{question}: {sum(answers)} of {len(answers)}, {verdict(sum(answers) >= aim * len(answers))}")


def report_as_on(cases: list[Case]) -> None:
    print("\n| Case | I/O here | Forecast | On the cluster | First finding |\n|---|--:|--:|--:|---|")
    ratios, named = [], 0
    for case in cases:
        with tempfile.TemporaryDirectory() as folder:
            trace = Path(folder) / "trace"
            traced: Command = [IOSAGE, "run", "--trace-dir", trace, "--", *case.command("slow")]
            subprocess.run(traced, cwd=folder, capture_output=True, check=True)
            forecast = diagnose(trace, "--as-on", PROBE)
        real = diagnose(RUNS / case.name / "slow")["job"]["io_seconds"]
        first = next((one["id"] for one in forecast["findings"] if one["worth_changing"]), "")
        here, there = forecast["as_on"]["measured_io_seconds"], forecast["job"]["io_seconds"]
        print(f"| {case.name} | {here:.2f} s | {there:.2f} s | {real:.2f} s | {first} |")
        ratios.append(there / real)
        named += first == case.cause.finding
    near = sum(0.5 <= ratio <= 2 for ratio in ratios)
    print(f"\nOf {len(cases)}, {near} are within a factor of 2, and {named} have the planted cause first.")


def main() -> None:
    cases = [draw_case(cause, number) for number in range(CASES_PER_CAUSE) for cause in CAUSES]
    missing = [case for case in cases if not (RUNS / case.name / "times.json").exists()]
    if "IOSAGE_TEST_CLUSTER" in os.environ:
        probe: Command = ["mpirun.mpich", "-ppn", "2", "-n", "4", IOSAGE, "probe", "/srv/scratch", "--no-save"]
        subprocess.run([*probe, "-o", PROBE], capture_output=True, check=True)
        for case in missing:
            record(case)
        return
    if missing or not PROBE.exists():
        RUNS.mkdir(parents=True, exist_ok=True)
        subprocess.run(["mpicc.mpich", "-O2", "-g", "-o", RUNS / "planted_io", ROOT / "bench/planted_io.c"], check=True)
        inside: Command = ["salloc", "--quiet", "-N2", "--exclusive", sys.executable, "-B", Path(__file__).resolve()]
        subprocess.run([ROOT / "scripts" / "local-cluster", *inside], check=True)
    for part in sys.argv[1:] or ["development", "held-out", "as-on"]:
        if part == "as-on":
            report_as_on([case for case in cases if case.cause.finding != "stragglers" and case.is_held_out])
        else:
            report(part.capitalize(), [case for case in cases if case.is_held_out == (part == "held-out")])


if __name__ == "__main__":
    main()
