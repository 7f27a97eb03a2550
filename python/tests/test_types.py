import ast
import subprocess
import sys
from pathlib import Path

from iosage import _native


def test_the_stub_declares_what_the_module_has():
    def declared(body):
        names = {node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
        return names | {node.target.id for node in body if isinstance(node, ast.AnnAssign)}

    def public(names):
        return {name for name in names if not name.startswith("_")}

    stub = ast.parse(Path(_native.__file__).with_name("_native.pyi").read_text())
    result = next(node for node in stub.body if isinstance(node, ast.ClassDef))
    assert public(declared(stub.body)) == public(vars(_native))
    assert declared(result.body) == public(vars(_native.Result))
    for owner, body, own_arguments in ((_native, stub.body, 0), (_native.Result, result.body, 1)):
        for function in (node for node in body if isinstance(node, ast.FunctionDef)):
            # pybind11 puts the signature into the docstring, and numbers the arguments.
            signature = getattr(owner, function.name).__doc__
            count = len(function.args.posonlyargs + function.args.args) - own_arguments
            assert f"arg{count}:" not in signature and (count == 0 or f"arg{count - 1}:" in signature)


def test_a_users_code_is_checked_against_the_installed_package(tmp_path):
    (tmp_path / "use.py").write_text(
        "import iosage\n"
        "reveal_type(iosage.diagnose_all('logs')[0].job.io_seconds)\n"
        "reveal_type(iosage.read('log').counters['POSIX'])\n"
        "iosage.diagnose('log', detector='oracle')\n"
    )
    words = [sys.executable, "-m", "mypy", "--strict", "--cache-dir=/dev/null", "use.py"]
    lines = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True).stdout.splitlines()
    assert "float | None" in lines[0]
    assert "DataFrame" in lines[1]
    assert lines[2].startswith("use.py:4: error") and lines[3].startswith("Found 1 error")
