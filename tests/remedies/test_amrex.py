"""conda-forge's AMReX has no MPI, so the number of files cannot fall. It can refuse a key that it has not read."""

import pytest
from harness import JOBS, compiled

pytestmark = pytest.mark.slow

INPUTS = """
    geometry.coord_sys   = 0
    geometry.prob_lo     = 0 0 0
    geometry.prob_hi     = 1 1 1
    geometry.is_periodic = 1 1 1
    amr.n_cell           = 32 32 32
    amr.max_level        = 0
    amr.max_grid_size    = 8
    amr.plot_int         = 2
    amr.check_int        = 2
"""


@pytest.fixture(scope="module")
def blast(tmp_path_factory):
    return compiled(JOBS / "blast.cc", tmp_path_factory.mktemp("built") / "blast", "-fopenmp", "-lamrex_3d")


@pytest.fixture
def job(job, blast):
    job.write("inputs", INPUTS)
    job.script(f'{blast} inputs "$@"')
    return job


def patch_and_compare(job, waive=()):
    before = job.run()
    job.patch(before, waive=waive)
    after = job.run("amrex.abort_on_unused_inputs=1")
    for pattern in ("plt*/Level_0/*", "chk*/Level_0/*", "particles/dust/Level_0/*"):
        assert after.contents(pattern) == before.contents(pattern)
    job.shell("rm -r plt00004 chk00004; bash job.sh amr.restart=chk00002", after)
    assert after.contents("plt00004/Level_0/*") == before.contents("plt00004/Level_0/*")
    return before, after


@pytest.mark.parametrize(
    "key",
    [
        pytest.param("amr.plot_nfiles", marks=pytest.mark.remedy("amrex-plot-files")),
        pytest.param("amr.checkpoint_nfiles", marks=pytest.mark.remedy("amrex-checkpoint-files")),
        pytest.param("particles.particles_nfiles", marks=pytest.mark.remedy("amrex-particle-files")),
    ],
)
def test_number_of_files(job, key):
    before, after = patch_and_compare(job, waive=["busy_ranks > writers"])
    assert key in after.text("inputs") and key not in before.text("inputs")


@pytest.mark.remedy("amrex-single-write")
def test_single_write(job):
    before, after = patch_and_compare(job)
    assert after.count("POSIX_WRITES", "Cell_D_*") < before.count("POSIX_WRITES", "Cell_D_*") / 10
