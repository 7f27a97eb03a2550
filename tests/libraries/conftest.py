import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
IOSAGE = Path(os.environ.get("IOSAGE", ROOT / "build" / "bin" / "iosage")).resolve()
# A job that runs for a set CPU time loses as much on a fast machine as on a slow one.
PACE = """
import time

def turns(seconds=1.5):
    end = time.process_time() + seconds
    count = 0
    while time.process_time() < end:
        yield count
        count += 1
"""


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: needs a program that only make check-all installs")


class Job:
    def __init__(self, folder):
        self.folder = folder
        self.trace = folder / "trace"
        self.environment = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "HOME": str(folder / "home"),
            "LANG": "C.UTF-8",
            "OMP_NUM_THREADS": "1",
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
        }
        self.write("pace.py", PACE)

    def write(self, name, text):
        (self.folder / name).write_text(textwrap.dedent(text).lstrip("\n"))

    def execute(self, *command):
        bounded = ["timeout", "--kill-after=10", "120", "prlimit", f"--fsize={1 << 29}", "--core=0"]
        done = subprocess.run(
            [*bounded, *map(str, command)], cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def compile(self, compiler, source, *flags):
        shutil.copy(ROOT / "tests" / source, self.folder)
        self.execute(compiler, "-O1", "-g", "-w", Path(source).name, "-o", Path(source).stem, *flags)
        return f"./{Path(source).stem}"

    def run(self, *command, before=(), options=()):
        shutil.rmtree(self.trace, ignore_errors=True)
        self.output = self.execute(*before, IOSAGE, "run", "--trace-dir", self.trace, *options, "--", *command)
        return self.diagnosis()

    def python(self, script, interpreter="python3"):
        self.write("job.py", script)
        return self.run(interpreter, "job.py")

    def report(self, *options):
        return self.execute(IOSAGE, self.trace, *options)

    def diagnosis(self, *options):
        report = json.loads(self.report("-f", "json", *options))
        assert sum(line["seconds"] for line in report["time_budget"]) == pytest.approx(report["job"]["io_seconds"])
        return report

    def assert_cause(self, report, cause, source="job.py"):
        """The first finding has this cause, and names the line that is marked in the source."""
        assert report["verdict"] == "change", self.report()
        finding = report["findings"][0]
        assert (finding["library_cause"] or finding["id"]) == cause, self.report()
        lines = (self.folder / source).read_text().splitlines()
        [(number, text)] = [(number, line.strip()) for number, line in enumerate(lines, 1) if "the line" in line]
        site = finding["call_sites"][0]
        assert (site["file"], site["line"], site["text"]) == (str(self.folder / source), number, text), self.report()
        return finding


@pytest.fixture
def job(tmp_path):
    yield Job(tmp_path)
    shutil.rmtree(tmp_path)
