"""Runs the benchmarks beside their peers, and gathers what they print in build/bench/results.md.

Arguments choose among them. The exit status is 1 if one fails or misses an aim.
"""

import os
import platform
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import TextIO

from timing import ROOT

# With the groups of scripts/setup that each needs. The hierarchy's input comes from the fleet's benchmark.
BENCHMARKS = {
    "diagnose": ["bench"],
    "production": ["bench"],
    "explore": ["bench", "wisio"],
    "tables": ["bench"],
    "export": ["bench"],
    "tracer": ["bench", "dftracer", "applications"],
    "tune": ["bench", "applications"],
    "guard": ["bench"],
    "probe": ["bench"],
    "cluster": ["bench", "applications", "espresso"],
    "causes": ["bench"],
    "everyday": ["everyday"],
    "edits": ["everyday"],
    "workflow": ["bench"],
    "workflow_cluster": ["bench", "snakemake"],
    "forecast": ["bench"],
    "fleet": ["bench"],
    "hierarchy": ["hdbscan"],
}
READ_PUBLIC_EXAMPLES = {"diagnose", "production", "explore"}


def machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    system = platform.freedesktop_os_release().get("PRETTY_NAME", "Linux")
    cores = len(os.sched_getaffinity(0))
    return f"{cores} cores of {model[1] if model else platform.machine()}, {system}, load {os.getloadavg()[0]:.1f}"


def say(text: str, results: TextIO) -> None:
    for stream in (sys.stdout, results):
        print(text, file=stream, flush=True)


def run(name: str, results: TextIO) -> str:
    if name in READ_PUBLIC_EXAMPLES and "IOSAGE_TEST_DATA" not in os.environ:
        return "left out, as IOSAGE_TEST_DATA is not set"
    if subprocess.run([ROOT / "scripts" / "setup", *BENCHMARKS[name]], check=False).returncode != 0:
        return "FAILED to install its peers"
    python = ROOT / "build" / ("hdbscan" if name == "hierarchy" else "venv") / "bin" / "python"
    say(f"\n## {name}\n", results)
    printed = ""
    with subprocess.Popen([python, "-u", ROOT / "bench" / f"{name}.py"], stdout=subprocess.PIPE, text=True) as child:
        for line in child.stdout or ():
            say(line.rstrip("\n"), results)
            printed += line
    met, missed = len(re.findall(r"\bmet\b", printed)), printed.count("MISSED")
    if child.returncode != 0 and missed == 0:
        return "FAILED"
    return f"MISSED {missed} of {met + missed} aims" if missed else f"met {met} aims" if met else "done"


def main() -> int:
    names = sys.argv[1:] or list(BENCHMARKS)
    if not set(names) <= set(BENCHMARKS):
        sys.exit(f"the benchmarks are: {', '.join(BENCHMARKS)}")
    path = ROOT / "build" / "bench" / "results.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = []
    with path.open("w") as results:
        say(f"# Benchmarks\n\n{machine()}", results)
        for name in names:
            start = time.monotonic()
            outcome = run(name, results)
            rows.append(f"| {name} | {outcome} | {time.monotonic() - start:.0f} s |")
        say("\n".join(["\n## Summary\n\n| Benchmark | Outcome | Took |\n|---|---|--:|", *rows]), results)
    return 1 if any("FAILED" in row or "MISSED" in row for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main())
