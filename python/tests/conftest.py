import os

import pytest

from support import EXAMPLES, command


@pytest.fixture(scope="session", autouse=True)
def own_settings(tmp_path_factory):
    """Keeps the user's settings and cache out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("IOSAGE_")]:
            patch.delenv(name)
        for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """Two traces of a pipeline that writes in small pieces, copies, and looks for a missing file."""
    folder = tmp_path_factory.mktemp("runs")
    script = (
        'cd "$0"; dd if=/dev/zero of=out.dat bs=64 count=20000 oflag=append; dd if=out.dat of=copy.dat; ls nothing; :'
    )
    for name in ("first", "second"):
        command("run", "--trace-dir", folder / name, "--", "sh", "-c", script, tmp_path_factory.mktemp("job"))
    return [folder / "first", folder / "second"]


@pytest.fixture(scope="session")
def trace(runs):
    return runs[0]


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("fleet") / "fleet.db"
    command("fleet", "scan", *sorted(EXAMPLES.rglob("*.darshan")), "--store", path)
    return path
