"""On the local cluster: what the tracer adds, and tune on each case of examples/cluster. Arguments choose some."""

import os
import re
import subprocess
import sys
from pathlib import Path

from timing import IOSAGE, ROOT, Command, medians
from tune import tune

EXAMPLES = ROOT / "examples" / "cluster"
# These use the programs of scripts/remedy-programs.
FROM_CONDA = {"openfoam", "openpmd"}
LOADS = {
    "Four ranks that do nothing for 20 s": "sleep 20",
    "Four ranks that each start 500 programs": "for i in $(seq 500); do /bin/true; done",
    "Four ranks that each make a million writes": "dd if=/dev/zero of=/tmp/$SLURM_PROCID bs=1 count=1000000",
}


def measure_tracer() -> None:
    print("| Job | Calls a node | Bytes a node | Untraced | Traced |\n|---|--:|--:|--:|--:|")
    for title, script in LOADS.items():
        plain: Command = ["srun", "-n4", "--ntasks-per-node=2", "sh", "-c", script]
        traced: Command = [IOSAGE, "run", "--", *plain]
        report = subprocess.run(traced, capture_output=True, text=True, check=True).stderr
        [(calls, size)] = re.findall(r"added about (\S+) calls and (.+) a node", report)
        times = ["", ""] if "sleep" in script else [f"{one:.2f} s" for one in medians([(plain, 1), (traced, 1)])]
        print(f"| {title} | {calls} | {size} | {times[0]} | {times[1]} |", flush=True)


def tune_case(case: str, programs: str) -> None:
    before = dict(os.environ)
    if case in FROM_CONDA:
        os.environ.update(PATH=f"{programs}/bin:{before['PATH']}", CONDA_PREFIX=programs, WM_PROJECT_DIR=programs)
    tune(EXAMPLES / case, Path.cwd() / case)
    os.environ.clear()
    os.environ.update(before)


def main() -> None:
    if "IOSAGE_TEST_CLUSTER" not in os.environ:
        installer = ROOT / "scripts" / "remedy-programs"
        subprocess.run([installer], check=True)
        prefix = subprocess.run([installer, "--prefix"], capture_output=True, text=True, check=True).stdout.strip()
        inside: Command = ["salloc", "--quiet", "-N2", "--exclusive", sys.executable, "-B", Path(__file__).resolve()]
        environment = os.environ | {"CHECKOUT": str(ROOT), "PROGRAMS": f"{prefix}/simulation"}
        sys.exit(
            subprocess.run([ROOT / "scripts" / "local-cluster", *inside, *sys.argv[1:]], env=environment).returncode
        )
    for case in sys.argv[1:] or ["tracer", *sorted(script.parent.name for script in EXAMPLES.glob("*/job.sh"))]:
        if case == "tracer":
            measure_tracer()
        else:
            tune_case(case, os.environ["PROGRAMS"])


if __name__ == "__main__":
    main()
