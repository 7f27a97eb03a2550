"""The samples, and the installed command to compare with."""

import io
import json
import math
import subprocess
import sys
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
SMALL_WRITES = EXAMPLES / "checkpoint-small-writes.darshan"
BUFFERED = EXAMPLES / "checkpoint-buffered.darshan"
DXT = EXAMPLES / "dxt-small-random-writes.darshan"
SNAKEMAKE = EXAMPLES / "workflows/snakemake"
SNAPSHOTS = EXAMPLES / "workflows/snapshots.jsonl"
WRF = ROOT / "examples/scenarios/wrf-restart"
PROGRAM = Path(sys.prefix) / "bin/iosage"


def command(*words, status=0):
    done = subprocess.run([PROGRAM, *words], capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == status, done.stderr
    return done.stdout


def command_json(*words, status=0):
    return json.loads(command(*words, "--format", "json", status=status))


def command_csv(*words, **options):
    return pd.read_csv(io.StringIO(command(*words, "--format", "csv")), **options)


def run_python(code, *arguments):
    """The limit only ends a deadlock."""
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, timeout=120)


def rows_of(table):
    """As JSON would have them."""

    def plain(value):
        return None if value is pd.NA or (isinstance(value, float) and math.isnan(value)) else value

    return [{name: plain(value) for name, value in row.items()} for row in table.astype(object).to_dict("records")]


def assert_equals_command(report, *words, has_page=True):
    assert report.to_dict() == command_json(*words)
    assert str(report) == command(*words)
    if has_page:
        assert report.to_html() == command(*words, "--format", "html")
