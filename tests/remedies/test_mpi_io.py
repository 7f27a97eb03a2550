import struct

import pytest
from harness import KiB, MiB

CELLS = 256 * 2048
MATRIX = {"matrix.dat": struct.pack(f"{CELLS}d", *range(CELLS))}


def build(job, mpi):
    job.load_mpi(mpi)
    job.copy("columns.c")
    job.shell("mpicc -o columns columns.c")


@pytest.mark.remedy("mpiio-collective-buffering-write")
@pytest.mark.parametrize("launch", ["export ROMIO_HINTS=$PWD/romio_hints\nmpiexec", "ROMIO_HINTS=romio_hints mpirun"])
def test_collective_buffering_of_writes(job, launch):
    build(job, "mpich")
    job.write("romio_hints", "romio_cb_write disable\nromio_ds_write disable\n")
    job.script(f"{launch} -n 2 ./columns write")
    before, after = job.before_and_after()
    assert after.contents("matrix.dat") == before.contents("matrix.dat") == MATRIX
    assert before.write_size("matrix.dat") == 8 * KiB and after.write_size("matrix.dat") >= 2 * MiB


@pytest.mark.remedy("mpiio-collective-buffering-write")
def test_collective_buffering_in_a_job_without_hints(job):
    build(job, "mpich")
    job.script("mpiexec -n 2 ./columns write 1")
    before, after = job.before_and_after()
    assert after.contents("matrix.dat") == before.contents("matrix.dat") == MATRIX
    assert before.write_size("matrix.dat") == 8 * KiB and after.write_size("matrix.dat") == 16 * KiB


@pytest.mark.remedy("mpiio-collective-buffering-read")
def test_collective_buffering_of_reads(job):
    build(job, "mpich")
    (job.files / "matrix.dat").write_bytes(MATRIX["matrix.dat"])
    job.write("romio_hints", "romio_ds_read disable\nromio_cb_read disable\n")
    job.script("export ROMIO_HINTS=$PWD/romio_hints\nmpiexec -n 2 ./columns read")
    before, after = job.before_and_after()
    assert "weighted sum" in before.output and after.output == before.output
    assert after.contents("matrix.dat") == MATRIX
    assert before.read_size("matrix.dat") == 8 * KiB and after.read_size("matrix.dat") >= 2 * MiB


@pytest.mark.slow
@pytest.mark.remedy("mpiio-collective-component")
@pytest.mark.parametrize("launch", ["export OMPI_MCA_fcoll=individual\nmpirun", "mpirun --mca fcoll individual"])
def test_collective_component(job, launch):
    build(job, "open-mpi")
    job.script(f"{launch} -n 2 ./columns write")
    before, after = job.before_and_after()
    assert after.contents("matrix.dat") == before.contents("matrix.dat") == MATRIX
    assert before.write_size("matrix.dat") == 8 * KiB and after.write_size("matrix.dat") >= 2 * MiB
