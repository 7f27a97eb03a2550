"""Runs a job with its real program, has IOSage patch it, and runs it again."""

import csv
import json
import os
import re
import shutil
import subprocess
import textwrap
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

import tomllib

ROOT = Path(__file__).resolve().parents[2]
JOBS = Path(__file__).parent / "jobs"
IOSAGE = Path(os.environ.get("IOSAGE", ROOT / "build" / "bin" / "iosage")).resolve()
REMEDY_FILES = sorted((ROOT / "knowledge" / "remedies").glob("*.toml"))
REMEDIES = {remedy["id"]: remedy for file in REMEDY_FILES for remedy in tomllib.loads(file.read_text())["remedy"]}
KiB = 1 << 10
MiB = 1 << 20
SLOWDOWN = 10_000


def execute(command, folder, environment=None):
    """Returns the standard output of a command that must succeed, within five minutes and files of 256 MiB."""
    done = subprocess.run(
        ["timeout", "--kill-after=10", "300", "prlimit", f"--fsize={256 * MiB}", "--core=0", *map(str, command)],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == 0, f"{command} ended with {done.returncode}\n{done.stdout[-2000:]}\n{done.stderr[-3000:]}"
    return done.stdout


def installed(name):
    """The folder of an environment that scripts/remedy-programs has made."""
    prefix = Path(execute([ROOT / "scripts" / "remedy-programs", "--prefix"], ROOT).strip()) / name
    assert (prefix / "installed.yml").exists(), f"{prefix} is missing; run scripts/remedy-programs"
    return prefix


def compiled(source, program, *libraries):
    """Builds a C++ program against the libraries of the environment for simulations."""
    prefix = installed("simulation")
    paths = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    execute(["g++", "-std=c++17", source, "-o", program, *paths, *libraries], program.parent)
    return program


@dataclass
class Run:
    """What one run left: its folder, its standard output, its trace, and that trace's counters as text."""

    folder: Path
    output: str
    trace: Path
    log: str

    def text(self, name):
        return (self.folder / name).read_text()

    def names(self, pattern):
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.glob(pattern) if path.is_file())

    def contents(self, pattern):
        """The bytes of the matching files by name. There must be some, as two empty results would be equal."""
        contents = {name: (self.folder / name).read_bytes() for name in self.names(pattern)}
        assert any(contents.values()), f"no file {pattern} holds anything"
        return contents

    @cached_property
    def records(self):
        return [line.split("\t") for line in self.log.splitlines() if line and not line.startswith("#")]

    def values(self, counter, pattern):
        """A counter's values by rank and file, where it is not zero."""
        return {
            (int(rank), path): int(value)
            for _, rank, _, name, value, path, *_ in self.records
            if name == counter and fnmatch(path, f"*/{pattern}") and int(value) > 0
        }

    def count(self, counter, pattern):
        return sum(self.values(counter, pattern).values())

    def readers(self, pattern):
        calls = csv.DictReader(execute([IOSAGE, "dump", self.trace, "--events", "--format=csv"], ROOT).splitlines())
        return {call["process"] for call in calls if "read" in call["call"] and fnmatch(call["file"], f"*/{pattern}")}

    def write_size(self, pattern):
        return self.count("POSIX_BYTES_WRITTEN", pattern) / self.count("POSIX_WRITES", pattern)

    def read_size(self, pattern):
        return self.count("POSIX_BYTES_READ", pattern) / self.count("POSIX_READS", pattern)


class Job:
    """A folder with a script job.sh. Each run starts from a fresh copy of it, always at the same path."""

    def __init__(self, remedy, root):
        self.remedy = remedy
        self.root = root
        self.files = root / "files"
        self.site = ""
        self.around = []
        self.submit = ["bash", "job.sh"]
        self.runs = 0
        for folder in ("files", "home", "tmp", "bin"):
            (root / folder).mkdir()
        self.environment = {
            "PATH": f"{root / 'bin'}:{os.environ['PATH']}",
            "HOME": str(root / "home"),
            "TMPDIR": str(root / "tmp"),
            "LANG": "C.UTF-8",
            "IOSAGE_SITE": str(root / "site.toml"),
            "OMP_NUM_THREADS": "1",
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1",
            "OMPI_MCA_mpi_yield_when_idle": "1",
            "OMPI_MCA_btl": "self,vader",
            "UCX_TLS": "self,sm",
        }
        self.describe_site("")

    def write(self, name, text):
        (self.files / name).parent.mkdir(parents=True, exist_ok=True)
        (self.files / name).write_text(textwrap.dedent(text).lstrip("\n"))

    def script(self, text):
        self.write("job.sh", "#!/bin/bash\n" + textwrap.dedent(text).strip("\n") + "\n")

    def copy(self, name):
        """Takes a file of jobs/, or the content of a folder there."""
        if (JOBS / name).is_dir():
            shutil.copytree(JOBS / name, self.files, dirs_exist_ok=True)
        else:
            shutil.copy(JOBS / name, self.files)

    def shell(self, script, run=None):
        """Prepares the job, or reads the results of a run."""
        command = ["bash", "-e", "-o", "pipefail", "-c", script]
        return execute(command, run.folder if run else self.files, self.environment)

    def load(self, name):
        prefix = installed(name)
        self.environment["PATH"] = f"{prefix / 'bin'}:{self.environment['PATH']}"
        self.environment.update(CONDA_PREFIX=str(prefix), MPICH_CC="gcc", MPICH_CXX="g++")

    def load_mpi(self, name):
        """Debian's MPIs share the plain names of their commands, and conda's has only those."""
        for command in ("mpicc", "mpiexec", "mpirun"):
            if path := shutil.which(f"{command}.{name.replace('-', '')}"):
                (self.root / "bin" / command).write_text(f'#!/bin/sh\nexec {path} "$@"\n')
                (self.root / "bin" / command).chmod(0o755)
        version = self.shell("mpiexec --version")
        assert ("HYDRA" in version) == (name == "mpich"), f"{name} is missing; run scripts/setup applications"
        self.describe_site(f'mpi = "{name}"')

    def describe_site(self, lines):
        """Every other remedy is banned, so that this one is the first choice and alone in the patch."""
        self.site += lines + "\n"
        others = [name for name in REMEDIES if name != self.remedy]
        (self.root / "site.toml").write_text(f"[site]\nban = {json.dumps(others)}\n{self.site}")

    def run(self, *arguments):
        self.runs += 1
        folder, trace = self.root / "job", self.root / f"trace-{self.runs}"
        shutil.copytree(self.files, folder, symlinks=True)
        tracer = [IOSAGE, "run", "--no-stacks", "--trace-dir", trace, "--"]
        output = execute([*self.around, *tracer, *self.submit, *arguments], folder, self.environment)
        log = execute([IOSAGE, "dump", trace], self.root, self.environment)
        # What programs open as they start would outweigh the data of so small a job.
        own = (f"\t{folder}/", f"\t{self.root}/local/")
        log = "\n".join(line for line in log.splitlines() if line.startswith("#") or any(one in line for one in own))
        return Run(folder.rename(self.root / f"run-{self.runs}"), output, trace, log)

    def knowledge_without(self, conditions):
        folder = self.root / "knowledge"
        (folder / "remedies").mkdir(parents=True, exist_ok=True)
        assert set(conditions) <= set(REMEDIES[self.remedy].get("when", []))
        for file in REMEDY_FILES:
            text = file.read_text()
            for condition in conditions:
                text = text.replace(f'"{condition}"', '"processes >= 1"')
            (folder / "remedies" / file.name).write_text(text)
        return folder

    def concerns(self, path):
        def matches(patterns):
            return any(fnmatch(path if "/" in one else Path(path).name, one.replace("#", "[0-9]")) for one in patterns)

        remedy = REMEDIES[self.remedy]
        return matches(remedy.get("files", ["*"])) and not matches(remedy.get("except_files", []))

    def advise(self, run, allow="", waive=()):
        """Returns the remedy's recommendation, or None, and the patch.

        These jobs are too short and too small to be worth changing, and their times are noise. So every pattern is
        taken as detected, the log loses its run time and the time in files that the remedy does not concern, the
        other calls take SLOWDOWN times as long, and `waive` names the remedy's conditions on the job's size.
        All else is as measured.
        """
        header = [line for line in run.log.splitlines() if re.match(r"# (?!run time|end_time)", line)]
        records = []
        for *counter, value, path, mount, kind in run.records:
            if counter[-1].endswith("_TIME"):
                value = f"{float(value) * SLOWDOWN if self.concerns(path) else 0:f}"
            records.append("\t".join([*counter, value, path, mount, kind]))
        (self.root / "log.txt").write_text("\n".join([*header, *records, ""]))
        folder, patch = self.root / "job", self.root / "fix.patch"
        patch.unlink(missing_ok=True)
        command = [IOSAGE, self.root / "log.txt", "--threshold=0", "--job-files=.", "--format=json", "--patch", patch]
        command += ["--allow", allow] if allow else []
        command += ["--knowledge", self.knowledge_without(waive)] if waive else []
        run.folder.rename(folder)
        self.report = json.loads(execute(command, folder, self.environment))
        folder.rename(run.folder)
        found = [one for one in self.report["recommendations"] if one["remedy"] == self.remedy]
        return found[0] if found else None, patch.read_text() if patch.exists() else ""

    def apply(self, patch):
        (self.root / "fix.patch").write_text(patch)
        execute(["patch", "-p1", "--fuzz=0", "--input", self.root / "fix.patch"], self.files)

    def recommended(self, run, allow, waive):
        """As advise(), but the remedy must be recommended, and need exactly this consent."""
        advice, patch = self.advise(run, allow, waive)
        findings = {finding["id"]: finding["files"] for finding in self.report["findings"]}
        assert advice, f"{self.remedy} is not recommended for {findings}"
        needed = {advice["class"], "hazard" if advice["hazard"] else "A"} - {"A"}
        assert needed == set(filter(None, allow.split(",")))
        return advice, patch

    def patch(self, run, allow="", waive=()):
        advice, patch = self.recommended(run, allow, waive)
        assert patch, f"the patch is empty:\n{json.dumps(advice, indent=1)}"
        self.apply(patch)

    def settings_to_place(self, run, allow="", waive=()):
        """What the user is told to set by hand."""
        advice, patch = self.recommended(run, allow, waive)
        assert advice["settings"] and not patch
        return advice["settings"]

    def before_and_after(self, allow="", waive=()):
        before = self.run()
        self.patch(before, allow, waive)
        return before, self.run()

    def before_and_after_any_patch(self, allow="", waive=()):
        """For a job that the remedy would harm if it were applied blindly. It is right to leave such a job alone."""
        before = self.run()
        if patch := self.advise(before, allow, waive)[1]:
            self.apply(patch)
        return before, self.run()
