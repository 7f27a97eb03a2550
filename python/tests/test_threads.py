import os
from concurrent.futures import ThreadPoolExecutor

import pytest

import iosage
from support import DXT, EXAMPLES, SNAPSHOTS, run_python

# The call waits for its settings in a pipe, which only another Python thread fills. With the GIL held, neither ends.
FEED_A_WAITING_CALL = """import os, sys, threading, iosage
pipe, log, snapshots, store = sys.argv[1:]
os.environ["IOSAGE_CONFIG"] = pipe
def feed():
    with open(pipe, "w") as settings:  # This returns only once the call is reading.
        settings.write("threads = 2")
feeder = threading.Thread(target=feed)
feeder.start()
iosage.{}
feeder.join()"""


@pytest.mark.parametrize(
    "call",
    [
        "read(log)",
        "diagnose(log)",
        "diagnose_all(log)",
        "explore(log)",
        "compare(log, log)",
        "workflow(snapshots)",
        "Fleet(store).stats()",
        "Fleet(store).jobs()",
    ],
)
def test_python_runs_while_a_call_works(call, store, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    done = run_python(FEED_A_WAITING_CALL.format(call), tmp_path / "pipe", DXT, SNAPSHOTS, store)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("select", ["i FROM n WHERE i % 1000 = 0", "count(*) FROM n"])
def test_an_endless_query_can_be_interrupted(store, select):
    code = """import signal, sys, iosage
fleet = iosage.Fleet(sys.argv[1])
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.3)
fleet.sql("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT " + sys.argv[2])"""
    assert "KeyboardInterrupt" in run_python(code, store, select).stderr


def test_threads_get_the_results_of_one(store, trace):
    fleet = iosage.Fleet(store)
    shared = iosage.explore(trace)
    calls = [lambda log=log: iosage.diagnose(log).to_html() for log in EXAMPLES.glob("*.darshan")]
    calls += [lambda: iosage.explore(trace, bin_seconds=0.002).to_dict(), shared.to_html, shared.__str__] * 3
    calls += [lambda: fleet.jobs().to_csv(), lambda: iosage.read(DXT).events.to_csv()] * 3
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda call: call(), calls))
    assert together == [call() for call in calls]
