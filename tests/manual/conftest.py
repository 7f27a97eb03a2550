"""A user's folder, with the files and programs that the manual's commands speak of."""

import os
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from pages import ROOT

BIN = ROOT / "build" / "bin"
HERE = Path(__file__).parent


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes a minute or more")


class Refusal(BaseHTTPRequestHandler):
    def refuse(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests += 1
        self.send_error(400)

    do_GET = do_HEAD = do_POST = do_PUT = refuse

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    """Stands for every server in the manual. The clients have tests of their own."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Refusal) as listener:
        listener.requests = 0
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        yield listener
        listener.shutdown()


def environment(folder):
    cache = (ROOT / "build" / "CMakeCache.txt").read_text()
    # By the library, as mpicxx and mpiexec change hands when Debian gets a second MPI.
    libraries = re.search(r"^MPI_CXX_LIB_NAMES:\w+=(.*)", cache, re.MULTILINE)[1]
    launcher = "mpiexec.mpich" if "mpich" in libraries and shutil.which("mpiexec.mpich") else "mpiexec"
    return {
        "PATH": f"{HERE / 'stand-ins'}:{BIN}:{os.environ['PATH']}",
        "HOME": str(folder / "home"),
        "LANG": "C.UTF-8",
        "SCRATCH": str(folder / "scratch"),
        "SLURM_ARRAY_TASK_ID": "1",
        "REAL_IOSAGE": str(BIN / "iosage"),
        "REAL_MPIEXEC": shutil.which(launcher),
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
    }


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("user")
    subprocess.run(["bash", "-e", HERE / "furnish.sh", ROOT], cwd=folder, env=environment(folder), check=True)
    return folder


@pytest.fixture
def shell(template, tmp_path):
    """Runs a script in a copy of that folder."""
    folder = tmp_path / "user"
    subprocess.run(["cp", "-a", template, folder], check=True)

    def run(script):
        return subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=folder,
            env=environment(folder),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=1200,
        )

    yield run
    shutil.rmtree(folder)
