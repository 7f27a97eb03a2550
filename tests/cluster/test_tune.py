"""tune, validate and their guard over two nodes."""

import pytest

SLOW_JOB = """
    #!/bin/sh
    #SBATCH --nodes=2
    #SBATCH --output=/dev/null
    export ROMIO_HINTS=hints
    srun -n 2 /srv/bin/columns write
"""
MATRIX_BYTES = 2 * 1024 * 16 * 8


@pytest.fixture
def slow_job(job):
    job.write("job.sh", SLOW_JOB)
    job.write("hints", "romio_cb_write disable\nromio_ds_write disable")
    return job


def test_tune_proves_a_change_in_an_allocation(slow_job):
    slow_job.run("salloc -Q -N2 iosage run --trace-dir ~/.cache/trace -- sh job.sh")
    writes = slow_job.counters("WRITES", "matrix", "~/.cache/trace")
    assert writes == {(0, "matrix.dat"): 1024, (1, "matrix.dat"): 1024}
    # The pause keeps the verdict from depending on how busy this machine is.
    slow_job.run("rm matrix.dat; echo '[ $(grep -c enable hints) = 1 ] || sleep 0.5' >> job.sh")
    result = slow_job.run("salloc -Q -N2 iosage tune --job-files . --pairs 5 --format json -- sh job.sh").json()
    assert result["verdict"] == "faster" and "+romio_cb_write enable" in result["patch"]
    assert (result["job"]["processes"], result["job"]["bytes_written"]) == (2, MATRIX_BYTES)
    assert [result["confirmation"][side]["bytes_written"] for side in ("baseline", "candidate")] == [MATRIX_BYTES] * 2
    assert slow_job.run("ls -A . ..").out.count(".iosage") == 0 and slow_job.run("ls").out.split() == [
        "hints",
        "job.sh",
    ]


def test_validate_goes_through_sbatch(slow_job):
    # Slurm counts whole seconds.
    result = slow_job.run("""
        echo 'sleep 1' >> job.sh
        diff -u --label a/hints --label b/hints hints <(sed 1s/disable/enable/ hints) > ~/fix.patch || true
        iosage validate --patch ~/fix.patch --pairs 1 --format json -- sbatch --wait job.sh
    """).json()
    assert (result["timed_by"], result["verdict"]) == ("slurm", "no_change")
    assert [result[side]["bytes_written"] for side in ("baseline", "candidate")] == [MATRIX_BYTES] * 2


@pytest.mark.parametrize(
    ("submit", "launcher"),
    [
        ("salloc -Q -N2 iosage tune --job-files . -- sh", "srun --export=NONE"),
        ("iosage tune --job-files . -- sbatch --wait -N2", "srun"),
        ("iosage tune --job-files . -- sh", "mpirun.mpich -ppn 1 -n 2"),
        ("iosage tune --job-files . -- sh", "mpirun.openmpi --map-by node -n 2"),
        ("iosage tune --job-files . -- sh", "ssh node2"),
    ],
)
@pytest.mark.parametrize("place", ["/srv/scratch", "/tmp"])
def test_the_guard_holds_on_the_second_node(job, submit, launcher, place):
    job.write("/srv/bin/harm", f"[ $(/bin/hostname) = node1 ] || echo gone > {place}/precious")
    job.write("job.sh", f"#!/bin/sh\n{launcher} /bin/sh /srv/bin/harm")
    refusal = job.run(f"ssh node2 'echo kept > {place}/precious'; {submit} job.sh", status=1).err
    assert f"needs to change what exists outside the copy of its folder: {place}/precious" in refusal
    assert job.run(f"ssh node2 cat {place}/precious").out == "kept\n"


def test_open_mpi_starts_through_pmix_under_the_guard(job):
    job.write("job.sh", "srun --mpi=pmix -N 2 -n 2 /srv/bin/pieces-openmpi 4 1048576")
    result = job.run("salloc -Q -N2 iosage tune --job-files . --format json -- sh job.sh").json()
    assert (result["job"]["processes"], result["job"]["bytes_written"]) == (2, 8 << 20)


def test_a_variable_alone_frees_no_folder(job):
    job.write("job.sh", "PMIX_SERVER_TMPDIR=/srv/scratch srun -N 1 sh -c 'echo gone > /srv/scratch/precious'")
    job.run("echo kept > ../precious; salloc -Q -N1 iosage tune --job-files . -- sh job.sh", status=1)
    assert job.run("cat ../precious").out == "kept\n"


def test_the_copy_keeps_the_layout_of_the_folder(job):
    job.write("job.sh", "echo data > file; getfattr --only-values -n ceph.file.layout.stripe_count file | grep -x 3")
    job.run("setfattr -n ceph.dir.layout -v 'stripe_unit=1048576 stripe_count=3' .")
    assert job.run("iosage tune --job-files . --format json -- sh job.sh").json()["runs"] == 1
