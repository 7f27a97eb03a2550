"""`iosage diagnose`."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

from iosage import _arguments, _native
from iosage._arguments import Detector, Path, Paths, flags, paths, words
from iosage._frames import FLAG, INTEGER, LIST, REAL, TEXT, JsonTable
from iosage._report import Batch, PageReport

if TYPE_CHECKING:
    import pandas as pd

_PATTERNS = JsonTable("patterns/*", pattern=(TEXT, "#"), probability=REAL, detected=FLAG)
_BUDGET = JsonTable("time_budget/*", cause=TEXT, seconds=REAL, finding=TEXT)
_FINDINGS = JsonTable(
    "findings/*",
    id=TEXT,
    kind=TEXT,
    pattern=TEXT,
    title=TEXT,
    seconds=REAL,
    saving_seconds=REAL,
    expected_speedup=REAL,
    speedup_range=LIST,
    max_speedup=REAL,
    symptom_of=TEXT,
    worth_changing=FLAG,
    files=LIST,
    file_count=INTEGER,
    bytes=INTEGER,
    ranks=LIST,
    rank_count=INTEGER,
    storage_targets=LIST,
    file_system=LIST,
    slow_ranks=LIST,
    slow_nodes=LIST,
    data_set=LIST,
    library=TEXT,
    library_cause=TEXT,
    unseen_cost=TEXT,
    related=LIST,
    when=TEXT,
    by_design=TEXT,
    call_sites=LIST,
    evidence=LIST,
)
_RECOMMENDATIONS = JsonTable(
    "recommendations/*",
    finding=TEXT,
    summary=TEXT,
    seconds=REAL,
    **{"class": TEXT},
    hazard=TEXT,
    edits=LIST,
    suggestion=LIST,
    settings=LIST,
    effect=TEXT,
    needs=TEXT,
    not_when=TEXT,
    confirm=TEXT,
    cautions=LIST,
    doubts=LIST,
    alternative=FLAG,
    also_for=LIST,
    remedy=TEXT,
    source=TEXT,
    reason=TEXT,
)


@dataclass(frozen=True)
class Job:
    """A job's totals, in bytes and seconds. None is unknown."""

    source: str
    program: str | None
    command: str | None
    id: int | None
    start_time: float | None
    processes: int
    runtime_seconds: float | None
    io_seconds: float | None
    bytes_read: float | None
    bytes_written: float | None
    files: int | None
    complete: bool


def job_from(members: dict[str, Any]) -> Job:
    return Job(**{field.name: members[field.name] for field in fields(Job)})


class Diagnosis(PageReport):
    """What is wrong with a job's I/O, what it costs, and what to change."""

    @cached_property
    def job(self) -> Job:
        return job_from(self._outline["job"])

    @property
    def verdict(self) -> str:
        """One of change, healthy, unexplained and incomplete."""
        return str(self._outline["verdict"])

    @cached_property
    def time_budget(self) -> pd.DataFrame:
        """Where the I/O time goes. The `seconds` add up to the job's `io_seconds`."""
        return _BUDGET.of(self._result)

    @property
    def detected(self) -> list[str]:
        """The names of the patterns that the job shows."""
        return [name for name, verdict in self._outline["patterns"].items() if verdict["detected"]]

    @cached_property
    def patterns(self) -> pd.DataFrame:
        """Each pattern's `probability`, and whether it is `detected`, by its name."""
        return _PATTERNS.of(self._result).set_index("pattern")

    @cached_property
    def findings(self) -> pd.DataFrame:
        """The greatest saving first. The seconds of findings on the same files overlap."""
        return _FINDINGS.of(self._result)

    @cached_property
    def recommendations(self) -> pd.DataFrame:
        """The changes, with their `edits` if job files were given."""
        return _RECOMMENDATIONS.of(self._result)


def _summary_with(patterns: list[str]) -> JsonTable:
    job = {
        "source": TEXT,
        "program": TEXT,
        "processes": INTEGER,
        "runtime_seconds": REAL,
        "io_seconds": REAL,
        "bytes_read": INTEGER,
        "bytes_written": INTEGER,
        "start_time": REAL,
        "complete": FLAG,
    }
    return JsonTable(
        "",
        **{name: (kind, f"job/{name}") for name, kind in job.items()},
        job_id=(INTEGER, "job/id"),
        **{name: (REAL, f"patterns/{name}/probability") for name in patterns},
        warnings=LIST,
        verdict=TEXT,
    )


def diagnose(
    inputs: Paths,
    *,
    job_files: Paths | None = None,
    merge: bool = False,
    store: Path | None = None,
    as_on: Path | None = None,
    anonymize: bool = False,
    threshold: float | None = None,
    detector: Detector = "model",
    model: Path | None = None,
    knowledge: Path | None = None,
    site: Path | None = None,
    threads: int | None = None,
) -> Diagnosis:
    """Diagnoses one job: a log, a trace, or with `merge` the logs of its processes.

    With `job_files` (its script, inputs and sources, or its folder), the recommendations name the lines to change.
    With a fleet `store`, the job is compared with its peers. With `as_on`, a storage profile, its times are forecasts
    for that storage.
    """
    given = words(
        inputs=_arguments.inputs(inputs),
        job_files=paths(job_files),
        store=store,
        as_on=as_on,
        threshold=threshold,
        detector=detector,
        model=paths(model),
        knowledge=knowledge,
        site=paths(site),
        threads=threads,
    )
    return Diagnosis(_native.run("diagnose", given | flags(merge=merge, anonymize=anonymize)))


def diagnose_all(
    inputs: Paths,
    *,
    job_files: Paths | None = None,
    store: Path | None = None,
    as_on: Path | None = None,
    anonymize: bool = False,
    threshold: float | None = None,
    detector: Detector = "model",
    model: Path | None = None,
    knowledge: Path | None = None,
    site: Path | None = None,
    threads: int | None = None,
) -> Batch[Diagnosis]:
    """Diagnoses each log and trace, also those below folders, on all cores. Their pages have no charts.

    An input that cannot be read goes into `errors`. If none can be read, the first error is raised.
    """
    given = words(
        inputs=_arguments.inputs(inputs),
        job_files=paths(job_files),
        store=store,
        as_on=as_on,
        threshold=threshold,
        detector=detector,
        model=paths(model),
        knowledge=knowledge,
        site=paths(site),
        threads=threads,
    )
    result = _native.run("diagnose_all", given | flags(anonymize=anonymize))
    items = list(map(Diagnosis, result.items()))
    findings = JsonTable(_FINDINGS.rows, source=(TEXT, "../job/source"), **_FINDINGS.columns)
    return Batch(result, items, _summary_with(list(items[0]._outline["patterns"])), findings)
