"""Times whole processes of `iosage diagnose` beside Drishti, PyDarshan and the floor. Run it with `make bench`.

IOSAGE_TEST_DATA names the folder whose darshan/ holds the Darshan project's example logs.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import BIN, IOSAGE, ROOT, Command, medians, verdict

SINGLE_LOGS = (
    "release_logs/mpi-io-test-x86_64-3.5.0.darshan",
    "imbalanced_io/imbalanced-io.darshan",
    "pydarshan/sample-badost.darshan",
)


def single_logs(logs: Path) -> bool:
    print("| Log | IOSage | Drishti | Ratio | 100 times |\n|---|--:|--:|--:|---|")
    ratios = []
    for name in SINGLE_LOGS:
        drishti = Path(sys.executable).parent / "drishti"
        ours, theirs = medians([([IOSAGE, logs / name], 20), ([drishti, logs / name], 1)])
        ratios.append(theirs / ours)
        cells = f"{ours * 1000:.1f} ms | {theirs:.2f} s | {ratios[-1]:.0f} | {verdict(ratios[-1] >= 100)}"
        print(f"| {Path(name).stem} | {cells} |", flush=True)
    return min(ratios) >= 100


def folder(title: str, sources: list[Path], copies: int, scratch: Path) -> bool:
    target = Path(tempfile.mkdtemp(dir=scratch))
    for number, source in enumerate(sources * copies):
        shutil.copyfile(source, target / f"{number}.darshan")
    met = True
    for threads in sorted({1, len(os.sched_getaffinity(0))}):
        ours, floor, theirs = medians(
            [
                ([IOSAGE, target, "--format", "jsonl", "--threads", str(threads)], 5),
                ([BIN / "inflate_floor", target, str(threads)], 5),
                ([sys.executable, ROOT / "bench" / "pydarshan_loop.py", target, str(threads)], 1),
            ],
            rounds=2,
        )
        passed = theirs / ours >= 100 or ours / floor <= 3
        met = met and passed
        cells = (
            f"{ours * 1000:.0f} ms | {theirs:.1f} s | {theirs / ours:.0f} | {floor * 1000:.0f} ms | {ours / floor:.1f}"
        )
        print(f"| {title}, {len(sources) * copies} logs | {threads} | {cells} | {verdict(passed)} |", flush=True)
    return met


def folders(logs: Path, scratch: Path) -> bool:
    print("\n| Folder | Threads | IOSage | PyDarshan | Ratio | Floor | Over floor | 100 times, or 3 of floor |")
    print("|---|--:|--:|--:|--:|--:|--:|---|")
    # The floor reads only zlib, and PyDarshan's wheel has no bzip2.
    public = [path for path in sorted(logs.rglob("*.darshan")) if path.parent.name != "bzip2"]
    results = [
        folder("public examples", public, 10, scratch),
        folder("training runs", sorted((ROOT / "data/training").glob("*.darshan")), 20, scratch),
        folder("release logs", sorted((logs / "release_logs").glob("*.darshan")), 200, scratch),
    ]
    return all(results)


def memory_with_dxt(scratch: Path) -> bool:
    log = scratch / "dxt.darshan"
    subprocess.run([BIN / "make_dxt_log", log], check=True)
    timed: Command = ["/usr/bin/time", "--format", "%M", IOSAGE, log]
    megabytes = int(subprocess.run(timed, capture_output=True, text=True, check=True).stderr) * 1024 / 1e6
    stored = log.stat().st_size / 1e6
    print(
        f"\n1 GiB of DXT ({stored:.0f} MB stored): {megabytes:.1f} MB of memory; under 100: {verdict(megabytes < 100)}"
    )
    return megabytes < 100


def main() -> int:
    if "IOSAGE_TEST_DATA" not in os.environ:
        sys.exit(__doc__)
    logs = Path(os.environ["IOSAGE_TEST_DATA"]) / "darshan"
    with tempfile.TemporaryDirectory() as scratch:
        results = [single_logs(logs), folders(logs, Path(scratch)), memory_with_dxt(Path(scratch))]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
