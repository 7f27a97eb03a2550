import pytest

pytestmark = pytest.mark.slow

MELT = """\
units lj
atom_style atomic
atom_modify map yes
lattice fcc 0.8442
region box block 0 6 0 6 0 6
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 3.0 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
fix 1 all nve
"""
DUMP = "dump 1 all custom 5 {} id type x y z vx vy vz\n"
SPLIT = ["processes >= 8"]


def melt(job, commands):
    job.load_mpi("open-mpi")
    job.write("in.melt", MELT + commands)
    job.script('mpirun -n "${1:-2}" lmp -in in.melt')


def read_back(job, run, commands):
    """All that LAMMPS finds in its own output, as one sorted dump."""
    (run.folder / "in.read").write_text(commands)
    job.shell("mpirun -n 2 lmp -in in.read -log none", run)
    return run.contents("read.txt")


def frames(job, run, name, parts=None):
    snapshots = "".join(
        f"read_dump {name} {step} x y z vx vy vz {f'nfile {parts}' if parts else ''}\n"
        "write_dump all custom read.txt id x y z vx vy vz modify sort id append yes\n"
        for step in range(0, 51, 5)
    )
    return read_back(job, run, MELT + snapshots)


def continued(job, run, name):
    state = "write_dump all custom read.txt id x y z vx vy vz modify sort id\n"
    return read_back(job, run, f"read_restart {name}\nfix 1 all nve\nrun 10\n{state}")


@pytest.mark.remedy("lammps-dump-buffer")
def test_dump_buffer(job):
    melt(job, DUMP.format("melt.dump") + "dump_modify 1 sort id buffer no\nrun 50\n")
    before, after = job.before_and_after()
    assert after.contents("melt.dump") == before.contents("melt.dump")
    assert after.count("STDIO_WRITES", "melt.dump") < before.count("STDIO_WRITES", "melt.dump") / 100


@pytest.mark.remedy("lammps-dump-flush")
@pytest.mark.parametrize("modify", ["", "dump_modify 1 flush yes\n"])
def test_dump_flush(job, modify):
    melt(job, DUMP.format("melt.dump") + modify + "run 50\n")
    before, after = job.before_and_after(allow="C")
    assert after.contents("melt.dump") == before.contents("melt.dump")
    assert before.count("STDIO_FLUSHES", "melt.dump") == 11 and after.count("STDIO_FLUSHES", "melt.dump") == 0


@pytest.mark.remedy("lammps-dump-flush")
def test_dump_flush_when_the_script_uses_the_open_dump(job):
    melt(job, DUMP.format("melt.dump") + "run 50\nshell cp melt.dump first-stage.dump\nrun 10\n")
    before, after = job.before_and_after_any_patch(allow="C")
    assert after.contents("*.dump") == before.contents("*.dump")


@pytest.mark.remedy("lammps-split-output")
def test_split_dump(job):
    melt(job, DUMP.format("melt.dump") + "run 50\n")
    before, after = job.before_and_after(allow="B", waive=SPLIT)
    assert {rank for rank, _ in after.values("STDIO_BYTES_WRITTEN", "melt.*.dump")} == {0, 1}
    assert frames(job, after, "melt.%.dump", 2) == frames(job, before, "melt.dump")


@pytest.mark.remedy("lammps-split-output")
def test_split_restart(job):
    melt(job, "restart 10 melt.*.restart\nrun 50\n")
    before, after = job.before_and_after(allow="B", waive=SPLIT)
    assert {rank for rank, _ in after.values("STDIO_BYTES_WRITTEN", "melt.*.restart")} == {0, 1}
    assert continued(job, after, "melt.50.%.restart") == continued(job, before, "melt.50.restart")


@pytest.mark.remedy("lammps-split-output")
@pytest.mark.parametrize(
    "commands",
    [
        DUMP.format("melt.dump") + "run 50\nundump 1\nrerun melt.dump last 10 dump x y z vx vy vz\n",
        DUMP.format("melt.dump") + "run 50\nundump 1\nread_dump melt.dump 10 x y z vx vy vz\n",
        "restart 10 melt.*.restart\nrun 50\nclear\nread_restart melt.30.restart\n",
    ],
    ids=["rerun", "read_dump", "read_restart"],
)
def test_split_output_that_the_script_reads_again(job, commands):
    melt(job, commands + "write_dump all custom last.xyz id x y z modify sort id\n")
    before, after = job.before_and_after_any_patch(allow="B", waive=SPLIT)
    assert after.contents("last.xyz") == before.contents("last.xyz")


@pytest.mark.remedy("lammps-group-output")
def test_group_output(job):
    melt(job, DUMP.format("melt.%.dump") + "run 50\n")
    before = job.run("4")
    # A log of two ranks asks for two files, which is fewer than four ranks write.
    job.patch(job.run("2"), allow="B", waive=[*SPLIT, "busy_ranks > writers"])
    after = job.run("4")
    assert len(before.names("melt.*.dump")) == 4 and len(after.names("melt.*.dump")) == 2
    assert frames(job, after, "melt.%.dump", 2) == frames(job, before, "melt.%.dump", 4)
