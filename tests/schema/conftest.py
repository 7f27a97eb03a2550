import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import schemas

PROGRAM = Path(os.environ.get("IOSAGE_PROGRAM", schemas.ROOT / "build/bin/iosage"))


def refuse_constant(text):
    raise ValueError(f"{text} is not JSON")


def unique_fields(pairs):
    assert len(dict(pairs)) == len(pairs), f"a field is there twice: {[name for name, _ in pairs]}"
    return dict(pairs)


def shortened(value):
    """Validating is slow, and a long list holds little that a sample of it does not."""
    if isinstance(value, dict):
        return {name: shortened(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [shortened(item) for item in value[:: len(value) // 60 + 1]]
    return value


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    (folder / "site.toml").touch()
    return folder


@pytest.fixture(scope="session")
def check(home):
    """Runs iosage, holds what it prints to a schema, and returns that."""
    environment = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
    environment |= {"HOME": str(home), "IOSAGE_SITE": str(home / "site.toml")}

    def check(schema, *words, form="json", status=0, cwd=schemas.ROOT):
        at = words.index("--") if "--" in words else len(words)
        command = [PROGRAM, *words[:at], "--format", form, *words[at:]]
        done = subprocess.run(command, capture_output=True, cwd=cwd, env=environment, timeout=300)
        assert done.returncode == status, done.stderr.decode(errors="replace")
        text = done.stdout.decode()
        texts = text.split("\n")[:-1] if form == "jsonl" else [text]
        documents = [json.loads(one, parse_constant=refuse_constant, object_pairs_hook=unique_fields) for one in texts]
        assert documents
        for document in shortened(documents):
            assert schemas.faults(schemas.closed(schema), document) == [], words
        assert schemas.faults(schemas.published(schema), shortened(documents[0])) == [], words
        return documents if form == "jsonl" else documents[0]

    return check


@pytest.fixture(scope="session")
def fleet(check, home):
    """A store of made-up jobs."""
    subprocess.run([PROGRAM.with_name("make_fleet"), home / "fleet", "900"], check=True, capture_output=True)
    (home / "fleet/logs/cut.darshan").write_bytes((schemas.ROOT / "examples/many-files.darshan").read_bytes()[:100])
    check("fleet-scan", "fleet", "scan", home / "fleet/logs", "--store", home / "fleet.db", status=1)
    return home / "fleet.db"


@pytest.fixture
def serve():
    """Starts a server on loopback that answers with `answer(method, path, body)`, a status and a value."""
    servers = []

    def serve(answer):
        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def respond(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, value = answer(self.command, self.path, body)
                content = b"" if self.command == "HEAD" else json.dumps(value).encode()
                self.send_response(status)
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_HEAD = do_POST = do_PUT = respond

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,)).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def llm(serve):
    """The options that ask a stand-in for a language model, which gives this reply."""

    def llm(reply):
        choice = {"message": {"role": "assistant", "content": json.dumps(reply)}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 5000, "completion_tokens": 50, "cost": 0.01}
        url = serve(lambda *_: (200, {"choices": [choice], "usage": usage} if reply else {"error": "no"}))
        return "--llm", "--llm-provider", "openai", "--llm-url", url, "--llm-model", "stand-in", "--llm-no-cache"

    return llm


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"{len(schemas.present)} of {len(schemas.defined)} fields were in some output")
    for field in sorted(schemas.present - schemas.known):
        terminalreporter.write_line(f"only ever null: {field}")
