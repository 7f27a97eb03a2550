import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from cases import INPUTS, ROOT

PROGRAM = Path(os.environ.get("IOSAGE_PROGRAM", ROOT / "build/bin/iosage")).resolve()


def pytest_addoption(parser):
    parser.addoption("--update", action="store_true", help="rewrite the snapshots, and delete those without a case")


class StandInLlm(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = (ROOT / INPUTS / f"{request['model']}.json").read_text()
        choice = {"message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 5000, "completion_tokens": 50, "cost": 0.01}
        content = json.dumps({"choices": [choice], "usage": usage}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def llm_url():
    with ThreadingHTTPServer(("127.0.0.1", 0), StandInLlm) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="session")
def work(tmp_path_factory):
    """A copy of the inputs, so that no case can change the repository."""
    folder = tmp_path_factory.mktemp("work").resolve()
    for inputs in ("examples", "data/training", "tests/stored", "tests/traces", INPUTS):
        shutil.copytree(ROOT / inputs, folder / inputs)
    (folder / "site.toml").touch()
    return folder


@pytest.fixture(scope="session")
def shell(work, llm_url):
    """Runs a command in the copy, with an empty folder $OUT and an empty home."""
    environment = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
    environment |= {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}", "TZ": "UTC", "LLM_URL": llm_url}
    environment |= {"HOME": f"{work}/home", "OUT": f"{work}/out", "IOSAGE_SITE": f"{work}/site.toml"}

    def shell(command):
        for name in ("home", "out"):
            shutil.rmtree(work / name, ignore_errors=True)
            (work / name).mkdir()
        options = {"cwd": work, "env": environment, "stdin": subprocess.DEVNULL, "timeout": 300}
        return subprocess.run(["sh", "-c", command], capture_output=True, **options)

    scan = shell("iosage fleet scan examples data/training/*.darshan --store fleet.db")
    assert scan.returncode == 0, scan.stderr.decode()
    return shell
