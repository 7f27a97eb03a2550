import re

import pytest

pytestmark = pytest.mark.slow

PLAIN = """
    set -e
    [ -d constant/polyMesh ] || { blockMesh; decomposePar OPTION; }
    mpiexec -n 2 icoFoam -parallel OPTION > log.icoFoam
    reconstructPar -latestTime OPTION
"""
ALLRUN = """
    . "$WM_PROJECT_DIR/bin/tools/RunFunctions"
    runApplication blockMesh
    runApplication decomposePar
    runParallel $(getApplication)
    runApplication reconstructPar -latestTime
"""


@pytest.fixture
def job(job):
    job.load("simulation")
    job.environment["WM_PROJECT_DIR"] = job.environment["CONDA_PREFIX"]
    job.copy("cavity")
    return job


def velocities(job, run, time):
    field = job.shell(
        f"foamToVTK -time {time} -fields U -legacy -ascii -no-boundary >&2; cat VTK/*.vtk; rm -r VTK", run
    )
    values = [float(word) for word in re.search(r"^U 3 256 float$([-+.e\d\s]+)", field, re.MULTILINE)[1].split()]
    assert max(values) > 0.1
    return values


def assert_same_flow(job, before, after):
    """Both at the end, and when the same script goes on from there."""
    assert velocities(job, after, 0.2) == pytest.approx(velocities(job, before, 0.2), abs=1e-6)
    for run in (before, after):
        job.shell("sed -i '/^endTime/s/0.2/0.3/' system/controlDict; rm -f log.{icoFoam,recon*}; bash job.sh", run)
        assert "Time = 0.22\n" in run.text("log.icoFoam") and "Time = 0.2\n" not in run.text("log.icoFoam")
    assert velocities(job, after, 0.3) == pytest.approx(velocities(job, before, 0.3), abs=1e-6)


@pytest.mark.remedy("openfoam-collated")
@pytest.mark.parametrize("script", [PLAIN.replace(" OPTION", ""), ALLRUN], ids=["plain", "RunFunctions"])
def test_collated(job, script):
    job.script(script)
    before, after = job.before_and_after(allow="B")
    assert re.search(r"I/O +: collated", after.text("log.icoFoam"))
    assert after.names("processor*/0.2/U") == ["processors2/0.2/U"]
    assert_same_flow(job, before, after)


@pytest.mark.remedy("openfoam-collated")
def test_collated_for_a_case_that_is_already_decomposed(job):
    job.shell("blockMesh; decomposePar")
    job.script("set -e\nmpiexec -n 2 icoFoam -parallel > log.icoFoam\nreconstructPar -latestTime")
    assert_same_flow(job, *job.before_and_after_any_patch(allow="B"))


@pytest.mark.remedy("openfoam-writer-per-node")
def test_writer_per_node(job):
    job.script(PLAIN.replace("OPTION", "-fileHandler collated"))
    before, after = job.before_and_after(allow="B,hazard", waive=["nodes > 1"])
    assert re.search(r"I/O +: hostCollated", after.text("log.icoFoam"))
    assert_same_flow(job, before, after)


@pytest.mark.remedy("openfoam-binary")
def test_binary(job):
    job.script(PLAIN.replace(" OPTION", ""))
    before, after = job.before_and_after(allow="B")
    assert re.search(rb"format +binary;", (after.folder / "processor0/0.2/U").read_bytes())
    assert_same_flow(job, before, after)


@pytest.mark.remedy("openfoam-no-rereading")
def test_no_rereading(job):
    job.shell("blockMesh; sed -i '/^deltaT/s/0.02/0.0005/; /^writeInterval/s/1/400/' system/controlDict")
    job.script("icoFoam > log.icoFoam")
    before, after = job.before_and_after()
    assert after.contents("0.2/*") == before.contents("0.2/*")
    assert after.count("POSIX_STATS", "system/*") < before.count("POSIX_STATS", "system/*") / 10
