import pytest

pytestmark = pytest.mark.slow

MDRUN = "gmx mdrun -deffnm md -nt 1 -reprod"


def argon(job, parameters, launch=MDRUN):
    job.copy("argon")
    job.write("md.mdp", (job.files / "md.mdp").read_text() + parameters)
    job.shell("gmx genconf -f atom.gro -nbox 6 6 6 -o start.gro")
    job.script(f"set -e\ngmx grompp -f md.mdp -c start.gro -p topol.top -o md.tpr\n{launch}")


def energies(job, run):
    """By time."""
    job.shell("echo Potential Kinetic-En. | gmx energy -f md.edr -o energy.xvg -xvg none", run)
    return {float(line.split()[0]): line for line in run.text("energy.xvg").splitlines()}


def positions(job, run, trajectory):
    job.shell(f"echo System | gmx traj -f {trajectory} -s md.tpr -ox positions.xvg -xvg none", run)
    return [float(word) for word in run.text("positions.xvg").split()]


def assert_same_simulation(job, before, after):
    assert after.contents("md.gro") == before.contents("md.gro")
    for run in (before, after):
        job.shell("gmx mdrun -s md.tpr -cpi md.cpt -noappend -nsteps 200 -deffnm more -nt 1 -reprod", run)
    assert after.contents("more*.gro") == before.contents("more*.gro")


@pytest.mark.remedy("gromacs-checkpoint-interval")
def test_checkpoint_interval(job):
    argon(job, "", f"{MDRUN} -cpt 0")
    before, after = job.before_and_after(allow="C")
    assert before.text("md.log").count("Writing checkpoint") > 10
    assert after.text("md.log").count("Writing checkpoint") == 1
    assert energies(job, after) == energies(job, before)
    assert_same_simulation(job, before, after)


@pytest.mark.remedy("gromacs-log-buffer")
def test_log_buffer(job):
    def system_calls():
        """The tracer sees the calls of stdio, and not those that stdio makes."""
        copy = job.root / "strace"
        calls = job.shell(f"cp -r . {copy}; cd {copy}; strace -f -y -e trace=write bash job.sh 2>&1; rm -r {copy}")
        return calls.count("md.log>")

    argon(job, "nstlog = 10\n", f"export GMX_LOG_BUFFER=0\n{MDRUN}")
    unbuffered = system_calls()
    before, after = job.before_and_after(allow="C")
    assert system_calls() < unbuffered / 5
    assert after.text("md.log").count("Kinetic En.") == before.text("md.log").count("Kinetic En.") > 200
    assert_same_simulation(job, before, after)


@pytest.mark.remedy("gromacs-log-interval")
@pytest.mark.parametrize("calculate", ["nstcalcenergy = 10\n", ""])
def test_log_interval(job, calculate):
    argon(job, f"nstlog = 10\nnstenergy = 10\n{calculate}")
    before, after = job.before_and_after(allow="C")
    assert energies(job, after) == {time: line for time, line in energies(job, before).items() if time in (0, 5, 10)}
    assert len(after.text("md.log")) < len(before.text("md.log")) / 2
    assert_same_simulation(job, before, after)


@pytest.mark.remedy("gromacs-log-interval")
def test_log_interval_that_is_no_multiple_of_the_calculations(job):
    argon(job, "nstlog = 30\nnstenergy = 30\nnstcalcenergy = 30\n")
    before, after = job.before_and_after_any_patch(allow="C")
    assert energies(job, after).items() <= energies(job, before).items()
    assert_same_simulation(job, before, after)


@pytest.mark.remedy("gromacs-compressed-trajectory")
def test_compressed_trajectory(job):
    argon(job, "nstxout = 20\nnstvout = 20\nnstxout-compressed = 20\n")
    before = job.run()
    for setting in job.settings_to_place(before, allow="C"):
        job.shell(f"sed -i 's/^{setting['key']} *=.*/{setting['text']}/' md.mdp")
    after = job.run()
    assert not after.names("*.trr")
    assert positions(job, after, "md.xtc") == pytest.approx(positions(job, before, "md.trr"), abs=0.00051)
    assert_same_simulation(job, before, after)
