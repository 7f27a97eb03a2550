"""Holds the manual's links, options and make targets to what exists."""

import re
import subprocess

import pytest
from pages import PAGES, ROOT, prose

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def help_of(*command):
    return subprocess.check_output([ROOT / "build/bin/iosage", *command, "--help"], text=True)


@pytest.fixture(scope="module")
def commands():
    names = re.findall(r"^  ([a-z]+(?: [a-z]+)?)  +[A-Z]", help_of(), re.MULTILINE)
    assert "fleet scan" in names
    return {name: set(re.findall(r"--[a-z][\w-]*", help_of(*name.split()))) for name in names}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), f"{target}#{anchor}"


@each_page
def test_options_exist(page, commands):
    of_other_programs = {"--mpi", "--base", "--perf", "--user", "--target", "--prefix", "--version", "--component"}
    of_other_programs |= {"--copy", "--yaml", "--bcast", "--multi-prog", "--export", "--error", "--force"}
    of_other_programs |= {"--api-key", "--password", "--nodes", "--slow"}
    named = set(re.findall(r"`(--[a-z][\w-]*)", prose(page)))
    assert named - of_other_programs - set().union(*commands.values()) == set()
    for command, rest in re.findall(rf"`iosage ({'|'.join(commands)})\b([^`]*)`", prose(page)):
        assert set(re.findall(r"--[a-z][\w-]*", rest.split(" -- ")[0])) <= commands[command], command


@each_page
def test_make_targets_exist(page):
    targets = set(" ".join(re.findall(r"^([\w -]+):(?!=)", (ROOT / "Makefile").read_text(), re.MULTILINE)).split())
    assert set(re.findall(r"(?:^|`|&& )make ([a-z][a-z-]+)(?:`|$| {2}| &&)", page.read_text(), re.MULTILINE)) <= targets


def test_every_command_is_shown_in_the_manual(commands):
    text = "".join(page.read_text() for page in PAGES)
    assert [name for name in commands if f"iosage {name}" not in text] == []


def test_every_page_is_listed_in_the_readme():
    listed = set(re.findall(r"\]\(docs/([^)#]+)", (ROOT / "README.md").read_text()))
    assert {page.name for page in (ROOT / "docs").glob("*.md")} <= listed
