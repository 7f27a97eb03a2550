"""Asks a language model to speed up Python jobs of examples/everyday: within tune, and with nothing but the source.

usage: scripts/local-llm python3 bench/model_edits.py NAME...

Within tune, IOSage's own edits are banned, so that any gain is the model's. edits.py measures those edits.
"""

import argparse
import difflib
import json
import os
import re
import subprocess
import tempfile
import urllib.request
from pathlib import Path

from edits import tune
from everyday import JOB, chosen_jobs, prepare
from timing import IOSAGE

URL = os.environ["IOSAGE_TEST_LLM_URL"]
MOST_TOKENS = 400
QUESTION = "This program is slow because of its file I/O. Reply with a faster version that gives the same results."


def within_tune(folder: Path, work: Path) -> str:
    (work / "site.toml").write_text('[site]\nban = ["edit-*"]\n')
    model = f"--llm --llm-provider llamacpp --llm-url {URL} --llm-temperature 0 --llm-no-cache --llm-timeout 900"
    result = tune(folder, f"--allow model --site {work}/site.toml {model} --llm-max-tokens {MOST_TOKENS}")
    if result.get("patch"):
        return f"proved, {result['speedup']:.2f}"
    own = [one for one in result.get("attempts", []) if one["recommendation"]["source"] == "model"]
    reasons = [(one["validation"]["reason"] or "no gain") if one["validation"] else one["reason"] for one in own]
    failures = [warning for warning in result.get("warnings", []) if "language model" in warning]
    return result.get("error") or "; ".join(reasons + failures) or "no advice passed the checks"


def alone(folder: Path, work: Path) -> str:
    [source] = folder.glob("*.py")
    message = {"role": "user", "content": f"{QUESTION}\n\n```python\n{source.read_text()}```"}
    body = json.dumps({"messages": [message], "temperature": 0, "max_tokens": MOST_TOKENS}).encode()
    request = urllib.request.Request(f"{URL}/chat/completions", body, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request, timeout=900) as response:
        code = re.search(r"```python\n(.*?)```", json.load(response)["choices"][0]["message"]["content"], re.DOTALL)
    lines = [text.splitlines(keepends=True) for text in (source.read_text(), code[1] if code else "")]
    patch = "".join(difflib.unified_diff(lines[0], lines[1], f"a/{source.name}", f"b/{source.name}"))
    if not code or not patch:
        return "no change"
    (work / "model.patch").write_text(patch)
    words = [
        "validate",
        "--patch",
        f"{work}/model.patch",
        "--pairs",
        "5",
        "--warmup",
        "0",
        "--timeout",
        "60",
        "-f",
        "json",
    ]
    result = json.loads(
        subprocess.run([IOSAGE, *words, "--", *JOB], cwd=folder, capture_output=True, check=False).stdout
    )
    return str(result["reason"] or f"{result['verdict']}, {result['speedup']:.2f}")


def main() -> None:
    options, jobs = chosen_jobs(argparse.ArgumentParser())
    print("| Job | The model within tune | The model alone |\n|---|---|---|")
    for job in jobs:
        with tempfile.TemporaryDirectory() as work:
            slow, _ = prepare(options.jobs / job["name"], Path(work))
            print("|", job["name"], "|", within_tune(slow, Path(work)), "|", alone(slow, Path(work)), "|", flush=True)


if __name__ == "__main__":
    main()
