"""`iosage workflow`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from iosage import _arguments, _native
from iosage._arguments import Path, Paths, paths, words
from iosage._frames import FLAG, INTEGER, LIST, REAL, TEXT, JsonTable, Tables
from iosage._report import Batch, PageReport

if TYPE_CHECKING:
    import pandas as pd

_STAGES = JsonTable(
    "stages/*",
    name=TEXT,
    bottleneck=TEXT,
    confidence=TEXT,
    tasks=INTEGER,
    task_seconds=REAL,
    queue_seconds=REAL,
    critical_seconds=REAL,
    saving_seconds=REAL,
    explanation=TEXT,
    remedy=TEXT,
    cached_tasks=INTEGER,
    failed_attempts=INTEGER,
    slowest_task=TEXT,
    predecessors=LIST,
    key_signals=LIST,
    doubts=LIST,
    also=LIST,
    missing=LIST,
    id=TEXT,
    short_name=TEXT,
    staging_seconds=REAL,
)
_BUDGET = JsonTable("time_budget/*", part=TEXT, seconds=REAL, task_seconds=REAL)
_GAINS = JsonTable("gains/*", cause=TEXT, stages=LIST, saving_seconds=REAL, explained=FLAG)
_SETTINGS = JsonTable(
    "settings/*", setting=TEXT, cause=TEXT, stages=LIST, file=TEXT, snippet=TEXT, options=TEXT, condition=TEXT
)
_FINDINGS = JsonTable(
    "findings/*", kind=TEXT, stages=LIST, files=LIST, seconds=REAL, bytes=REAL, explanation=TEXT, remedy=TEXT
)
_LINKS = JsonTable("links/*", **{"from": TEXT}, to=TEXT, bytes=REAL, critical=FLAG)
_OVERVIEW = {"source": TEXT, "name": TEXT, "tasks": INTEGER, "makespan_seconds": REAL, "task_seconds": REAL}
_SUMMARY = JsonTable(
    "",
    **{name: (kind, f"workflow/{name}") for name, kind in _OVERVIEW.items()},
    costliest_stage=TEXT,
    fix_first=(TEXT, "fix_first/stage"),
    saving_seconds=(REAL, "fix_first/saving_seconds"),
    warnings=LIST,
)


class Workflow(PageReport):
    """Which stage holds a workflow back, and why."""

    @property
    def fix_first(self) -> str | None:
        """The first stage with a notable gain, or else the one whose time matters most, if any."""
        choice = self._outline["fix_first"]
        return str(choice["stage"]) if choice else None

    @cached_property
    def time_budget(self) -> pd.DataFrame:
        """Where the run's time goes. A part that the input does not show is NaN, and the rest add up to the run."""
        return _BUDGET.of(self._result)

    @cached_property
    def gains(self) -> pd.DataFrame:
        """What can be saved, the greatest first."""
        return _GAINS.of(self._result)

    @cached_property
    def settings(self) -> pd.DataFrame:
        """The changes as snippets for Nextflow or Snakemake, each with the `condition` to check first."""
        return _SETTINGS.of(self._result)

    @cached_property
    def stages(self) -> pd.DataFrame:
        """Each stage's `bottleneck`, its times and its remedy."""
        return _STAGES.of(self._result)

    @cached_property
    def tasks(self) -> pd.DataFrame:
        """All tasks, however many."""
        return Tables(self._result, categorical=True)["tasks"]

    @cached_property
    def links(self) -> pd.DataFrame:
        """What passes from stage to stage."""
        return _LINKS.of(self._result)

    @cached_property
    def findings(self) -> pd.DataFrame:
        """What is wrong with the workflow's structure."""
        return _FINDINGS.of(self._result)


def _run(command: str, inputs: Paths, stages: Mapping[str, str] | None, **settings: object) -> _native.Result:
    named = stages or {}
    given = words(inputs=_arguments.inputs(inputs), stage_names=named.keys(), stage_patterns=named.values(), **settings)
    return _native.run(command, given)


def workflow(
    inputs: Paths,
    *,
    stages: Mapping[str, str] | None = None,
    site: Path | None = None,
    knowledge: Path | None = None,
    threads: int | None = None,
) -> Workflow:
    """Diagnoses one run of a workflow: WfFormat, Nextflow's trace or report, Snakemake's benchmarks, snapshots or logs.

    In logs and traces, `stages={"align": "bwa mem *"}` makes a stage of the commands that match.
    """
    return Workflow(_run("workflow", inputs, stages, site=paths(site), knowledge=knowledge, threads=threads))


def workflow_all(
    inputs: Paths,
    *,
    stages: Mapping[str, str] | None = None,
    site: Path | None = None,
    knowledge: Path | None = None,
    threads: int | None = None,
) -> Batch[Workflow]:
    """Diagnoses each run among the inputs.

    An input that cannot be read goes into `errors`. If none can be read, the first error is raised.
    """
    result = _run("workflow_all", inputs, stages, site=paths(site), knowledge=knowledge, threads=threads)
    findings = JsonTable(_FINDINGS.rows, source=(TEXT, "../workflow/source"), **_FINDINGS.columns)
    return Batch(result, list(map(Workflow, result.items())), _SUMMARY, findings)
