"""Measures what the tracer adds to a call, beside DFTracer and strace, and to GROMACS. Run it with `make bench`."""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import BIN, IOSAGE, ROOT, Command, verdict

KINDS = ("write", "pread", "fwrite", "open+close")
CALLS = 200_000
ROUNDS = 7
GROMACS_STEPS = 5000


def output_of(command: Command, folder: Path) -> str:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def wrappers(folder: Path) -> dict[str, Command]:
    """Each records file names, sizes and offsets."""
    library = next((ROOT / "build" / "dftracer").rglob("libdftracer_preload.so"))
    settings = ["ENABLE=1", "INIT=PRELOAD", "INC_METADATA=1", f"DATA_DIR={folder}", f"LOG_FILE={folder}/trace/t"]
    return {
        "plain": [],
        "IOSage": [IOSAGE, "run", "--trace-dir", "trace", "--"],
        "DFTracer": ["env", f"LD_PRELOAD={library}", *(f"DFTRACER_{setting}" for setting in settings)],
        "strace": ["strace", "-f", "-y", "-T", "-ttt", "-o", "trace/log"],
    }


def added_nanoseconds(kind: str, folder: Path) -> tuple[dict[str, float], float]:
    """The time within the loop, so without a tracer's start and end. Also our trace's bytes per call."""
    times: dict[str, list[float]] = {}
    size = 0.0
    for _ in range(ROUNDS):
        for name, wrapper in wrappers(folder).items():
            (folder / "trace").mkdir()
            count = CALLS // 20 if name == "strace" else CALLS
            loop: Command = [BIN / "call_loop", kind, str(count), folder / "data"]
            times.setdefault(name, []).append(float(output_of([*wrapper, *loop], folder)))
            stored = sum(path.stat().st_size for path in (folder / "trace").iterdir())
            if wrapper and stored < count / 10:
                sys.exit(f"{name} has not recorded the calls")
            size = stored / count / len(kind.split("+")) if name == "IOSage" else size
            shutil.rmtree(folder / "trace")
    plain = statistics.median(times.pop("plain"))
    return {"plain": plain} | {name: statistics.median(own) - plain for name, own in times.items()}, size


def per_call(folder: Path) -> tuple[bool, float]:
    print("| Call | Untraced | IOSage adds | DFTracer adds | Ratio | strace adds | Trace per call | At most half |")
    print("|---|--:|--:|--:|--:|--:|--:|---|")
    all_met = True
    costs = []
    for kind in KINDS:
        added, size = added_nanoseconds(kind, folder)
        ratio = added["IOSage"] / added["DFTracer"]
        met = ratio <= 0.5 and added["IOSage"] < added["strace"]
        all_met = all_met and met
        costs.append(added["IOSage"])
        cells = " | ".join(f"{added[name]:,.0f} ns" for name in ("plain", "IOSage", "DFTracer"))
        print(f"| `{kind}` | {cells} | {ratio:.2f} | {added['strace']:,.0f} ns | {size:.1f} B | {verdict(met)} |")
    return all_met, max(costs)


def gromacs(folder: Path, nanoseconds: float) -> bool:
    output_of([ROOT / "bench" / "water-box", str(GROMACS_STEPS)], folder)
    output_of([IOSAGE, "run", "--trace-dir", "trace", "--", "gmx", "mdrun", "-deffnm", "water", "-nt", "1"], folder)
    summary = json.loads(output_of([IOSAGE, "dump", "trace", "--format", "json"], folder))["summary"]
    share = summary["events"] * nanoseconds / 1e9 / summary["span_seconds"]
    print(f"\nGROMACS makes {summary['events']:,} calls in {summary['span_seconds']:.1f} s.", end=" ")
    print(f"At the highest of those costs they take {share:.3%} of the run; under 1%: {verdict(share < 0.01)}")
    return bool(share < 0.01)


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        met, nanoseconds = per_call(Path(scratch))
        return 0 if gromacs(Path(scratch), nanoseconds) and met else 1


if __name__ == "__main__":
    sys.exit(main())
