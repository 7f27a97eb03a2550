import pytest

FORTRAN = """
program dump
  real :: seconds = 0
  open(10, file='field.dat')
  do while (seconds < 1.5)
    do i = 1, 1000
      write(10, '(5es14.6)') (1e-20 * i / j, j = 1, 5) ! the line
    end do
    call cpu_time(seconds)
  end do
end program
"""
CPP = """
#include <ctime>
#include <fstream>
int main() {
    std::ofstream out("walk.txt");
    while (std::clock() < CLOCKS_PER_SEC * 3 / 2) {
        for (int i = 1; i < 1000; ++i) {
            out << 1e-200 / i << '\\n'; // the line
        }
    }
}
"""


@pytest.mark.parametrize(
    ("compiler", "source", "text", "library"),
    [("gfortran", "dump.f90", FORTRAN, "Fortran"), ("g++", "walk.cpp", CPP, "C++")],
)
def test_a_runtime_s_formatting(job, compiler, source, text, library):
    job.write(source, text)
    job.execute(compiler, "-O2", "-g", source, "-o", "program")
    assert job.assert_cause(job.run("./program"), "text", source)["library"] == library


def test_the_line_outlasts_a_rebuild(job):
    program = job.compile("cc", "trace/programs/formatting.c")
    before = job.assert_cause(job.run(program), "text", "formatting.c")
    job.write("formatting.c", "int main(void) { return 0; }")
    job.execute("cc", "-g", "formatting.c", "-o", program)
    assert job.diagnosis()["findings"][0]["call_sites"] == before["call_sites"]
    assert before["library"] == "stdio" and before["expected_speedup"] > 2


def test_computing_is_healthy(job):
    report = job.run(job.compile("cc", "trace/programs/formatting.c"), "compute")
    assert report["verdict"] == "healthy" and report["rest_of_run"]["computing"] > 1.2


def test_the_ranks_that_wait_for_a_gather(job):
    report = job.run("mpirun.openmpi", "-n", "2", job.compile("mpicc.openmpi", "trace/programs/gathering.c"))
    [finding] = [one for one in report["findings"] if one["id"] == "parallelism_efficiency"]
    assert {"gather_seconds", "waiting_seconds"} <= {evidence["feature"] for evidence in finding["evidence"]}
    assert finding["unseen_cost"] is None and finding["expected_speedup"] > 1.2


def test_signals_timers_waits_and_debuggers_are_the_program_s_own(job):
    program = job.compile("cc", "trace/programs/timers.c")
    plain = job.execute(program)
    assert plain.startswith("0 handlers taken, 0 timers taken, 0 waits interrupted, 1 alarm, 0 other signals, 1 thread")
    report = job.run(program)
    assert job.output == plain
    # It was sampled meanwhile.
    assert report["rest_of_run"]["waiting"] > 0.9 and not report["warnings"]


def test_without_stacks_nothing_is_sampled(job):
    report = job.run(job.compile("cc", "trace/programs/formatting.c"), options=["--no-stacks"])
    assert report["rest_of_run"] is None and all(finding["library"] is None for finding in report["findings"])


@pytest.mark.parametrize(
    ("call", "lack", "has_line"),
    [("perf_event_open", "perf_event_paranoid", True), ("process_vm_readv", "ptrace_scope", False)],
)
def test_what_the_system_forbids_is_named(job, call, lack, has_line):
    job.write(
        "job.py",
        """
        import json
        from pace import turns
        with open("out.json", "w") as out:
            for turn in turns():
                json.dump([turn / 7e200] * 5000, out)  # the line
        """,
    )
    report = job.run("python3", "job.py", before=[job.compile("cc", "guard/without_call.c", f"-DCALL=SYS_{call}")])
    assert any(lack in warning for warning in report["warnings"])
    if has_line:
        job.assert_cause(report, "text")
    else:
        assert report["verdict"] != "healthy", job.report()


def test_a_runtime_that_cannot_be_sampled_is_not_cleared(job):
    forbidding = job.compile("cc", "guard/without_call.c", "-DCALL=SYS_perf_event_open")
    report = job.run(job.compile("cc", "trace/programs/formatting.c"), "compute", before=[forbidding])
    assert report["verdict"] == "incomplete", job.report()
