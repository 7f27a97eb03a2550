"""Each run is a batch job of a real Slurm with one node."""

from dataclasses import replace

import pytest
from harness import IOSAGE, ROOT, execute, installed

pytestmark = pytest.mark.slow

HEADER = "#SBATCH --ntasks=2\n#SBATCH --output=job.out\nset -e\n"


@pytest.fixture
def job(job):
    job.submit = ["sbatch", "--wait", "job.sh"]
    job.around = [ROOT / "scripts" / "local-slurm"]
    (job.root / "local").mkdir()
    job.describe_site(f'local_scratch = "{job.root}/local"')
    job.describe_site(f'[[site.file_system]]\npath = "{job.root}/job"\ntype = "nfs"')
    return job


def lines(run):
    return sorted(run.text("job.out").splitlines())


def place_before_launch(job, settings):
    *head, launch = (job.files / "job.sh").read_text().splitlines()
    job.write("job.sh", "\n".join([*head, *(setting["text"] for setting in settings), launch, ""]))


def look_up(job):
    job.shell("seq 300000 > table.txt")
    job.write("lookup.py", "import sys, zlib\nprint([zlib.crc32(open(sys.argv[1], 'rb').read()) for _ in range(3)])\n")
    job.script(HEADER + "srun python3 -S lookup.py table.txt")


@pytest.mark.remedy("slurm-broadcast-input")
def test_broadcast_input(job):
    look_up(job)
    before, after = job.before_and_after()
    assert len(lines(before)) == 2 and lines(after) == lines(before)
    assert after.count("POSIX_BYTES_READ", "local/*") == before.count("POSIX_BYTES_READ", "job/table.txt")


@pytest.mark.remedy("slurm-broadcast-input")
def test_a_later_job_reads_its_own_input(job):
    look_up(job)
    job.write("job.sh", (job.files / "job.sh").read_text().replace("set -e\n", ""))
    first, _ = job.before_and_after()
    job.shell("seq 2 300000 > table.txt")
    expected = job.shell("python3 -S lookup.py table.txt").splitlines() * 2
    assert lines(job.run()) == expected != lines(first)


@pytest.mark.remedy("slurm-broadcast-input")
def test_a_result_that_is_named_after_the_input_stays_beside_it(job):
    look_up(job)
    job.shell("""echo "open(sys.argv[1] + '.done', 'w').write('3 passes')" >> lookup.py""")
    before, after = job.before_and_after_any_patch()
    assert after.contents("*.done") == before.contents("*.done")


@pytest.mark.remedy("slurm-stage-small-files")
def test_stage_small_files(job):
    job.shell("mkdir inputs; seq 60000 | split --lines=100 -d --suffix-length=3 - inputs/part")
    job.write(
        "total.py", "import glob, sys\nprint(sum(int(n) for f in glob.glob(sys.argv[1] + '/*') for n in open(f)))"
    )
    job.script(HEADER + "srun python3 -S total.py inputs")
    before = job.run()
    place_before_launch(job, job.settings_to_place(before))
    job.shell(f"tar -cf inputs.tar inputs; sed -i '$s|inputs|{job.root}/local/$SLURM_JOB_ID.inputs/inputs|' job.sh")
    after = job.run()
    assert lines(after) == lines(before) == [str(sum(range(60001)))] * 2
    assert after.count("POSIX_BYTES_READ", "job/inputs/*") == 0
    assert after.count("POSIX_BYTES_WRITTEN", "local/*part*") == before.count("POSIX_BYTES_READ", "inputs/*") / 2


@pytest.mark.remedy("python-local-environment")
def test_python_local_environment(job):
    tools = installed("learning") / "bin"
    job.shell(f"{tools}/python -m venv --without-pip env")
    [packages] = job.files.glob("env/lib/python*/site-packages")
    for number in range(300):
        (packages / f"part{number}.py").write_text(f"VALUE = {number}\n")
    job.write("fit.py", "print(sum(__import__(f'part{number}').VALUE for number in range(300)))\n")
    job.script(HEADER + "PATH=$PWD/env/bin:$PATH\nsrun python -B fit.py")
    before = job.run()
    # Imports become a finding only when they take ten seconds.
    slow_start = replace(
        before, log=execute([IOSAGE, "dump", ROOT / "examples/scenarios/python-imports/job.darshan"], ROOT)
    )
    place_before_launch(job, job.settings_to_place(slow_start))
    job.shell(f"{tools}/venv-pack --prefix env --output env.tar.gz")
    after = job.run()
    assert lines(after) == lines(before) == [str(sum(range(300)))] * 2
    assert after.count("POSIX_BYTES_READ", "job/env/*") == 0
    assert after.count("POSIX_BYTES_READ", "local/*/part*.py") == before.count("POSIX_BYTES_READ", "part*.py") > 0
