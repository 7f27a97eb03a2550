"""Starts scripts/local-cluster, and runs scripts on its first node."""

import json
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SCRIPT = ROOT / "scripts" / "local-cluster"
CANNOT_RUN_HERE = 77

# Files in place of pipes, which a process that is left behind would keep open.
SERVER = """
import json, subprocess, sys, tempfile
print("ready", flush=True)
for line in sys.stdin:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        words = ["timeout", "--kill-after=5", "120", "bash", "-ec", json.loads(line)]
        status = subprocess.run(words, stdin=subprocess.DEVNULL, stdout=out, stderr=err).returncode
        out.seek(0), err.seek(0)
        print(json.dumps([status, out.read(), err.read()]), flush=True)
"""


class Cluster:
    def __init__(self, *options):
        # Tests that were started in the background inherit an ignored Ctrl-C.
        words = ["env", "--default-signal=INT", SCRIPT, *options, sys.executable, "-c", SERVER]
        self.process = subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True
        )
        if self.process.stdout.readline() != "ready\n":
            if self.process.wait() == CANNOT_RUN_HERE:
                pytest.skip("the cluster needs root, FUSE and Debian's packages")
            pytest.fail("the cluster did not come up")

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.process.kill()
        self.process.communicate()

    def run(self, script):
        print(json.dumps(script), file=self.process.stdin, flush=True)
        return Outcome(*json.loads(self.process.stdout.readline()))


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    def json(self):
        return json.loads(self.out)


@dataclass
class Folder:
    cluster: Cluster
    path: str

    def run(self, script, status=0):
        """`status` is the one to expect, or None for any."""
        outcome = self.cluster.run(f"mkdir -p {self.path}; cd {self.path}\n{textwrap.dedent(script)}")
        assert status in (None, outcome.status), f"{script}\n{outcome.out[-2000:]}\n{outcome.err[-3000:]}"
        return outcome

    def write(self, name, text):
        self.run(f"cat >{name} <<'END_OF_FILE'\n{textwrap.dedent(text).strip()}\nEND_OF_FILE")

    def diagnosis(self, trace="trace", options=""):
        return self.run(f"iosage {trace} {options} --format json").json()

    def counters(self, name, prefix, trace="trace"):
        """A POSIX counter by rank and file, for the files below this folder whose names start so."""
        lines = [line.split("\t") for line in self.run(f"iosage dump {trace}").out.splitlines()]
        return {
            (int(cells[1]), cells[5].removeprefix(self.path + "/")): int(cells[4])
            for cells in lines
            if cells[3:4] == [f"POSIX_{name}"] and cells[5].startswith(f"{self.path}/{prefix}")
        }
