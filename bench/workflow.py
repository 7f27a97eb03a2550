"""Times `iosage workflow` on 100,000 and 1,000,000 tasks, and beside a critical path in plain Python.

Run it with `make bench`. `workflow.py peer FILE` is that peer.
"""

import graphlib
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

from timing import IOSAGE, Command, medians, verdict

SMALL, LARGE = 100_000, 1_000_000
LAYERS = 20
# Ten times the tasks may take this many times as long: sorting and caches cost a little more than their share.
MOST_GROWTH = 15


def task_id(layer: int, place: int) -> str:
    return f"layer{layer}_ID{place:07}"


def specified(width: int) -> Iterator[object]:
    """Each task reads the outputs of two tasks of the layer before."""
    for layer in range(LAYERS):
        for place in range(width):
            name = task_id(layer, place)
            parents = [task_id(layer - 1, (place + step) % width) for step in (0, 7) if layer > 0]
            children = [task_id(layer + 1, (place - step) % width) for step in (0, 7) if layer < LAYERS - 1]
            files = {"inputFiles": [f"{parent}.dat" for parent in parents], "outputFiles": [f"{name}.dat"]}
            yield {"name": name, "id": name, "parents": parents, "children": children, **files}


def write_wfformat(path: Path, tasks: int) -> None:
    dice = random.Random(1)
    names = [task_id(layer, place) for layer in range(LAYERS) for place in range(tasks // LAYERS)]
    with path.open("w") as out:

        def write_list(opening: str, items: Iterable[object]) -> None:
            out.write(f"{opening}[")
            out.writelines(f"{',' if number else ''}\n{json.dumps(item)}" for number, item in enumerate(items))
            out.write("]")

        out.write('{"name": "layers", "schemaVersion": "1.5", "workflow": {')
        write_list('"specification": {"tasks": ', specified(tasks // LAYERS))
        write_list(', "files": ', ({"id": f"{name}.dat", "sizeInBytes": dice.randrange(1 << 26)} for name in names))
        write_list(
            '}, "execution": {"makespanInSeconds": 2000, "executedAt": "2026-01-05T08:00:00Z", "tasks": ',
            ({"id": name, "runtimeInSeconds": dice.randrange(1000, 99_000) / 1000, "avgCPU": 80.5} for name in names),
        )
        out.write("}}}\n")


def write_nextflow(path: Path, tasks: int) -> None:
    """The default columns and units. Within a layer, tasks end in no order."""
    dice = random.Random(1)
    width = tasks // LAYERS
    columns = "task_id hash native_id name status exit submit duration realtime %cpu peak_rss peak_vmem rchar wchar"
    with path.open("w") as out:
        print(*columns.split(), sep="\t", file=out)
        for layer in range(LAYERS):
            for place in dice.sample(range(width), width):
                number = layer * width + place + 1
                submit = datetime(2026, 1, 5) + timedelta(seconds=layer * 100 + place / width)
                seconds = dice.uniform(1, 50)
                out.write(
                    f"{number}\t{dice.getrandbits(8):02x}/{dice.getrandbits(24):06x}\t{number + 1000}\t"
                    f"layer{layer} (sample {place})\tCOMPLETED\t0\t{submit.isoformat(' ', 'milliseconds')}\t"
                    f"{seconds + 2:.1f}s\t{seconds:.1f}s\t80.5%\t218 MB\t895 MB\t{dice.uniform(1, 900):.1f} MB\t4 MB\n"
                )


def critical_path(path: Path) -> float:
    with path.open() as file:
        workflow = json.load(file)["workflow"]
    runtimes = {task["id"]: task["runtimeInSeconds"] for task in workflow["execution"]["tasks"]}
    parents = {task["id"]: task["parents"] for task in workflow["specification"]["tasks"]}
    ends: dict[str, float] = {}
    for task in graphlib.TopologicalSorter(parents).static_order():
        ends[task] = runtimes[task] + max((ends[parent] for parent in parents[task]), default=0)
    return max(ends.values())


def peak_megabytes(command: Command) -> float:
    result = subprocess.run(["/usr/bin/time", "--format", "%M", *command], capture_output=True, text=True, check=True)
    return int(result.stderr.split()[-1]) * 1024 / 1e6


def measure(title: str, write: Callable[[Path, int], None], scratch: Path, has_peer: bool) -> bool:
    small, large = scratch / "small", scratch / "large"
    write(small, SMALL)
    write(large, LARGE)
    commands: list[Command] = [
        [IOSAGE, "workflow", path, "--format", "json", "-o", "/dev/null"] for path in (small, large)
    ]
    if has_peer:
        commands.append([sys.executable, __file__, "peer", small])
    times = medians([(command, 1) for command in commands])
    cells = [f"{time:.2f} s, {peak_megabytes(command):.0f} MB" for time, command in zip(times, commands, strict=True)]
    growth = times[1] / times[0]
    peer = f"{cells[2]} | {times[2] / times[0]:.1f}" if has_peer else " | "
    print(
        f"| {title} | {cells[0]} | {cells[1]} | {growth:.1f} | {verdict(growth <= MOST_GROWTH)} | {peer} |", flush=True
    )
    return growth <= MOST_GROWTH


def main() -> int:
    if sys.argv[1:2] == ["peer"]:
        print(critical_path(Path(sys.argv[2])))
        return 0
    print(f"| Input | {SMALL:,} tasks | {LARGE:,} tasks | Growth | At most {MOST_GROWTH} | Python, {SMALL:,} | Ratio |")
    print("|---|--:|--:|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        results = [
            measure("WfFormat", write_wfformat, Path(scratch), has_peer=True),
            measure("Nextflow trace", write_nextflow, Path(scratch), has_peer=False),
        ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
