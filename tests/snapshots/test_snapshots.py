"""Compares what each case prints with expected/. After a deliberate change, run `make snapshots` and read the diff."""

import ctypes
import difflib
import hashlib
import re
from pathlib import Path

import pytest
from cases import CASES

EXPECTED = Path(__file__).with_name("expected")
# Of a longer output, the start is kept for the reader, and a checksum pins the rest.
MOST_CHARACTERS = 24_000

MASKS = [
    (r"(?s)(<(script|style)\b[^>]*>).*?(</\2>)", r"\1\3"),
    (r"127\.0\.0\.1:\d+", "127.0.0.1:PORT"),
    (r"(logs? in )[^:\n]+(: \d+ new)", r"\1TIME\2"),
    (r'(?s)("store":.*\n  "seconds": )[\d.e-]+', r"\g<1>0"),
    # The last digits of a double depend on the order of a sum and on the maths library.
    (r"(?<![\w.])\d+\.\d{9,}(e-?\d+)?", lambda number: f"{float(number[0]):.8g}"),
]
TIMED_MASKS = [
    # The lines of a time budget come and go with the times, and so does their order.
    (r'Where the I/O time goes.*\n(.+\n)+|( *\{"cause": .*\n)+', "BUDGET\n"),
    # A job of milliseconds is healthy for its small share of I/O, or for its shortness.
    (
        r"I/O is \S+ of this run, but only .*\. Change nothing\. If the run stands for .*",
        "faster I/O would gain this job little. Change nothing.",
    ),
    (r"/traces/[^\s\"]+", "/traces/NAME"),
    (r"(under )?\b\d[\d.,]*(e-\d+)?(?<!,)( (m?s|(.i)?B)\b)?", "N"),
]
# Debian 12's, with which the snapshots are recorded.
XGBOOST_VERSION = [1, 7]


def has_recorded_xgboost():
    version = [ctypes.c_int() for _ in range(3)]
    try:
        ctypes.CDLL("libxgboost.so.0").XGBoostVersion(*map(ctypes.byref, version))
    except OSError:
        return False
    return [part.value for part in version[:2]] == XGBOOST_VERSION


def snapshot(case, done, work):
    parts = [done.stdout.decode()]
    if done.stderr:
        parts.append(f"--- standard error\n{done.stderr.decode()}")
    text = "".join(parts).replace(str(work), "/WORK")
    for pattern, replacement in MASKS + (TIMED_MASKS if case.timed else []):
        text = re.sub(pattern, replacement, text)
    if len(text) > MOST_CHARACTERS:
        rest = text[MOST_CHARACTERS // 4 :]
        text = (
            f"{text.removesuffix(rest)}\n--- {len(rest)} more characters: {hashlib.sha256(rest.encode()).hexdigest()}\n"
        )
    return f"$ {case.command}\n{text}--- exit status {done.returncode}\n"


@pytest.mark.parametrize("name", CASES)
def test_the_output_is_as_recorded(name, shell, work, request):
    if CASES[name].fitted and not has_recorded_xgboost():
        pytest.skip("it was recorded with another version of XGBoost")
    actual = snapshot(CASES[name], shell(CASES[name].command), work)
    file = EXPECTED / name
    if request.config.option.update:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(actual.encode())
    assert file.exists(), "this case has no snapshot: run `make snapshots`"
    expected = file.read_bytes().decode()
    if actual != expected:
        lines = difflib.unified_diff(expected.splitlines(True), actual.splitlines(True), str(file), "now", n=2)
        pytest.fail("".join(lines), pytrace=False)


def test_every_snapshot_has_a_case(request):
    stale = [file for file in EXPECTED.glob("*/*") if str(file.relative_to(EXPECTED)) not in CASES]
    if request.config.option.update:
        for file in stale:
            file.unlink()
    assert [file for file in stale if file.exists()] == []


def test_every_command_has_a_case_of_its_help_its_text_and_its_json(shell):
    listing = shell("iosage --help").stdout.decode().split("Commands:\n")[1].split("\n\n")[0]
    commands = re.findall(r"^  (\w+(?: \w+)?)  ", listing, re.MULTILINE)
    assert len(commands) == len(listing.splitlines())
    for command in commands:
        assert f"help/{command.replace(' ', '-')}.txt" in CASES
        if command == "fleet serve":  # It has no report; tests/browser drives its pages.
            continue
        reports = [name for name in CASES if not name.startswith(("help/", "errors/"))]
        extensions = {Path(name).suffix for name in reports if f"iosage {command} " in CASES[name].command}
        has_json = re.search(r"--format FORMAT\s.*json", shell(f"iosage {command} --help").stdout.decode())
        assert extensions >= ({".txt", ".json"} if has_json else {".txt"}), command
