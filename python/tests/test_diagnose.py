import shutil

import pytest

import iosage
from support import BUFFERED, DXT, EXAMPLES, SMALL_WRITES, WRF, assert_equals_command, command, command_json, rows_of


@pytest.mark.parametrize("log", [SMALL_WRITES, BUFFERED, DXT, EXAMPLES / "checkpoint-small-writes.txt"])
def test_a_log_gives_the_commands_json_text_and_page(log):
    assert_equals_command(iosage.diagnose(log), log)


def test_a_trace_does_too(trace):
    assert_equals_command(iosage.diagnose(trace), trace)


@pytest.mark.parametrize(
    ("keywords", "options"),
    [
        ({"job_files": WRF / "files"}, ["--job-files", WRF / "files"]),
        ({"threshold": 0.9999}, ["--threshold", "0.9999"]),
        ({"detector": "rules"}, ["--detector", "rules"]),
        ({"anonymize": True}, ["--anonymize"]),
    ],
)
def test_keywords_are_the_commands_options(keywords, options):
    log = WRF / "job.darshan"
    diagnosis = iosage.diagnose(log, **keywords)
    assert_equals_command(diagnosis, log, *options)
    assert diagnosis.to_dict() != iosage.diagnose(log).to_dict()


def test_merged_logs_and_peers(store):
    assert_equals_command(iosage.diagnose([SMALL_WRITES, BUFFERED], merge=True), SMALL_WRITES, BUFFERED, "--merge")
    assert_equals_command(iosage.diagnose(SMALL_WRITES, store=store), SMALL_WRITES, "--store", store)


def test_a_keyword_outranks_a_variable(monkeypatch):
    monkeypatch.setenv("IOSAGE_THRESHOLD", "1")
    assert iosage.diagnose(SMALL_WRITES).detected == []
    assert iosage.diagnose(SMALL_WRITES, threshold=0.5).detected == ["access_granularity"]


def test_tables_hold_every_field_of_the_json():
    diagnosis = iosage.diagnose(WRF / "job.darshan", job_files=WRF / "files")
    document = diagnosis.to_dict()
    assert document["findings"] and document["recommendations"][0]["edits"]
    assert rows_of(diagnosis.findings) == document["findings"]
    assert rows_of(diagnosis.recommendations) == document["recommendations"]
    assert diagnosis.patterns.to_dict("index") == document["patterns"]
    assert vars(diagnosis.job) == document["job"]


def test_a_table_without_rows_keeps_its_columns_and_types():
    healthy = iosage.diagnose(BUFFERED).findings
    assert healthy.empty
    assert healthy.dtypes.to_dict() == iosage.diagnose(SMALL_WRITES).findings.dtypes.to_dict()


def test_a_folder_gives_the_commands_reports():
    batch = iosage.diagnose_all(EXAMPLES)
    documents = command_json(EXAMPLES)
    assert [diagnosis.to_dict() for diagnosis in batch] == documents
    assert str(batch) == command(EXAMPLES)
    assert list(batch.summary["source"]) == [document["job"]["source"] for document in documents]
    probabilities = [d["patterns"]["access_pattern"]["probability"] for d in documents]
    assert [row["access_pattern"] for row in rows_of(batch.summary)] == probabilities
    assert rows_of(batch.findings) == [{"source": d["job"]["source"], **f} for d in documents for f in d["findings"]]
    assert "Data moves in many small requests" in batch[1].to_html()


def test_one_bad_log_among_many_is_data(tmp_path):
    shutil.copy(SMALL_WRITES, tmp_path)
    (tmp_path / "cut.darshan").write_bytes(BUFFERED.read_bytes()[:100])
    batch = iosage.diagnose_all(tmp_path)
    assert len(batch) == 1
    assert [error.subject for error in batch.errors] == [str(tmp_path / "cut.darshan")]
    assert "cut.darshan" in batch._repr_html_()
    assert "cut.darshan" in iosage.diagnose(tmp_path, merge=True)._repr_html_()


def test_comparing_two_runs():
    comparison = iosage.compare(SMALL_WRITES, BUFFERED)
    assert_equals_command(comparison, "compare", SMALL_WRITES, BUFFERED, has_page=False)
    assert comparison.speedup == comparison.before.runtime_seconds / comparison.after.runtime_seconds
    assert comparison.patterns[["id", "change"]].values.tolist() == [["access_granularity", "gone"]]
    assert comparison.families.loc[0, ["writes_before", "writes_after"]].tolist() == [262144, 32]
