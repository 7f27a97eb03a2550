"""Tunes the jobs of examples/everyday, and sets what each patch saves beside what the job's known fix saves.

usage: edits.py [--cluster] [--pairs N] [--jobs FOLDER] [--options 'MORE OPTIONS OF TUNE'] [NAME ...]
"""

import argparse
import json
import shlex
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from everyday import JOB, Score, chosen_jobs, prepare, timed
from timing import IOSAGE, verdict

ENOUGH = 0.8


def tune(folder: Path, options: str) -> Any:
    words = ["tune", "--allow", "B,C", "--format", "json", *shlex.split(options), "--", *JOB]
    done = subprocess.run([IOSAGE, *words], cwd=folder, capture_output=True, text=True, check=False, timeout=3600)
    return json.loads(done.stdout) if done.returncode == 0 else {"error": done.stderr.strip().splitlines()[-2]}


def patched(original: Path, patch: str, folder: Path) -> Path:
    """Applied as a user would, and built and run without IOSage."""
    shutil.copytree(original, folder)
    subprocess.run(["patch", "--quiet", "-p1"], cwd=folder, input=patch, text=True, check=True)
    if (folder / "setup.sh").exists():
        timed(["sh", "setup.sh"], folder)
    return folder


def printed(folder: Path) -> bytes:
    output = subprocess.run(JOB, cwd=folder, capture_output=True, check=True, timeout=900).stdout
    return output + b"".join(file.read_bytes() for file in sorted(folder.glob("*.txt")))


def measure(job: dict[str, str], work: Path, options: argparse.Namespace, score: Score) -> list[str]:
    slow, fixed = prepare(options.jobs / job["name"], work)
    result = tune(slow, options.options)
    is_healthy = job["kind"] == "none"
    if not result.get("patch"):
        score.add("healthy and left alone" if is_healthy else "wins 80% of the fix's saving", is_healthy)
        last = [attempt for attempt in result.get("attempts", []) if attempt["validation"]][-1:]
        reason = result.get("error") or "".join(one["validation"]["reason"] or "no gain" for one in last)
        return [job["name"], f"none{': ' if reason else ''}{reason}", str(result.get("runs", "")), "", "", ""]
    tuned = patched(options.jobs / job["name"] / "slow", result["patch"], work / "tuned")
    score.add("prints the same, and writes the same text files", printed(slow) == printed(tuned))
    rounds = [[timed(JOB, folder) for folder in (slow, tuned, fixed)] for _ in range(options.pairs)]
    before, ours, theirs = (statistics.median(times) for times in zip(*rounds, strict=True))
    share = (before - ours) / (before - theirs)
    score.add(
        "healthy and left alone" if is_healthy else "wins 80% of the fix's saving", not is_healthy and share >= ENOUGH
    )
    kept = [one["recommendation"]["remedy"] or "model" for one in result["attempts"] if one["outcome"] == "kept"]
    return [
        job["name"],
        ", ".join(kept),
        str(result["runs"]),
        f"{before / ours:.2f}",
        f"{before / theirs:.2f}",
        f"{share:.0%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--options", default="")
    options, jobs = chosen_jobs(parser)
    score = Score()
    print("| Job | Kept | Runs | Gain | The fix's gain | Share of its saving |\n" + "|---" * 6 + "|")
    for job in jobs:
        with tempfile.TemporaryDirectory(dir=Path.cwd() if options.cluster else None) as work:
            print("|", " | ".join(measure(job, Path(work), options, score)), "|", flush=True)
    print()
    for what, tried in score.tried.items():
        aim = 0.6 if what.startswith("wins") else 1
        print(f"- {what}: {score.right[what]} of {tried}: {verdict(score.right[what] >= aim * tried)}")


if __name__ == "__main__":
    main()
