"""The installed command is the program itself, with its parts."""

import importlib.metadata
import re
import subprocess
import sys
import urllib.request

import iosage
from support import PROGRAM, ROOT, SMALL_WRITES, command


def test_all_have_the_version_of_the_build():
    version = re.search(r"project\(iosage VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert iosage.__version__ == importlib.metadata.version("iosage") == version
    assert command("--version") == f"iosage {version}\n"


def test_the_package_is_installed_and_the_command_starts_no_python():
    assert iosage.__file__.startswith(sys.prefix)
    assert PROGRAM.read_bytes().startswith(b"\x7fELF")


def test_the_module_runs_the_command():
    words = [SMALL_WRITES, "--fail-on", "any"]
    done = subprocess.run([sys.executable, "-m", "iosage", *words], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout) == (3, command(*words, status=3))


def test_the_tracer_records_what_the_package_reads(trace):
    posix = iosage.read(trace).counters["POSIX"]
    assert posix[posix["file"].str.endswith("/out.dat")]["POSIX_WRITES"].sum() == 20000


def test_the_dashboard_is_served(store):
    words = [PROGRAM, "fleet", "serve", store, "--port", "0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            address = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
                assert b"IOSage" in page.read()
        finally:
            server.terminate()
