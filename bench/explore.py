"""Times `iosage explore` beside WisIO, and beside the floor on generated traces. Run it with `make bench`.

IOSAGE_TEST_DATA names the folder whose traces/ holds the sample traces of DFTracer, DFAnalyzer and WisIO.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import BIN, IOSAGE, ROOT, Command, medians, verdict

WISIO = ROOT / "build" / "wisio" / "bin" / "wisio"
# With WisIO's reader, and whether the targets apply.
SAMPLES = (
    ("darshan-dxt/unet3d_a100.darshan", "darshan", True),
    ("dftracer/dlio-unet3d", "dftracer", True),
    ("dftracer/cm1-48", "dftracer", True),
    ("recorder/cm1-parquet", "recorder", False),
)
GENERATED_FILES = 32


def megabytes_of_tree(pid: int) -> float:
    """Proportional set sizes, so that a library which several processes share counts once."""
    total = 0.0
    with contextlib.suppress(OSError):
        for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines():
            total += int(line.split()[1]) * 1024 / 1e6 if line.startswith("Pss:") else 0
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(megabytes_of_tree(int(child)) for child in children.read_text().split())
    return total


def watch(command: Command, folder: Path, pause: float) -> tuple[float, float]:
    """The seconds, and the greater of all processes' sampled memory and the largest one's exact peak."""
    peak_file = folder / "peak"
    timed: Command = ["/usr/bin/time", "--format", "%M", "--output", peak_file, *command]
    start = time.perf_counter()
    process = subprocess.Popen(timed, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    sampled = 0.0
    while process.poll() is None:
        sampled = max(sampled, megabytes_of_tree(process.pid))
        time.sleep(pause)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, max(sampled, int(peak_file.read_text()) * 1024 / 1e6)


def beside_wisio(traces: Path, scratch: Path) -> bool:
    print("| Trace | IOSage | WisIO | Faster | IOSage | WisIO | Smaller | 100 and 10 times |")
    print("|---|--:|--:|--:|--:|--:|--:|---|")
    all_met = True
    for name, reader, has_target in SAMPLES:
        # WisIO leaves index files beside its input.
        copy = scratch / Path(name).name
        (shutil.copytree if (traces / name).is_dir() else shutil.copy)(traces / name, copy)
        command: Command = [IOSAGE, "explore", copy, "--no-cache"]
        (ours,) = medians([(command, 5)])
        _, our_memory = watch(command, scratch, 0.005)
        peer: Command = [WISIO, f"+analyzer={reader}", f"trace_path={copy}", "percentile=0.99"]
        theirs, their_memory = watch(peer, Path(tempfile.mkdtemp(dir=scratch)), 0.5)
        met = theirs / ours >= 100 and their_memory / our_memory >= 10
        all_met = all_met and (met or not has_target)
        speed = f"{ours * 1000:.0f} ms | {theirs:.1f} s | {theirs / ours:.0f}"
        memory = f"{our_memory:.0f} MB | {their_memory:.0f} MB | {their_memory / our_memory:.0f}"
        print(f"| {Path(name).stem} | {speed} | {memory} | {verdict(met) if has_target else 'no target'} |", flush=True)
    return all_met


def beside_floor(scratch: Path) -> bool:
    print("\n| Events | IOSage | Floor | Over floor | Memory | From the cache | 2 of floor, under 1 GB |")
    print("|--:|--:|--:|--:|--:|--:|---|")
    os.environ["XDG_CACHE_HOME"] = str(scratch)
    threads = str(len(os.sched_getaffinity(0)))
    all_met = True
    times = []
    for millions in (5, 50):
        trace = Path(tempfile.mkdtemp(dir=scratch))
        subprocess.run([BIN / "make_trace", trace, str(millions * 10**6), str(GENERATED_FILES)], check=True)
        command: Command = [IOSAGE, "explore", trace]
        _, memory = watch(command, scratch, 0.1)
        contenders: list[Command] = [[*command, "--no-cache"], [BIN / "trace_floor", trace, threads], command]
        ours, floor, cached = medians([(contender, 1) for contender in contenders])
        shutil.rmtree(trace)
        times.append(ours)
        met = ours / floor <= 2 and memory < 1000
        all_met = all_met and met
        cells = f"{ours:.2f} s | {floor:.2f} s | {ours / floor:.2f} | {memory:.0f} MB | {cached * 1000:.0f} ms"
        print(f"| {millions} million | {cells} | {verdict(met)} |", flush=True)
    growth = times[1] / times[0]
    print(f"\nTen times the events take {growth:.1f} times as long; at most 12: {verdict(growth <= 12)}")
    return all_met and growth <= 12


def main() -> int:
    if "IOSAGE_TEST_DATA" not in os.environ:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        results = [
            beside_wisio(Path(os.environ["IOSAGE_TEST_DATA"]) / "traces", Path(scratch)),
            beside_floor(Path(scratch)),
        ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
