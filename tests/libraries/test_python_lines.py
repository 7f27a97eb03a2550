import os
import shutil
import sys
from pathlib import Path

import pytest

SAVE = """
import json
import sys
from pace import turns

def spar_på(name):
    with open(name, "w") as out:
        for turn in turns():
            if turn % 2:
                unused = turn
            json.dump([1e-200 * turn / (i + 1) for i in range(10)] * 500, out)  # the line
"""
WAYS = {
    "main": "spar_på('out.json')",
    "thread": "import threading; threading.Thread(target=spar_på, args=['out.json']).start()",
    **{
        way: f"import multiprocessing as mp; mp.get_context('{way}').Process(target=spar_på, args=['out.json']).start()"
        for way in ("fork", "spawn")
    },
}


def check_line(job, way, interpreter):
    report = job.python(f"{SAVE}\nif __name__ == '__main__':\n    {WAYS[way]}\n", interpreter)
    finding = job.assert_cause(report, "text")
    assert (finding["library"], finding["call_sites"][0]["function"]) == ("json", "spar_på")
    assert report["job"]["program"] == "job.py"


@pytest.mark.parametrize("way", WAYS)
def test_the_line_is_named_wherever_it_runs(job, way):
    check_line(job, way, sys.executable)


def test_the_system_s_python_has_lines_too(job):
    check_line(job, "main", shutil.which("python3", path="/usr/bin") or sys.executable)


@pytest.mark.slow
@pytest.mark.parametrize(
    "package",
    [*(f"python=3.{minor}" for minor in range(9, 16)), "python-freethreading=3.13", "python-freethreading=3.14"],
)
def test_every_version_of_python(job, package):
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    prefix = cache / "iosage" / "pythons" / package.replace("=", "-")
    if not (prefix / "bin" / "python3").exists():
        installer = ["micromamba", "create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
        assert os.spawnvp(os.P_WAIT, installer[0], [*installer, "--prefix", str(prefix), package]) == 0
    for way in WAYS:
        check_line(job, way, prefix / "bin" / "python3")


def test_the_line_outlasts_an_edit_and_stays_private(job):
    script = SAVE.replace("out)  #", "out); password = 'Zq81-hunter-x'  #") + WAYS["main"]
    job.python(script)
    job.write("job.py", "print('all new')")
    assert "job.py:10, in spar_på" in job.report() and "json.dump([1e-200" in job.report()
    assert "hunter" not in job.report()
    assert "json.dump" not in job.report("--anonymize") and "spar_p" not in job.report("--anonymize")


def test_a_profiler_of_the_program_s_own_goes_on_working(job):
    job.write("job.py", SAVE + WAYS["main"])
    job.assert_cause(job.run("python3", "-m", "cProfile", "job.py"), "text")
    assert "(spar_på)" in job.output


def test_computing_is_no_io(job):
    report = job.python("""
        import json
        from pace import turns
        open("settings.txt", "w").write("small")
        for turn in turns():
            json.dumps([turn / 7] * 100)
            sum(range(2000))
    """)
    assert report["verdict"] == "healthy", job.report()
    assert report["rest_of_run"]["computing"] > 1


def test_sleeping_is_waiting(job):
    rest = job.python("import time; time.sleep(1.5)")["rest_of_run"]
    assert rest["waiting"] > 1.2 and rest["computing"] < 0.3
