import pytest
from harness import KiB, MiB

UNBUFFERED = "export GFORTRAN_UNBUFFERED_ALL=y\n"


@pytest.fixture
def job(job):
    job.copy("tracks.f90")
    job.shell("gfortran -o tracks tracks.f90")
    return job


@pytest.mark.remedy("gfortran-keep-buffers")
@pytest.mark.parametrize("script", [UNBUFFERED + "./tracks", "GFORTRAN_UNBUFFERED_ALL=1 ./tracks"])
def test_keep_buffers(job, script):
    job.script(script)
    before, after = job.before_and_after(allow="C")
    assert after.contents("tracks.dat") == before.contents("tracks.dat")
    assert before.write_size("tracks.dat") < 100 and after.write_size("tracks.dat") >= 4 * KiB


@pytest.mark.remedy("gfortran-formatted-buffer")
@pytest.mark.parametrize("script", ["./tracks", "export GFORTRAN_FORMATTED_BUFFER_SIZE=8192\ntime ./tracks > log"])
def test_formatted_buffer(job, script):
    job.script(script)
    before, after = job.before_and_after(allow="C")
    assert after.contents("tracks.dat") == before.contents("tracks.dat")
    assert before.write_size("tracks.dat") < 9 * KiB and after.count("POSIX_WRITES", "tracks.dat") <= 5


@pytest.mark.remedy("gfortran-unformatted-buffer")
def test_unformatted_buffer(job):
    job.script("./tracks unformatted")
    before, after = job.before_and_after(allow="C")
    assert after.contents("tracks.dat") == before.contents("tracks.dat")
    assert before.write_size("tracks.dat") <= 128 * KiB and after.count("POSIX_WRITES", "tracks.dat") <= 4


@pytest.mark.parametrize(
    ("exports", "buffer"),
    [
        pytest.param(UNBUFFERED, 8 * KiB, marks=pytest.mark.remedy("gfortran-keep-buffers")),
        pytest.param("", MiB, marks=pytest.mark.remedy("gfortran-formatted-buffer")),
    ],
)
def test_a_killed_job_loses_at_most_a_buffer_and_only_with_consent(job, exports, buffer):
    job.script(exports + "./tracks killed\ntest $? = 143")
    before, unasked = job.before_and_after_any_patch()
    assert unasked.contents("tracks.dat") == before.contents("tracks.dat")
    job.patch(before, allow="C")
    whole, left = before.text("tracks.dat"), job.run().text("tracks.dat")
    assert whole.startswith(left) and len(whole) - len(left) <= buffer
