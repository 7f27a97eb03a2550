import re
import shutil

import pytest

import iosage
from support import DXT, EXAMPLES, SMALL_WRITES, assert_equals_command, command, rows_of


@pytest.mark.parametrize(
    ("keywords", "options"),
    [
        ({}, []),
        ({"views": "time"}, ["--view", "time"]),
        ({"views": ["file", "call"], "top": 1}, ["--view", "file,call", "--top", "1"]),
        ({"within": {"process": 1}, "where": "random"}, ["--in", "process=1", "--where", "random"]),
        ({"groups": {"first": "file ~ '*000*'"}}, ["--group", "first=file ~ '*000*'"]),
        ({"bin_seconds": 0.005, "whole_calls": True}, ["--bin", "0.005", "--whole-calls"]),
        ({"counters": True, "cache": False}, ["--counters", "--no-cache"]),
        ({"layer": "POSIX", "anonymize": True}, ["--layer", "posix", "--anonymize"]),
    ],
)
def test_keywords_are_the_commands_options(keywords, options):
    assert_equals_command(iosage.explore(DXT, **keywords), "explore", DXT, *options)


@pytest.mark.parametrize("log", [SMALL_WRITES, DXT, EXAMPLES / "fsync-every-write.darshan"])
def test_tables_hold_every_field_of_the_json(log):
    exploration = iosage.explore(log)
    document = exploration.to_dict()
    assert {name: rows_of(view) for name, view in exploration.views.items()} == {
        name: view["subjects"] for name, view in document["views"].items()
    }
    for table in ("findings", "phases", "stragglers", "sizes"):
        assert rows_of(getattr(exploration, table)) == document[table]
    assert exploration.workload == document["workload"]


def test_what_dxt_cannot_show_is_unknown():
    assert iosage.explore(DXT).views["file"]["metadata_calls"].isna().all()


def test_a_result_outlives_its_trace(trace, tmp_path):
    copy = shutil.copytree(trace, tmp_path / "trace")
    exploration = iosage.explore(copy, cache=False)
    text, page = command("explore", copy), command("explore", copy, "--format", "html")
    shutil.rmtree(copy)
    assert (str(exploration), exploration.to_html()) == (text, page)


def test_a_name_has_one_pseudonym_in_the_text_and_the_tables(tmp_path):
    files = [tmp_path / f"secret{letter}x" for letter in "abcdefghijkl"]
    command("run", "--trace-dir", tmp_path / "trace", "--", "touch", *files)
    exploration = iosage.explore(tmp_path / "trace", views=["file", "node"], anonymize=True)
    node = exploration.views["node"]["name"][0]
    assert re.search(rf"^\s*{re.escape(node)}\s", str(exploration), re.MULTILINE)


def test_repeated_runs(runs):
    compared = iosage.explore_runs(runs)
    assert_equals_command(compared, "explore", *runs)
    assert list(compared.runs["source"]) == list(map(str, runs))
    with pytest.raises(iosage.UsageError, match="explore_runs"):
        iosage.explore(runs)
