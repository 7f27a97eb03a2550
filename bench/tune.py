"""Tunes each case of examples/tune, and validates a command against itself. Arguments choose among the cases."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from timing import IOSAGE, ROOT

WORK = ROOT / "build" / "bench" / "tune"
SELF_TESTS = 400


def result_of(folder: Path, *words: str) -> Any:
    done = subprocess.run([IOSAGE, *words], cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def describe(validation: Any) -> str:
    if validation["speedup"] is None:
        return str(validation["reason"])
    low, high = validation["interval"]
    times = " to ".join(f"{validation[side]['median_seconds']:.2f} s" for side in ("baseline", "candidate"))
    return (
        f"{times}, {validation['speedup']:.2f} ({low:.2f} to {high:.2f}, {validation['coverage']:.1%}, "
        f"{len(validation['pairs'])} pairs), {validation['verdict']}"
    )


def tune(example: Path, folder: Path) -> None:
    shutil.copytree(example, folder)
    if (folder / "prepare.sh").exists():
        subprocess.run(["sh", "prepare.sh"], cwd=folder, capture_output=True, check=True)
    options = shlex.split((folder / "options.txt").read_text())
    result = result_of(folder, "tune", *options, "--format", "json", "--", "sh", "job.sh")
    job = result["job"]
    outcome = describe(result["confirmation"]) if result["confirmation"] else "nothing changed"
    print(f"{example.name}: I/O {job['io_seconds']:.2f} s of {job['runtime_seconds']:.2f} s; {outcome}", flush=True)
    for attempt in result["attempts"]:
        forecast = f"{attempt['expected_speedup']:.2f}" if attempt["expected_speedup"] else "none"
        outcome = describe(attempt["validation"]) if attempt["validation"] else attempt["reason"]
        remedy = attempt["recommendation"]["remedy"]
        print(f"  {attempt['outcome']} {remedy}, forecast {forecast}: {outcome}", flush=True)


def validate_against_itself() -> None:
    command = "dd if=/dev/zero of=out bs=4k count=200"
    words = ["validate", "--baseline", command, "--candidate", command, "--no-trace", "--format", "json"]
    results = [result_of(WORK, *words, "--seed", str(seed)) for seed in range(SELF_TESTS)]
    silent = sum(result["verdict"] == "no_change" for result in results)
    print(f"against itself: no_change in {silent} of {SELF_TESTS}; stated {results[0]['coverage']:.1%}")


def main() -> None:
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    cases = sorted(script.parent.name for script in (ROOT / "examples" / "tune").glob("*/job.sh"))
    for case in sys.argv[1:] or [*cases, "itself"]:
        if case == "itself":
            validate_against_itself()
        else:
            tune(ROOT / "examples" / "tune" / case, WORK / case)


if __name__ == "__main__":
    main()
