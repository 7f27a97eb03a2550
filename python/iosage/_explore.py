"""`iosage explore`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from iosage import _arguments, _native
from iosage._arguments import Names, Path, Paths, flags, pairs, paths, words
from iosage._frames import FLAG, INTEGER, LIST, REAL, TEXT, JsonTable, Tables
from iosage._report import PageReport

if TYPE_CHECKING:
    import pandas as pd

_FINDINGS = JsonTable(
    "findings/*",
    id=TEXT,
    title=TEXT,
    level=TEXT,
    pattern=TEXT,
    lost_seconds=REAL,
    share_of_run=REAL,
    angle=REAL,
    when=TEXT,
    **dict.fromkeys(
        ["seconds", "slowest_seconds", "read_seconds", "write_seconds", "metadata_seconds", "sync_seconds"], REAL
    ),
    **dict.fromkeys(["calls", "files", "processes", "reads", "writes", "bytes_read", "bytes_written"], INTEGER),
    **dict.fromkeys(["metadata_calls", "syncs", "small_reads", "small_writes", "random_calls"], INTEGER),
    symptom_of=TEXT,
    reasons=LIST,
    top_files=LIST,
    top_processes=LIST,
)
_PHASES = JsonTable(
    "phases/*", start_seconds=REAL, end_seconds=REAL, bytes_read=REAL, bytes_written=REAL, processes=INTEGER
)
_STRAGGLERS = JsonTable("stragglers/*", process=TEXT, phases=INTEGER, late_seconds=REAL)
_SIZES = JsonTable("sizes/*", up_to_bytes=INTEGER, reads=INTEGER, writes=INTEGER)
_RUNS = JsonTable(
    "run_sets/*/runs/*",
    run_set=(TEXT, "../name"),
    agree=(FLAG, "../agree"),
    name=TEXT,
    source=TEXT,
    runtime_seconds=REAL,
    calls=INTEGER,
    resembles=(TEXT, "resemblance/application"),
)


class Exploration(PageReport):
    """Which files, processes and moments cost a job's time."""

    @property
    def workload(self) -> dict[str, Any]:
        """The totals of the chosen calls, as in the JSON."""
        return dict(self._outline["workload"])

    @cached_property
    def views(self) -> Mapping[str, pd.DataFrame]:
        """A table for each of file, process, time and the other views, with the costliest subject first."""
        return Tables(self._result, categorical=False)

    @cached_property
    def findings(self) -> pd.DataFrame:
        """The most time lost first."""
        return _FINDINGS.of(self._result)

    @cached_property
    def phases(self) -> pd.DataFrame:
        """The stretches of I/O between pauses."""
        return _PHASES.of(self._result)

    @cached_property
    def stragglers(self) -> pd.DataFrame:
        """The processes that end phases late."""
        return _STRAGGLERS.of(self._result)

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """The reads and writes in each class of sizes. The last class has no upper bound."""
        return _SIZES.of(self._result)


class ComparedRuns(PageReport):
    """Whether repeated runs agree in their calls."""

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run, with whether the runs of its set `agree`."""
        return _RUNS.of(self._result)


def explore(
    inputs: Paths,
    *,
    views: Names | None = None,
    top: int | None = None,
    within: Mapping[str, str | float] | None = None,
    where: Names | None = None,
    layer: str | None = None,
    groups: Mapping[str, str] | None = None,
    rules: Paths | None = None,
    like: Path | None = None,
    bin_seconds: float | None = None,
    whole_calls: bool = False,
    counters: bool = False,
    cache: bool = True,
    anonymize: bool = False,
    knowledge: Path | None = None,
    threads: int | None = None,
) -> Exploration:
    """Explores one job: a trace, a log, or the logs of its processes.

    `within={"process": 3}` drills down, `where="file ~ '*.h5' and small"` chooses calls, and
    `groups={"input": "file ~ '*.h5'"}` adds the view "group". `counters` uses a log's counters even if it has DXT.
    """
    given = words(
        inputs=_arguments.inputs(inputs),
        views=views,
        top=top,
        within=pairs(within),
        where=where,
        layer=layer,
        groups=pairs(groups),
        rules=paths(rules),
        like=paths(like),
        bin_seconds=bin_seconds,
        knowledge=knowledge,
        threads=threads,
    )
    given |= flags(whole_calls=whole_calls, counters=counters, cache=cache, anonymize=anonymize)
    return Exploration(_native.run("explore", given))


def explore_runs(
    inputs: Paths,
    *,
    within: Mapping[str, str | float] | None = None,
    where: Names | None = None,
    layer: str | None = None,
    like: Path | None = None,
    bin_seconds: float | None = None,
    cache: bool = True,
    anonymize: bool = False,
    knowledge: Path | None = None,
    threads: int | None = None,
) -> ComparedRuns:
    """Says whether runs agree: the traces that are named, or those of each application and case below a folder."""
    given = words(
        inputs=_arguments.inputs(inputs),
        within=pairs(within),
        where=where,
        layer=layer,
        like=paths(like),
        bin_seconds=bin_seconds,
        knowledge=knowledge,
        threads=threads,
    )
    return ComparedRuns(_native.run("explore_runs", given | flags(cache=cache, anonymize=anonymize)))
