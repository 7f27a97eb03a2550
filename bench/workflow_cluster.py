"""On the local cluster: diagnoses a Snakemake pipeline, applies the advised setting, and times pairs of runs."""

import difflib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from timing import IOSAGE, ROOT, Command

SNAKEMAKE = f"{ROOT}/build/snakemake/bin/snakemake --cores 2 --scheduler greedy --quiet all"
PAIRS = 7


def patch_of(name: str, before: str, after: str) -> str:
    lines = difflib.unified_diff(before.splitlines(True), after.splitlines(True), f"a/{name}", f"b/{name}")
    return "".join(lines)


def main() -> int:
    if "IOSAGE_TEST_CLUSTER" not in os.environ:
        inside: Command = ["salloc", "--quiet", "-N2", "--exclusive", sys.executable, "-B", Path(__file__).resolve()]
        return subprocess.run([ROOT / "scripts" / "local-cluster", *inside]).returncode
    job = f"{SNAKEMAKE}\n"
    for folder in ("diagnosed", "timed"):
        shutil.copytree(ROOT / "examples/workflows/buckets", folder)
        Path(folder, "job.sh").write_text(job)
    traced: Command = [IOSAGE, "run", "--trace-dir", "traces", "--", "sh", "job.sh"]
    subprocess.run(traced, cwd="diagnosed", capture_output=True, check=True)
    subprocess.run([IOSAGE, "workflow", "diagnosed"], check=True)
    report = json.loads(subprocess.check_output([IOSAGE, "workflow", "diagnosed", "--format", "json"]))

    setting = report["settings"][0]
    snakefile = Path("timed/Snakefile").read_text()
    changed = snakefile.replace(setting["snippet"].splitlines()[0], setting["snippet"])
    patch = patch_of("Snakefile", snakefile, changed) + patch_of("job.sh", job, f"{SNAKEMAKE} {setting['options']}\n")
    Path("setting.patch").write_text(patch)
    pairs: Command = [IOSAGE, "validate", "--patch", "../setting.patch", "--pairs", str(PAIRS), "--", "sh", "job.sh"]
    return subprocess.run(pairs, cwd="timed").returncode


if __name__ == "__main__":
    sys.exit(main())
