"""Holds iosage probe against fio, on the local disk and on the local cluster."""

import json
import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

from timing import IOSAGE, ROOT, verdict

MOST_FACTOR = 1.5
DATA = "--filename=data.$SLURM_PROCID --size=256m --fallocate=none"
BRIEFLY = "--time_based --runtime=500ms"
# The measure, fio's options, and where its result is. Each finds the file that the one before has left.
JOBS = [
    ("create_seconds", "--ioengine=filecreate --nrfiles=1000 --filesize=4k --openfiles=1 --fallocate=none", "read"),
    ("write_rate", f"{DATA} --rw=write --bs=4m --end_fsync=1", "write"),
    ("read_rate", f"{DATA} --rw=read --bs=4m --direct=1", "read"),
    ("small_read_seconds", f"{DATA} --rw=randread --bs=4k --direct=1 {BRIEFLY}", "read"),
    ("small_write_seconds", f"{DATA} --rw=randwrite --bs=4k --direct=1 {BRIEFLY}", "write"),
    ("sync_seconds", "--filename=synced --size=4m --fallocate=none --rw=write --bs=4k --fsync=1", "sync"),
]


def fio(options: str, part: str, name: str, folder: Path, launcher: list[str]) -> float:
    command = f"fio --name=job {options} --output-format=json --output=result.$SLURM_PROCID"
    if "--rw=write" in options:
        # A virtual machine is slow to give memory that has lain idle. The probe's first rounds wake it too.
        command = f"{command} --unlink=1; {command}"
    subprocess.run([*launcher, "sh", "-c", command], cwd=folder, check=True)
    results = [json.loads(path.read_text())["jobs"][0][part] for path in folder.glob("result.*")]
    if "rate" in name:
        return float(sum(one["io_bytes"] for one in results) / max(one["runtime"] for one in results) * 1000)
    if name == "create_seconds":
        # Its latency leaves out the close.
        return float(results[0]["runtime"] / results[0]["total_ios"] / 1000)
    return float(results[0]["lat_ns" if part == "sync" else "clat_ns"]["mean"] / 1e9)


def round_of_fio(folder: Path, launcher: list[str]) -> dict[str, float]:
    folder.mkdir(parents=True)
    values = {name: fio(options, part, name, folder, []) for name, options, part in JOBS}
    for path in list(folder.iterdir()):
        path.unlink()
    for name, options, part in JOBS[1:3] if launcher else []:
        values[f"{name}_of_all"] = fio(options, part, name, folder, launcher)
    shutil.rmtree(folder)
    return values


def compare(title: str, folder: Path, launcher: list[str]) -> None:
    rounds = [round_of_fio(folder / "fio", launcher) for _ in range(2)]
    words = [*launcher, str(IOSAGE), "probe", str(folder), "--no-save", "--format", "json"]
    measures: Any = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)["measures"]
    rounds += [round_of_fio(folder / "fio", launcher) for _ in range(3)]
    print(f"\n| {title} | probe | fio | Ratio | Within {MOST_FACTOR} |\n|---|--:|--:|--:|---|")
    for name in rounds[0]:
        ours, theirs = measures[name]["median"], statistics.median(one[name] for one in rounds)
        scale, unit = (2**-20, "MiB/s") if "rate" in name else (1e6, "µs")
        is_near = 1 / MOST_FACTOR <= ours / theirs <= MOST_FACTOR
        both = " | ".join(f"{value * scale:,.0f} {unit}" for value in (ours, theirs))
        print(f"| {name} | {both} | {ours / theirs:.2f} | {verdict(is_near)} |")


def main() -> None:
    if "IOSAGE_TEST_CLUSTER" in os.environ:
        compare("CephFS", Path.cwd(), ["srun", "--quiet", "-N2"])
        return
    compare("Local disk", ROOT / "build" / "bench" / "probe", [])
    sys.stdout.flush()
    subprocess.run([ROOT / "scripts" / "local-cluster", sys.executable, "-B", Path(__file__).resolve()], check=True)


if __name__ == "__main__":
    main()
