"""Sets the verdicts on the logs in production/ of IOSAGE_TEST_DATA beside Drishti's critical issues."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from timing import IOSAGE


def critical_issues(log: Path) -> str:
    words: list[str | Path] = [Path(sys.executable).parent / "drishti", "--issues", "--code", log]
    run = subprocess.run(words, capture_output=True, text=True, env=os.environ | {"FORCE_COLOR": "1"}, check=False)
    if run.returncode != 0:
        return "fails"
    # Only its colour marks an issue as critical.
    return " ".join(sorted(set(re.findall(r"\x1b\[31m[^\[\n]*\[([A-Z]\d\d)\]", run.stdout))))


def main() -> None:
    print("| Log | Verdict | Causes | Drishti |\n|---|---|---|---|")
    for log in sorted((Path(os.environ["IOSAGE_TEST_DATA"]) / "production").glob("*.darshan")):
        ours = json.loads(subprocess.run([IOSAGE, log, "-f", "json"], capture_output=True, check=True).stdout)
        causes = [one["id"] for one in ours["findings"] if one["worth_changing"] and not one["symptom_of"]]
        print(f"| {log.stem} | {ours['verdict']} | {', '.join(causes)} | {critical_issues(log)} |", flush=True)


if __name__ == "__main__":
    main()
