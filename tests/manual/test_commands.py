"""Runs the commands and loads the files that the manual shows."""

import re
import shlex

import pytest
from pages import blocks

USES_IOSAGE = re.compile(r"(^|[\s/])iosage( |$)", re.MULTILINE)
# The pages on installing have tests of their own.
BUILDS = re.compile(r"^(make|cmake|scripts/|pip|sudo|tar) ?.*$", re.MULTILINE)
CONNECTS = re.compile(r"--llm\b|--to ")
ADDRESS = re.compile(r"https?://[\w.]+:\d+")


def is_slow(block):
    return re.search(r"iosage (sweep|tune|probe)", block.text) is not None


def cases(chosen):
    assert chosen
    return [pytest.param(block, id=str(block), marks=[pytest.mark.slow] * is_slow(block)) for block in chosen]


def without_comment(line):
    return re.sub(r"\s+# .*", "", line)


def on_this_machine(script):
    return script.replace("/logs/darshan", "facility/logs").replace("/tmp/", "$SCRATCH/")


def local_commands(block):
    return "\n".join(line for line in BUILDS.sub("", block.text).splitlines() if not CONNECTS.search(line))


@pytest.mark.parametrize(
    "block",
    cases([one for one in blocks("sh") if one.page.stem != "install" and USES_IOSAGE.search(local_commands(one))]),
)
def test_commands_succeed(block, shell):
    done = shell("set -x\n" + on_this_machine(local_commands(block)))
    assert done.returncode == 0, done.stdout[-3000:]


@pytest.mark.parametrize(
    "line", [without_comment(line) for one in blocks("sh") for line in one.text.splitlines() if CONNECTS.search(line)]
)
def test_commands_reach_their_server(line, shell, server):
    address = f"http://127.0.0.1:{server.server_port}"
    providers = ("ANTHROPIC", "OPENAI", "OPENROUTER", "VLLM", "OLLAMA", "LLAMACPP")
    exports = " ".join(f"{provider}_BASE_URL={address}" for provider in providers)
    done = shell(f"export {exports} ANTHROPIC_API_KEY=none\n{ADDRESS.sub(address, line)}")
    assert done.returncode in (0, 1) and server.requests > 0, done.stdout[-3000:]


def comparable(line, is_timed):
    """A measured run differs in its figures, their units and its scratch folder."""
    if is_timed:
        line = re.sub(r"\d[\d.,]*( (ms|s|µs)\b)?", "0", line)
    return " ".join(line.split())


@pytest.mark.parametrize("block", cases([one for one in blocks("text") if one.text.startswith("$ ")]))
def test_output_is_as_shown(block, shell):
    command, *shown = block.text.removeprefix("$ ").splitlines()
    done = shell(command)
    assert done.returncode == 0, done.stdout
    is_timed = re.search(r"iosage (run|tune|validate)", command) is not None
    printed = comparable(done.stdout, is_timed)
    for line in shown:
        line = comparable(line, is_timed)
        if line != "...":
            assert line in printed, done.stdout
            printed = printed.partition(line)[2] if line else printed


@pytest.mark.parametrize("block", cases(blocks("toml")))
def test_files_are_accepted(block, shell):
    readers = {
        "[site]": "iosage job.darshan --site shown.toml",
        "[[rule]]\nclass": "cat shown.toml >>knowledge/workflow/rules.toml; "
        "iosage workflow trace.txt --knowledge knowledge",
        "[[rule]]": "iosage explore trace --rules shown.toml",
        "[workloads.": "iosage sweep shown.toml --list",
        "format_version": "mkdir -p own/remedies; mv shown.toml own/remedies; iosage job.darshan --knowledge own",
    }
    reader = next(command for sign, command in readers.items() if sign in block.text)
    done = shell(f"printf %s {shlex.quote(block.text)} >shown.toml\n{reader}")
    assert done.returncode == 0, done.stdout
