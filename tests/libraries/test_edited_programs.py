"""Runs the programs of tests/advise/edits before and after their edits, with the real libraries and compilers."""

import shutil
from pathlib import Path

import pytest

from conftest import IOSAGE, ROOT

CONTENT = IOSAGE.parents[1] / "libexec" / "iosage" / "iosage-content"


def cases():
    for file in sorted((ROOT / "tests" / "advise" / "edits").glob("*.txt")):
        for case in ("\n" + file.read_text()).split("\n=== ")[1:]:
            head, *files = case.split("\n--- ")
            title, _, options = head.partition("|")
            files = {text.splitlines()[0]: text.splitlines()[1:] for text in files}
            is_edited = any(line[0] in "+-" for lines in files.values() for line in lines)
            if is_edited and "suggests" not in options:
                marks = [pytest.mark.slow] if "a.R" in files else []
                yield pytest.param(files, options, id=f"{file.stem}: {title.strip()}", marks=marks)


def command_of(job, name):
    text = (job.folder / name).read_text()
    launcher = ["mpirun.openmpi", "-n", "2"] if "MPI" in text else []
    language = Path(name).suffix
    if language in (".py", ".sh", ".R"):
        return [*launcher, {".py": "python3", ".sh": "bash", ".R": "Rscript"}[language], name]
    compiler = "mpicc.openmpi" if launcher else {".c": "gcc", ".cpp": "g++", ".f90": "gfortran"}[language]
    packages = [
        package for header, package in (("<hdf5.h>", "hdf5-serial"), ("<netcdf.h>", "netcdf")) if header in text
    ]
    flags = job.execute("pkg-config", "--cflags", "--libs", *packages).split() if packages else []
    job.execute(compiler, name, "-o", "program", *flags)
    return [*launcher, "./program"]


def results(job, files, left_out):
    for name, lines in files.items():
        (job.folder / name).write_text("".join(line[1:] + "\n" for line in lines if line[0] != left_out))
    printed = job.execute(*command_of(job, next(iter(files))))
    outputs = sorted(job.folder.glob("out*"))
    contents = job.execute(CONTENT, *outputs).splitlines() if outputs else []
    assert printed or outputs
    assert not any(line.startswith("-") for line in contents), contents
    for path in [*outputs, *job.folder.glob("__pycache__")]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return printed, contents


@pytest.mark.parametrize(("files", "options"), list(cases()))
def test_it_gives_the_same_results(job, files, options):
    compared = slice(1 if "other_bytes" in options else 2)
    assert results(job, files, "-")[compared] == results(job, files, "+")[compared]
