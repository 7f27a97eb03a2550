"""Queries to a store that `iosage fleet scan` has made."""

from __future__ import annotations

import datetime
import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from iosage import _native
from iosage._arguments import Names, Path, flags, paths, words
from iosage._errors import UsageError
from iosage._frames import INTEGER, REAL, TEXT, JsonTable, frame
from iosage._report import Report

if TYPE_CHECKING:
    import pandas as pd

_USAGE = {
    "jobs": INTEGER,
    "diagnosed_jobs": INTEGER,
    "costly_jobs": INTEGER,
    "bytes": REAL,
    "rank_seconds": REAL,
    "io_rank_seconds": REAL,
    "recoverable_rank_seconds": REAL,
}
_BUDGET = {
    "least_recoverable_rank_seconds": REAL,
    "most_recoverable_rank_seconds": REAL,
    "unexplained_jobs": INTEGER,
    "unexplained_rank_seconds": REAL,
    "storage_rank_seconds": REAL,
    "outdated_jobs": INTEGER,
}
_PARTY = {
    "pattern": TEXT,
    **_USAGE,
    "recoverable_node_seconds": REAL,
    "worst_job": TEXT,
    "worst_source": TEXT,
    **_BUDGET,
}
_LEADERS = {
    "users": INTEGER,
    "share_of_users": REAL,
    "top_job_share": REAL,
    "top_user": TEXT,
    "top_user_share": REAL,
    "busiest_user": TEXT,
    "busiest_user_share": REAL,
}
_SHARE = {"jobs": INTEGER, "share_of_jobs": REAL, "rank_seconds": REAL}
_PATH = {"path": TEXT, "jobs": INTEGER, "users": INTEGER, "rank_seconds": REAL}
_REGRESSIONS = JsonTable(
    "regressions/*",
    scope=TEXT,
    user=TEXT,
    application=TEXT,
    file_system=TEXT,
    since=TEXT,
    factor=REAL,
    users=INTEGER,
    jobs=INTEGER,
    jobs_before=INTEGER,
    rank_seconds=REAL,
    new_cause=TEXT,
    before_job=TEXT,
    before_source=TEXT,
    after_job=TEXT,
    after_source=TEXT,
)
_SLOW_HOURS = JsonTable(
    "slow_hours/*",
    file_system=TEXT,
    start_time=REAL,
    end_time=REAL,
    factor=REAL,
    jobs=INTEGER,
    users=INTEGER,
    applications=INTEGER,
    rank_seconds=REAL,
)
_RATES = JsonTable(
    "reference_rates/*",
    file_system=TEXT,
    direction=TEXT,
    processes=INTEGER,
    rate=REAL,
    jobs=INTEGER,
    applications=INTEGER,
)
_PATTERNS = JsonTable(
    "patterns/*",
    pattern=(TEXT, "#"),
    jobs=INTEGER,
    costly_jobs=INTEGER,
    share_of_jobs=REAL,
    rank_seconds=REAL,
    share_of_io_time=REAL,
    **_LEADERS,
)
_SLOW_TARGETS = JsonTable(
    "slow_targets/*", day=TEXT, file_system=TEXT, target=INTEGER, jobs=INTEGER, users=INTEGER, rank_seconds=REAL
)


class FleetStats(Report):
    """Where a whole machine loses I/O time. Each ranking has the costliest first."""

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """How many jobs, users and hours have each verdict, and whether one job or user makes the figure."""
        table = JsonTable("verdicts/*", verdict=(TEXT, "#"), **_SHARE, share_of_run_time=REAL, **_LEADERS)
        return table.of(self._result).set_index("verdict")

    @cached_property
    def time_budget(self) -> pd.DataFrame:
        """The lines of all jobs' time budgets, which add up to their I/O time."""
        table = JsonTable("time_budget/*", cause=(TEXT, "#"), **_SHARE, share_of_io_time=REAL, **_LEADERS)
        return table.of(self._result).set_index("cause")

    @cached_property
    def patterns(self) -> pd.DataFrame:
        """How common and how costly each pattern is, by its name."""
        return _PATTERNS.of(self._result).set_index("pattern")

    @cached_property
    def conversations(self) -> pd.DataFrame:
        """Whom to talk to: one user's runs of one application, by their expected saving."""
        table = JsonTable(
            "conversations/*", user=TEXT, application=TEXT, **_PARTY, later_jobs=INTEGER, slower_since=TEXT
        )
        return table.of(self._result)

    @cached_property
    def unexplained(self) -> pd.DataFrame:
        """The same by slow I/O that has no proven cause. `pattern` is the best lead."""
        return JsonTable("unexplained/*", user=TEXT, application=TEXT, **_PARTY).of(self._result)

    @cached_property
    def regressions(self) -> pd.DataFrame:
        """What has become slower than its own history."""
        return _REGRESSIONS.of(self._result)

    @cached_property
    def slow_hours(self) -> pd.DataFrame:
        """When unrelated jobs were slow together on one file system, in Unix time."""
        return _SLOW_HOURS.of(self._result)

    @cached_property
    def costly_files(self) -> pd.DataFrame:
        """The files and folders on which several jobs spend the most I/O time."""
        return JsonTable("costly_files/*", **_PATH).of(self._result)

    @cached_property
    def shared_files(self) -> pd.DataFrame:
        """The same, of those that several users share."""
        return JsonTable("shared_files/*", **_PATH).of(self._result)

    @cached_property
    def costly_software(self) -> pd.DataFrame:
        """The same for Python environments and other software."""
        return JsonTable("costly_software/*", **_PATH).of(self._result)

    @cached_property
    def reference_rates(self) -> pd.DataFrame:
        """The bytes a second that each file system gives, by direction and scale."""
        return _RATES.of(self._result)

    @cached_property
    def applications(self) -> pd.DataFrame:
        return JsonTable("applications/*", application=TEXT, **_PARTY).of(self._result)

    @cached_property
    def users(self) -> pd.DataFrame:
        return JsonTable("users/*", user=TEXT, **_PARTY).of(self._result)

    @cached_property
    def projects(self) -> pd.DataFrame:
        """Empty without `sacct`."""
        return JsonTable("projects/*", project=TEXT, **_PARTY).of(self._result)

    @cached_property
    def trends(self) -> pd.DataFrame:
        """A row for each day, week or month."""
        pattern_jobs = {f"{name}_jobs": (INTEGER, f"pattern_jobs/{name}") for name in self._outline["patterns"]}
        return JsonTable("trends/*", first_day=TEXT, **_USAGE, **pattern_jobs, **_BUDGET).of(self._result)

    @cached_property
    def slow_targets(self) -> pd.DataFrame:
        """The storage targets that several jobs found slow on one day."""
        return _SLOW_TARGETS.of(self._result)


def _day(given: str | datetime.date | None) -> str | None:
    if isinstance(given, datetime.datetime) and given.tzinfo is not None:
        given = given.astimezone(datetime.timezone.utc)
    return given.strftime("%Y-%m-%d") if isinstance(given, datetime.date) else given


def _parameter(given: object) -> int | float | str | None:
    """NumPy's scalars become Python's."""
    value = given.item() if hasattr(given, "item") else given
    if value is None or isinstance(value, int | float | str):
        return value
    raise UsageError("", f"a parameter cannot be {given!r}", "use a number, a string or None")


class Fleet:
    """A fleet store, or a CSV table of jobs. It is only read, and is open only during a query.

    Days are in UTC, and `since` and `until` both count. `user` and `application` take * and ? as a shell does.
    A job must match one of the names that a filter is given.
    """

    def __init__(self, store: Path, *, knowledge: Path | None = None) -> None:
        _native.run("fleet_open", words(store=store))
        self._store = os.path.realpath(os.fsdecode(store))
        self._words = words(store=self._store, knowledge=None if knowledge is None else os.path.realpath(knowledge))

    def jobs(
        self,
        *,
        since: str | datetime.date | None = None,
        until: str | datetime.date | None = None,
        user: Names | None = None,
        application: Names | None = None,
        pattern: Names | None = None,
        verdict: Names | None = None,
        min_processes: int | None = None,
        min_bytes: int | str | None = None,
        anonymize: bool = False,
    ) -> pd.DataFrame:
        """A row for each job, as `iosage fleet stats --format csv` writes it."""
        given = self._choose(since, until, user=user, application=application, pattern=pattern, verdict=verdict)
        given |= words(min_processes=min_processes, min_bytes=min_bytes) | flags(anonymize=anonymize)
        return frame(_native.fleet_jobs(given), categorical=True)

    def stats(
        self,
        *,
        since: str | datetime.date | None = None,
        until: str | datetime.date | None = None,
        user: Names | None = None,
        application: Names | None = None,
        pattern: Names | None = None,
        verdict: Names | None = None,
        min_processes: int | None = None,
        min_bytes: int | str | None = None,
        anonymize: bool = False,
        sacct: Path | None = None,
        keep_all: bool = True,
        by: Literal["day", "week", "month"] | None = None,
        top: int | None = None,
    ) -> FleetStats:
        """`iosage fleet stats`. Without `keep_all`, only the jobs that pass the cleaning count."""
        given = self._choose(since, until, user=user, application=application, pattern=pattern, verdict=verdict)
        given |= words(min_processes=min_processes, min_bytes=min_bytes, sacct=paths(sacct), by=by, top=top)
        return FleetStats(_native.run("fleet_stats", given | flags(anonymize=anonymize, clean=not keep_all)))

    def pages(
        self,
        folder: Path,
        *,
        since: str | datetime.date | None = None,
        until: str | datetime.date | None = None,
        user: Names | None = None,
        application: Names | None = None,
        pattern: Names | None = None,
        min_processes: int | None = None,
        sacct: Path | None = None,
        top: int | None = None,
        format: Literal["html", "markdown", "text"] = "html",
    ) -> pd.DataFrame:
        """`iosage fleet pages`: writes a page to send for each of the top conversations, and lists them."""
        given = self._choose(since, until, user=user, application=application, pattern=pattern)
        given |= words(folder=folder, min_processes=min_processes, sacct=paths(sacct), top=top, format=format)
        return frame(_native.fleet_pages(given), categorical=False)

    def sql(self, query: str, parameters: Sequence[int | float | str | None] = ()) -> pd.DataFrame:
        """The rows of one SELECT over the store's tables, with a parameter for each `?`."""
        if isinstance(parameters, str):
            raise UsageError("", "the parameters are a string", f"write [{parameters!r}]")
        values = [_parameter(parameter) for parameter in parameters]
        return frame(_native.fleet_sql(self._words | words(query=query), values), categorical=True)

    def _choose(
        self, since: str | datetime.date | None, until: str | datetime.date | None, **names: Names | None
    ) -> dict[str, list[bytes]]:
        lists = words(**names)
        for name, values in lists.items():
            # The store's filter would take that for "any".
            if not values:
                raise UsageError("", f"{name} is an empty list", "name at least one, or leave it out")
        return self._words | lists | words(since=_day(since), until=_day(until))

    def __repr__(self) -> str:
        return f"Fleet({self._store!r})"
