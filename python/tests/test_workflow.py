from pathlib import Path

import pytest

import iosage
from support import SNAKEMAKE, SNAPSHOTS, assert_equals_command, command, command_csv, command_json, rows_of

NEXTFLOW_REPORT = Path(SNAPSHOTS).with_name("nextflow-report.html")


@pytest.mark.parametrize("source", [SNAKEMAKE, SNAPSHOTS])
def test_a_run_gives_the_commands_json_text_and_page(source):
    workflow = iosage.workflow(source)
    assert_equals_command(workflow, "workflow", source)
    document = workflow.to_dict()
    assert workflow.fix_first == document["fix_first"]["stage"]
    assert rows_of(workflow.stages) == [
        {k: v for k, v in s.items() if k not in ("figures", "llm")} for s in document["stages"]
    ]
    assert rows_of(workflow.findings) == document["findings"]


def test_the_budget_the_gains_and_the_settings_of_a_nextflow_report():
    workflow = iosage.workflow(NEXTFLOW_REPORT)
    assert_equals_command(workflow, "workflow", NEXTFLOW_REPORT)
    document = workflow.to_dict()
    for name in ("time_budget", "gains", "settings"):
        assert rows_of(getattr(workflow, name)) == document[name] != []
    assert workflow.time_budget["seconds"].sum() == pytest.approx(document["workflow"]["makespan_seconds"])
    assert workflow.tasks["staging_seconds"].sum() == pytest.approx(workflow.stages["staging_seconds"].sum())
    assert workflow.stages.set_index("short_name").loc["SORT", "bottleneck"] == "stalled_tasks"


def test_a_traced_pipeline_with_named_stages(trace):
    workflow = iosage.workflow(trace, stages={"copy": "dd if=out*"})
    options = ("workflow", trace, "--stage", "copy=dd if=out*")
    assert_equals_command(workflow, *options)
    assert "copy" in list(workflow.stages["name"])
    assert rows_of(workflow.links) == workflow.to_dict()["links"] != []
    expected = command_csv(*options, dtype={"task": str}).drop(columns=["workflow", "parents"])
    assert rows_of(workflow.tasks) == [pytest.approx(row) for row in rows_of(expected)]


def test_several_runs():
    batch = iosage.workflow_all([SNAKEMAKE, SNAPSHOTS])
    assert [workflow.to_dict() for workflow in batch] == command_json("workflow", SNAKEMAKE, SNAPSHOTS)
    assert str(batch) == command("workflow", SNAKEMAKE, SNAPSHOTS)
    assert list(batch.summary["fix_first"]) == [workflow.fix_first for workflow in batch]
    with pytest.raises(iosage.UsageError, match="workflow_all"):
        iosage.workflow([SNAKEMAKE, SNAPSHOTS])
