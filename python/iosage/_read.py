"""`iosage dump`, as tables."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from iosage import _arguments, _native
from iosage._arguments import Paths, flags, words
from iosage._errors import Error, InputError, UsageError
from iosage._frames import Tables

if TYPE_CHECKING:
    import pandas as pd


class Recording:
    """The content of a log or a trace. None is unknown, and `start_time` is Unix time."""

    def __init__(self, result: _native.Result, with_events: bool) -> None:
        self._result = result
        self._with_events = with_events
        job = json.loads(result.json())
        self.source: str = job["source"]
        self.command: str | None = job["command"] or None
        self.job_id: int | None = job["job_id"]
        self.user_id: int | None = job["user_id"]
        self.start_time: float | None = job["start_time"]
        self.runtime_seconds: float | None = job["runtime_seconds"]
        self.processes: int = job["processes"]
        self.metadata: dict[str, str] = job["metadata"]
        self.warnings: list[str] = job["warnings"]
        self.errors: list[Error] = result.errors()

    @cached_property
    def counters(self) -> Mapping[str, pd.DataFrame]:
        """A table for each module, such as "POSIX" or "MPI-IO". Rank -1 is the sum over all ranks."""
        return Tables(self._result, categorical=True, without="events")

    @property
    def has_events(self) -> bool:
        return "events" in self._result.table_names()

    @cached_property
    def events(self) -> pd.DataFrame:
        """A trace's calls, or a log's DXT segments, process by process. A row stands for `count` calls."""
        if not self._with_events:
            raise UsageError(self.source, "its events were not read", "leave out events=False")
        if not self.has_events:
            raise InputError(
                self.source,
                "it holds counters, not calls",
                "use .counters; a job records calls with DXT_ENABLE_IO_TRACE=1, or under iosage run",
            )
        return Tables(self._result, categorical=True)["events"]

    def __repr__(self) -> str:
        contents = [f"counters[{module!r}]" for module in self.counters] + ["events"] * self.has_events
        notes = f"; see .warnings ({len(self.warnings)})" if self.warnings else ""
        return f"<Recording of {self.source!r}: {', '.join(contents) or 'no I/O'}{notes}>"


def read(inputs: Paths, *, merge: bool = False, events: bool = True, threads: int | None = None) -> Recording:
    """Reads one job: a log, a trace, or with `merge` the logs of its processes.

    With `events=False` a trace is only summed up to counters, which needs little memory.
    """
    given = words(inputs=_arguments.inputs(inputs), threads=threads) | flags(merge=merge, events=events)
    return Recording(_native.run("read", given), events)
