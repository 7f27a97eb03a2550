"""fio's results are the bytes that it reads and writes in each file, and the files that it leaves."""

import pytest
from harness import MiB

# With a pattern that depends on nothing but the place, any order and size of requests gives the same file.
COMMON = "[global]\nioengine=psync\nbuffer_pattern=0x0123456789abcdef\n"


def use_job_file(job, sections):
    job.write("bench.fio", COMMON + sections)
    job.script("fio bench.fio")


def use_options(job, options):
    job.script(f"fio --name=test --filename=a.dat --buffer_pattern=0x0123456789abcdef {options}")


def add_input(job):
    job.shell("seq 1000000 | head -c 4M > a.dat || test -s a.dat")


def assert_same_work(before, after):
    assert after.contents("*.dat") == before.contents("*.dat")
    for name in before.names("*.dat"):
        for counter in ("POSIX_BYTES_READ", "POSIX_BYTES_WRITTEN"):
            assert after.count(counter, name) == before.count(counter, name), f"{counter} of {name}"


@pytest.mark.remedy("fio-block-size")
@pytest.mark.parametrize("size", ["bs=4k", "", "bs=4k,8k", "bsrange=4k-8k", "bssplit=4k/50:8k/50"])
def test_block_size_in_a_job_file(job, size):
    use_job_file(job, f"size=4m\n\n[first]\nfilename=a.dat\nrw=write\n{size}\n")
    before, after = job.before_and_after()
    assert_same_work(before, after)
    assert after.write_size("a.dat") == MiB


@pytest.mark.remedy("fio-block-size")
@pytest.mark.parametrize("size", ["--bs=4k", "--blocksize 4k"])
def test_block_size_on_the_command_line(job, size):
    use_options(job, f"--rw=write --size=4m {size}")
    before, after = job.before_and_after()
    assert_same_work(before, after)
    assert after.write_size("a.dat") == MiB


@pytest.mark.remedy("fio-block-size")
@pytest.mark.parametrize(
    "amount",
    [
        "filesize=256k",
        "size=2000k",
        "size=4m\nio_size=1500k",
        "size=4m\nnumber_ios=100",
        "size=4m\noffset=12k",
        "size=3m\nfilename=b.dat:c.dat",
    ],
)
def test_block_size_keeps_an_amount_that_is_no_multiple_of_it(job, amount):
    use_job_file(job, f"[first]\nfilename=a.dat\nrw=write\nbs=4k\n{amount}\n")
    assert_same_work(*job.before_and_after_any_patch())


@pytest.mark.remedy("fio-block-size")
def test_block_size_spelled_out(job):
    use_job_file(job, "blocksize=4k\n\n[first]\nfilename=a.dat\nrw=write\nsize=4m\n")
    before, after = job.before_and_after()
    assert_same_work(before, after)
    assert after.write_size("a.dat") == MiB


@pytest.mark.remedy("fio-sequential-read")
@pytest.mark.parametrize("key", ["rw", "readwrite"])
def test_sequential_read(job, key):
    add_input(job)
    use_job_file(job, f"[lookup]\nfilename=a.dat\n{key}=randread\nbs=4k\nsize=4m\n")
    before, after = job.before_and_after()
    assert_same_work(before, after)
    assert before.count("POSIX_CONSEC_READS", "a.dat") < 100 and after.count("POSIX_CONSEC_READS", "a.dat") >= 1023


@pytest.mark.remedy("fio-sequential-read")
def test_sequential_read_leaves_a_writer_writing(job):
    add_input(job)
    use_job_file(job, "[lookup]\nfilename=a.dat\nrw=randread\nsize=4m\n[notes]\nfilename=b.dat\nrw=write\nsize=64k\n")
    assert_same_work(*job.before_and_after_any_patch())


@pytest.mark.remedy("fio-sequential-write")
@pytest.mark.parametrize("in_file", [True, False])
def test_sequential_write(job, in_file):
    if in_file:
        use_job_file(job, "rw=randwrite\n[scatter]\nfilename=a.dat\nsize=4m\n")
    else:
        use_options(job, "--rw=randwrite --size=4m")
    before, after = job.before_and_after()
    assert_same_work(before, after)
    assert before.count("POSIX_CONSEC_WRITES", "a.dat") < 100 and after.count("POSIX_CONSEC_WRITES", "a.dat") >= 1023


@pytest.mark.remedy("fio-sequential-write")
def test_sequential_write_leaves_an_input_alone(job):
    add_input(job)
    use_job_file(job, "[look]\nfilename=a.dat\nrw=randread\nsize=64k\n[save]\nfilename=b.dat\nrw=randwrite\nsize=4m\n")
    assert_same_work(*job.before_and_after_any_patch())


@pytest.mark.remedy("fio-sync-once")
@pytest.mark.parametrize("in_file", [True, False])
def test_sync_once(job, in_file):
    if in_file:
        use_job_file(job, "[journal]\nfilename=a.dat\nrw=write\nbs=64k\nsize=2m\nfsync=1\n")
    else:
        use_options(job, "--rw=write --bs=64k --size=2m --fsync=1")
    before, after = job.before_and_after(allow="C")
    assert_same_work(before, after)
    assert before.count("POSIX_FSYNCS", "a.dat") >= 31 and after.count("POSIX_FSYNCS", "a.dat") == 1
