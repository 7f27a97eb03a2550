import pytest

import iosage
from support import BUFFERED, DXT, EXAMPLES, ROOT, SMALL_WRITES, command_csv, command_json, rows_of


def as_table_has_it(value):
    """The JSON has -1 for unmeasured, and record ids as text."""
    return None if value == -1 else int(value) if isinstance(value, str) else value


def assert_counters_equal_the_dump(source):
    recording = iosage.read(source)
    modules = command_json("dump", source)["modules"]
    assert list(recording.counters) == list(modules)
    for name in modules.keys() - {"LUSTRE", "HEATMAP"}:
        rows = rows_of(recording.counters[name])
        assert len(rows) == len(modules[name]["records"]) > 0
        for row, record in zip(rows, modules[name]["records"], strict=True):
            assert (row["file"], row["rank"], row["record_id"]) == (record["name"], record["rank"], int(record["id"]))
            assert dict(list(row.items())[5:]) == {k: as_table_has_it(v) for k, v in record["counters"].items()}


@pytest.mark.parametrize("log", [SMALL_WRITES, EXAMPLES / "healthy-collective.darshan"])
def test_a_logs_counters_are_those_of_dump(log):
    assert_counters_equal_the_dump(log)


def test_a_traces_counters_are_too(trace):
    assert_counters_equal_the_dump(trace)


def test_unmeasured_is_not_zero_and_integers_stay_integers():
    posix = iosage.read(SMALL_WRITES).counters["POSIX"]
    assert posix["POSIX_MMAPS"].isna().all()
    assert posix["POSIX_WRITES"].sum() == 262144
    assert [str(posix[name].dtype) for name in ("file", "record_id", "POSIX_WRITES", "POSIX_F_WRITE_TIME")] == [
        "category",
        "UInt64",
        "Int64",
        "float64",
    ]


def test_lustre_has_a_row_for_each_stripe():
    log = ROOT / "examples/scenarios/single-stripe/job.darshan"
    dumped = command_csv("dump", log, "--module", "LUSTRE")
    targets = dumped[dumped["counter"].str.contains("OST_ID")]
    stripes = iosage.read(log).counters["LUSTRE"]
    assert list(stripes["target"]) == list(targets["value"].astype(int)) != []
    assert list(stripes["file"]) == list(targets["file"])


def test_the_heat_map_has_a_row_for_each_bin():
    dumped = command_csv("dump", SMALL_WRITES, "--module", "HEATMAP")
    written = dumped[dumped["counter"].str.contains("WRITE_BIN")]["value"]
    assert list(iosage.read(SMALL_WRITES).counters["HEATMAP"]["bytes_written"]) == list(written)
    assert written.sum() > 0


def test_a_traces_events_are_those_of_dump(trace):
    events = iosage.read(trace).events
    assert rows_of(events.drop(columns="operation")) == command_json("dump", trace, "--events")["events"]
    writes = events[(events["operation"] == "write") & events["file"].str.endswith("/out.dat", na=False)]
    assert writes["size"].sum() == 64 * 20000
    assert events["failed"].any()


def test_dxt_segments_are_events():
    events = iosage.read(DXT).events.sort_values(["rank", "start_seconds"])
    segments = command_csv("dump", DXT, "--dxt").sort_values(["rank", "start_seconds"])
    assert list(events["offset"]) == list(segments["offset"])
    assert list(events["size"]) == list(segments["length"])


def test_absent_events_are_an_error_and_no_empty_table(trace):
    for recording, cause in ((iosage.read(SMALL_WRITES), "not calls"), (iosage.read(trace, events=False), "not read")):
        assert not recording.has_events
        with pytest.raises(iosage.Error, match=cause):
            _ = recording.events


def test_merged_logs():
    merged = iosage.read([SMALL_WRITES, BUFFERED], merge=True)
    assert merged.processes == 8
    assert merged.counters["POSIX"]["POSIX_WRITES"].sum() == 262144 + 32


def test_a_table_outlives_its_recording_and_can_be_changed():
    events = iosage.read(DXT).events
    events.loc[0, "size"] = 1
    assert events["size"].sum() == 2999 * 4096 + 1
