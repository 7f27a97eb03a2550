import contextlib
import datetime
import json
import sqlite3
from pathlib import Path

import numpy as np
import pytest

import iosage
from support import assert_equals_command, command, rows_of

FILTERS = [
    ({}, []),
    ({"application": ["wrf*", "check*"]}, ["--app", "wrf*", "--app", "check*"]),
    (
        {"pattern": "access_granularity", "min_processes": 8},
        ["--pattern", "access_granularity", "--min-processes", "8"],
    ),
    ({"since": datetime.date(2024, 1, 1), "user": "0"}, ["--since", "2024-01-01", "--user", "0"]),
    ({"until": "2024-01-01", "min_bytes": "1G"}, ["--until", "2024-01-01", "--min-bytes", "1G"]),
    ({"anonymize": True}, ["--anonymize"]),
    ({"verdict": "change"}, ["--verdict", "change"]),
]


@pytest.mark.parametrize(("keywords", "options"), FILTERS)
def test_jobs_and_stats_are_the_commands(store, keywords, options):
    fleet = iosage.Fleet(store)
    lines = command("fleet", "stats", store, *options, "--format", "jsonl").splitlines()
    assert rows_of(fleet.jobs(**keywords)) == list(map(json.loads, lines)) != []
    assert_equals_command(fleet.stats(**keywords), "fleet", "stats", store, *options, has_page=False)


def test_the_tables_of_the_stats(store):
    stats = iosage.Fleet(store).stats(keep_all=False, by="month", top=3)
    assert_equals_command(stats, "fleet", "stats", store, "--clean", "--by", "month", "--top", "3", has_page=False)
    document = stats.to_dict()
    assert stats.patterns.to_dict("index") == document["patterns"]
    for name in ("conversations", "applications", "users"):
        rows = rows_of(getattr(stats, name))
        assert rows == [{column: party[column] for column in rows[0]} for party in document[name]]
    assert stats.trends["access_granularity_jobs"].sum() == stats.patterns.loc["access_granularity", "jobs"]


def test_the_rankings_beyond_savings(store):
    stats = iosage.Fleet(store).stats()
    document = stats.to_dict()
    assert stats.verdicts.to_dict("index")["change"] == document["verdicts"]["change"]
    assert stats.time_budget["rank_seconds"].sum() == pytest.approx(document["io_rank_seconds"], rel=1e-4)
    lists = ("unexplained", "regressions", "slow_hours", "costly_files", "shared_files", "costly_software")
    for name in (*lists, "reference_rates"):
        table = getattr(stats, name)
        assert rows_of(table) == [{column: entry[column] for column in table} for entry in document[name]]
    assert not stats.costly_files.empty


def test_pages_are_the_commands(store, tmp_path):
    pages = iosage.Fleet(store).pages(tmp_path / "ours", top=2, format="markdown")
    theirs = command("fleet", "pages", store, "--top", "2", "--format", "markdown", "-o", tmp_path / "theirs").split()
    assert len(pages) == 2
    assert [Path(path).read_text() for path in pages["path"]] == [Path(path).read_text() for path in theirs]
    with pytest.raises(iosage.UsageError, match="format"):
        iosage.Fleet(store).pages(tmp_path, format="pdf")


def test_no_job_matches(store):
    fleet = iosage.Fleet(store)
    assert list(fleet.jobs(user="nobody").columns) == list(fleet.jobs().columns)
    assert fleet.jobs(user="nobody").empty
    with pytest.raises(iosage.UsageError, match="empty"):
        fleet.jobs(user=[])


def test_sql_gives_sqlites_rows(store):
    query = """SELECT application, pattern, sum(seconds) AS seconds, count(*), max(posix_mmaps)
               FROM findings JOIN jobs ON key = job WHERE processes > ? GROUP BY 1, 2 ORDER BY 3 DESC -- a comment"""
    with contextlib.closing(sqlite3.connect(store)) as connection:
        connection.row_factory = sqlite3.Row
        expected = list(map(dict, connection.execute(query, [4])))
    assert rows_of(iosage.Fleet(store).sql(query, [np.int64(4)])) == expected != []


def test_a_column_widens_to_hold_its_values(store):
    table = iosage.Fleet(store).sql("VALUES (1, 1, '', x'0aff'), (NULL, NULL, NULL, NULL), (2.5, 'a', ?, NULL);", ["'"])
    assert [list(row.values()) for row in rows_of(table)] == [[1, "1", "", "0AFF"], [None] * 4, [2.5, "a", "'", None]]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM jobs",
        "SELECT 1; DELETE FROM jobs",
        "SELECT 1); DELETE FROM jobs; --",
        "PRAGMA query_only = OFF",
        "VACUUM INTO 'copy.db'",
        "ATTACH 'copy.db' AS other",
        "SELECT nothing FROM jobs",
        "SELECT * FROM jobs WHERE user = ?",
        "",
    ],
)
def test_sql_refuses_all_but_one_sound_select(store, query, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = store.read_bytes()
    with pytest.raises(iosage.UsageError):
        iosage.Fleet(store).sql(query)
    assert store.read_bytes() == before
    assert list(tmp_path.iterdir()) == []


def test_a_fleet_survives_a_change_of_folder(store, tmp_path, monkeypatch):
    monkeypatch.chdir(store.parent)
    fleet = iosage.Fleet(store.name)
    monkeypatch.chdir(tmp_path)
    assert len(fleet.jobs()) == len(iosage.Fleet(store).jobs())
