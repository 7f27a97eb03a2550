"""iosage run over two nodes."""

import re

import pytest
from cluster import Cluster, Folder

LAUNCHERS = {
    "srun, MPICH": ("srun -N2 -n2", "mpich"),
    "srun, Open MPI": ("srun --mpi=pmix -N2 -n2", "openmpi"),
    "MPICH's mpirun": ("mpirun.mpich -ppn 1 -n 2", "mpich"),
    "Open MPI's mpirun": ("mpirun.openmpi --map-by node -n 2", "openmpi"),
    "MPICH's mpirun in an allocation": ("salloc -Q -N2 mpirun.mpich -ppn 1 -n 2", "mpich"),
    "Open MPI's mpirun in an allocation": ("salloc -Q -N2 mpirun.openmpi -n 2", "openmpi"),
}
FORMS = {
    "around": "iosage run -- {launcher} {program}",
    "inside": "{launcher} $(which iosage) run -- {program}",
    "around a script": "iosage run -- sh -c '{launcher} {program}; true'",
}
PIECES = "/srv/bin/pieces-mpich 300 100"


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", LAUNCHERS)
def test_counts_and_bytes_are_exact(job, name, form):
    launcher, mpi = LAUNCHERS[name]
    report = job.run(FORMS[form].format(launcher=launcher, program=f"/srv/bin/pieces-{mpi} 300 100")).err
    assert report.count(f"pieces-{mpi} · 2 processes") == 1 and "Note:" not in report
    trace = re.search(r"iosage explore (\S+)", report)[1]
    assert job.counters("WRITES", "out", trace) == {(0, "out.0"): 300, (1, "out.1"): 300}
    assert job.counters("BYTES_WRITTEN", "out", trace) == {(0, "out.0"): 30_000, (1, "out.1"): 30_000}
    assert [name.split(".")[1] for name in job.run(f"ls {trace}").out.split()] == ["node1", "node2"]


def test_ranks_that_cannot_reach_the_folder_are_missed_and_not_taken_for_idle(job):
    job.run(
        "iosage run --trace-dir /tmp/around -- srun -N2 --ntasks-per-node=2 -m cyclic /srv/bin/pieces-mpich 20 4000000"
    )
    assert job.run("stat -c %s out.*").out.split() == ["80000000"] * 4
    diagnosis = job.diagnosis("/tmp/around")
    assert (diagnosis["job"]["processes"], diagnosis["job"]["complete"]) == (4, False)
    assert diagnosis["warnings"][0].startswith("2 of the 4 ranks left no trace")
    assert not diagnosis["patterns"]["parallelism_efficiency"]["detected"]


def test_ranks_with_a_folder_each_say_that_no_diagnosis_will_come(job):
    assert (
        "each node has a /tmp/inside of its own"
        in job.run(f"srun -N2 iosage run --trace-dir /tmp/inside -- {PIECES}").err
    )


def test_a_command_that_is_typed_on_one_rank_misses_no_others(job):
    place = "SLURM_PROCID=0 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4"
    job.run(f"script -qec '{place} iosage run --trace-dir trace -- touch file' /dev/null")
    assert job.diagnosis()["job"]["complete"]


def test_what_ssh_runs_is_said_to_be_missing(job):
    assert "what ssh ran on other hosts is missing" in job.run("iosage run -- ssh node2 true").err


@pytest.mark.parametrize(("seconds", "word"), [("+200", "ahead of"), ("-200", "behind")])
def test_a_wrong_clock_does_not_stretch_the_run(job, seconds, word):
    job.write(
        "skew",
        f"""
        [ $(hostname) = node1 ] || export FAKETIME={seconds} FAKETIME_DONT_FAKE_MONOTONIC=1
        exec "$@"
    """,
    )
    preload = "LD_PRELOAD=$LD_PRELOAD:$(ls /usr/lib/*/faketime/libfaketime.so.1)"
    job.run(f"{preload} srun -N2 sh skew iosage run --trace-dir trace -- {PIECES}")
    diagnosis = job.diagnosis()
    assert diagnosis["job"]["runtime_seconds"] < 100
    assert "node2" not in job.run("iosage trace --anonymize").out
    assert re.match(
        f"the clock of node2 seems to be 3 min \\d+ s {word} that of the first node", diagnosis["warnings"][0]
    )


@pytest.mark.parametrize("submit", [f"srun -N2 {PIECES}", f"sbatch --wait -N2 --wrap 'srun {PIECES}'"])
def test_the_wait_in_the_queue_is_no_part_of_the_run(job, submit):
    job.run(f"""
        sbatch -N2 --exclusive --wrap 'touch begun; sleep 1; date +%s.%N > ended'
        until [ -e begun ]; do sleep 0.05; done
        iosage run --trace-dir trace -- {submit}
    """)
    assert job.diagnosis()["job"]["start_time"] > float(job.run("cat ended").out)
    assert sum(job.counters("WRITES", "out").values()) == 600


def test_a_late_node_has_no_wrong_clock(job):
    job.run("srun -N2 sh -c 'sleep $((3 * SLURM_PROCID)); exec iosage run --trace-dir trace -- touch file'")
    diagnosis = job.diagnosis()
    assert diagnosis["warnings"] == [] and diagnosis["job"]["runtime_seconds"] > 2


def test_a_shell_that_ends_as_srun_keeps_its_own_calls(job):
    job.run(f"iosage run --trace-dir trace -- sh -c 'echo ready > out.first; exec srun -N2 {PIECES}'")
    assert job.counters("BYTES_WRITTEN", "out.first") == {(0, "out.first"): 6}


def test_each_program_of_an_open_mpi_launch_is_traced(job):
    program = "/srv/bin/pieces-openmpi 300 100"
    job.run(f"iosage run --trace-dir trace -- mpirun.openmpi -H node1 -n 1 {program} : -H node2 -n 1 {program}")
    assert job.counters("WRITES", "out") == {(0, "out.0"): 300, (1, "out.1"): 300}


def test_open_mpi_runs_with_its_own_list_of_variables(job):
    outcome = job.run("""
        mkdir ~/.openmpi; trap 'rm -r ~/.openmpi' EXIT
        echo 'mca_base_env_list = COLOUR=red' > ~/.openmpi/mca-params.conf
        iosage run -- mpirun.openmpi --map-by node -n 2 printenv COLOUR
    """)
    assert outcome.out.split() == ["red", "red"] and "1 of the 2 ranks left no trace" in outcome.err


def test_a_killed_node_leaves_the_other_whole_and_the_job_uncleared():
    with Cluster() as cluster:
        job = Folder(cluster, "/srv/scratch/job")
        job.write(
            "task",
            """
            dd if=/dev/zero of=out.$SLURM_PROCID bs=100 count=300 2>/dev/null
            touch done.$SLURM_PROCID
            sleep 100
        """,
        )
        job.run("""
            iosage run --trace-dir trace -- srun -N2 sh task &
            until [ -e done.0 ] && iosage dump trace | grep -q done.1; do sleep 0.1; done
            cluster kill node2
            wait $! || true
        """)
        diagnosis = job.diagnosis()
        assert job.counters("WRITES", "out") == {(0, "out.0"): 300, (1, "out.1"): 300}
        assert not diagnosis["job"]["complete"]
        assert any("cut short" in warning for warning in diagnosis["warnings"])


def test_the_tracer_spares_the_shared_file_system_and_says_what_it_adds(job):
    script = "for i in $(seq 200); do echo $i > /tmp/line; cat /tmp/line; done"
    script += "; dd if=/dev/zero of=/tmp/bytes bs=1 count=200000"
    report = job.run(f"""
        strace -f -qq -y --seccomp-bpf -o /tmp/calls -e trace=writev iosage run --trace-dir trace -- sh -c '{script}'
    """).err
    writes = int(job.run("grep -c 'writev(.*iotrace>' /tmp/calls").out)
    calls = int(re.search(r"Tracing added about (\d+) calls", report)[1])
    seconds = job.diagnosis()["job"]["runtime_seconds"]
    # One by one, its 200 processes would take 600 writes.
    assert writes < 10 + seconds
    assert calls == pytest.approx(3 * writes, abs=10 + seconds)
    assert job.diagnosis()["job"]["complete"]
    assert "POSIX_WRITES\t200000\t/tmp/bytes" in job.run("iosage dump trace").out


def test_many_threads_and_processes_lose_nothing_in_the_spool(job):
    job.write(
        "writers.py",
        """
        import os, threading
        def write(name):
            file = os.open(f"/tmp/{name}", os.O_WRONLY | os.O_CREAT)
            for offset in range(40_000):
                os.pwrite(file, b"x", offset * 7919 % 65536)
        threads = [threading.Thread(target=write, args=(f"part{os.environ['SLURM_PROCID']}.{n}",)) for n in range(3)]
        [thread.start() for thread in threads]
    """,
    )
    job.run("iosage run --trace-dir trace -- srun -N2 -n6 /usr/bin/python3 -S writers.py")
    counts = re.findall(r"POSIX_WRITES\t(\d+)\t/tmp/part", job.run("iosage dump trace").out)
    assert counts == ["40000"] * 18


def test_past_its_budget_the_trace_keeps_exact_sums(job):
    report = job.run("""
        IOSAGE_TRACE_BUDGET=100000 iosage run --trace-dir trace -- dd if=/dev/zero of=/tmp/bytes bs=1 count=500000
    """).err
    assert "summed up by file" in report and int(job.run("cat trace/* | wc -c").out) < 300_000
    assert "POSIX_WRITES\t500000\t/tmp/bytes" in job.run("iosage dump trace").out
