"""`iosage compare`."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from iosage import _native
from iosage._arguments import Detector, Path, inputs, paths, words
from iosage._diagnose import Job, job_from
from iosage._frames import INTEGER, REAL, TEXT, JsonTable
from iosage._report import Report

if TYPE_CHECKING:
    import pandas as pd

_PATTERNS = JsonTable(
    "patterns/*/*", id=TEXT, change=(TEXT, "../#"), title=TEXT, seconds_before=REAL, seconds_after=REAL
)
_FAMILY = {
    "name": TEXT,
    "files": INTEGER,
    "seconds": REAL,
    "bytes_read": INTEGER,
    "bytes_written": INTEGER,
    "reads": INTEGER,
    "writes": INTEGER,
    "request_bytes": REAL,
    "metadata_calls": INTEGER,
}
_FAMILIES = JsonTable(
    "families/*",
    **{f"{name}_{run}": (kind, f"{run}/{name}") for name, kind in _FAMILY.items() for run in ("before", "after")},
)


class Comparison(Report):
    """Two runs side by side."""

    @cached_property
    def before(self) -> Job:
        return job_from(self._outline["before"])

    @cached_property
    def after(self) -> Job:
        return job_from(self._outline["after"])

    @property
    def speedup(self) -> float | None:
        """The first run's time over the second's."""
        speedup: float | None = self._outline["speedup"]
        return speedup

    @cached_property
    def patterns(self) -> pd.DataFrame:
        """Those of either run. Their `change` is gone, new, remaining or unknown."""
        return _PATTERNS.of(self._result)

    @cached_property
    def families(self) -> pd.DataFrame:
        """Each family of files, in both runs."""
        return _FAMILIES.of(self._result)


def compare(
    before: Path,
    after: Path,
    *,
    threshold: float | None = None,
    detector: Detector = "model",
    model: Path | None = None,
    knowledge: Path | None = None,
    threads: int | None = None,
) -> Comparison:
    """Compares two runs: each a log, a trace, or a folder with one job's logs."""
    given = words(
        before=inputs(before),
        after=inputs(after),
        threshold=threshold,
        detector=detector,
        model=paths(model),
        knowledge=knowledge,
        threads=threads,
    )
    return Comparison(_native.run("compare", given))
