"""Holds every command's JSON to docs/schema."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest
import schemas
from jsonschema import Draft202012Validator
from schemas import ROOT

from conftest import PROGRAM

TRACE = "tests/stored/trace-1.node1.iotrace"
SMALL_WRITES = "examples/checkpoint-small-writes.darshan"
DXT = "examples/dxt-small-random-writes.darshan"
UNTIMED = "examples/study/results/fio/bursts/1"
SNAPSHOTS = "examples/workflows/snapshots.jsonl"
WRF = "examples/scenarios/wrf-restart"
INPUTS = [
    SMALL_WRITES,
    DXT,
    TRACE,
    UNTIMED,
    "examples/study/results/python/edge/1",
    "tests/traces/recorder/shared-mpiio",
]
NAMES = [file.removesuffix(".schema.json") for file in schemas.SCHEMAS]


@pytest.fixture(scope="session")
def cluster_run(home):
    """A DFTracer trace of four nodes that compute and write in turn. The first also reads, and the last is late."""
    folder = home / "cluster"
    folder.mkdir()
    for node in range(4):

        def event(name, category, seconds, length, node=node, **arguments):
            start = 1_700_000_000_000_000 + round(seconds * 1e6)
            fields = {"name": name, "cat": category, "pid": node + 1, "tid": 1, "ts": start, "dur": round(length * 1e6)}
            return json.dumps(fields | {"ph": "X", "args": {"hostname": f"node{node}"} | arguments})

        lines = ["[", event("start", "dftracer", 0, 0, ppid=0)]
        length = 0.01 if node == 3 else 0.002
        for phase in range(6):
            lines.append(event("compute", "compute", phase * 10, 5))
            for call in range(300):
                start = phase * 10 + 5 + call * length
                lines.append(event("write", "POSIX", start, length, fname=f"/scratch/out{node}", ret=4096, fd=3))
        if node == 0:
            lines += [event("read", "POSIX", 59 + n / 1e4, 1e-5, fname="/in", ret=4096, fd=4) for n in range(5000)]
        (folder / f"{node}.pfw").write_text("\n".join([*lines, event("end", "dftracer", 60, 0), "]\n"]))
    return folder


@pytest.mark.parametrize("file", schemas.SCHEMAS)
def test_a_schema_is_valid_and_allows_added_fields(file):
    Draft202012Validator.check_schema(schemas.SCHEMAS[file])
    assert 'Properties": false' not in json.dumps(schemas.SCHEMAS[file])


def test_the_closed_schema_refuses_what_is_undocumented_missing_or_of_another_type(check):
    diagnosis = check("diagnose", SMALL_WRITES)
    job = diagnosis["job"]
    added = diagnosis | {"job": job | {"nodes": 2}}
    assert schemas.published("diagnose").is_valid(added)
    assert not schemas.closed("diagnose").is_valid(added)
    assert not schemas.closed("diagnose").is_valid(diagnosis | {"job": job | {"program": ""}})
    for wrong in (job | {"processes": "4"}, job | {"source": None}, {k: v for k, v in job.items() if k != "files"}):
        assert not schemas.published("diagnose").is_valid(diagnosis | {"job": wrong})
        assert not schemas.closed("diagnose").is_valid(diagnosis | {"job": wrong})


@pytest.mark.parametrize("path", INPUTS)
def test_one_input(check, path):
    check("diagnose", path)
    check("diagnose", path, "--detector", "rules", "--anonymize")
    check("explore", "explore", path, "--view", "all", "--top", "5")
    check("dump", "dump", path)
    check("dump", "dump", path, "--total")
    check("compare", "compare", path, "examples/checkpoint-buffered.darshan")
    check("compare", "compare", SMALL_WRITES, path)
    check("workflow", "workflow", path)


@pytest.mark.parametrize("path", INPUTS[2:])
def test_single_calls(check, path):
    check("dump-events", "dump", path, "--events")
    check("export", "export", path)
    check("export", "export", path, form="jsonl")


def test_segments_and_samples(check):
    check("dump", "dump", DXT, "--dxt")
    check("export", "export", DXT)
    check("export", "export", "examples/study/results/fio", "--samples", "dstat")
    check("export", "export", UNTIMED, "--samples", "dstat", form="jsonl")


def test_several_inputs_of_which_some_are_bad(check, tmp_path):
    log = (ROOT / "examples/many-files.darshan").read_bytes()
    (tmp_path / "cut.darshan").write_bytes(log[: len(log) * 9 // 10])
    (tmp_path / "foreign.darshan").write_bytes(b"no log")
    (tmp_path / "\udcff\n.darshan").write_bytes(log)
    inputs = ("examples", "data/training", tmp_path, tmp_path / "missing")
    assert len(check("diagnose", *inputs, status=1)) == len(check("diagnose", *inputs, form="jsonl", status=1))
    assert check("diagnose", tmp_path / "missing", tmp_path / "foreign.darshan", status=1) == []
    assert len(check("workflow", "workflow", SNAPSHOTS, tmp_path / "missing", status=1)) > 0


@pytest.mark.parametrize("scenario", sorted(path.parent.name for path in ROOT.glob("examples/scenarios/*/job.darshan")))
def test_advice(check, scenario):
    check(
        "diagnose", f"examples/scenarios/{scenario}/job.darshan", "--job-files", f"examples/scenarios/{scenario}/files"
    )


def test_a_suggestion(check, tmp_path):
    (tmp_path / "train.py").write_text("DataLoader(data, **options)\n")
    check("diagnose", "examples/scenarios/pytorch-workers/job.darshan", "--job-files", tmp_path / "train.py")


def test_advice_of_a_language_model(check, llm):
    edit = {"file": "namelist.input", "key": "io_form_restart"}
    edit |= {"old_text": "io_form_restart = 2,", "new_text": "io_form_restart = 13,"}
    advice = {"pattern": "parallelism_efficiency", "summary": "Write in parallel.", "reason": "One rank writes."}
    advice |= {"class": "A", "hazard": "", "edits": [edit]}
    reply = {"recommendations": [advice, advice | {"edits": [edit | {"file": "other"}]}]}
    words = (f"{WRF}/job.darshan", "--job-files", f"{WRF}/files")
    assert check("diagnose", *words, *llm(reply))["llm"]["outcome"] == "answered"
    assert check("diagnose", *words, *llm(None))["llm"]["outcome"] == "failed"
    assert check("diagnose", "examples/healthy-collective.darshan", *llm(reply))["llm"]["outcome"] == "not_asked"
    check("evaluate-advice", "evaluate", "--scenarios", WRF, "--conditions", "gated", *llm(reply))


def test_run(check, tmp_path):
    subprocess.run(["cc", "-g", "-o", tmp_path / "save", ROOT / "tests/trace/programs/checkpoint.c"], check=True)
    check("diagnose", "run", "-o", "-", "--", "./save", cwd=tmp_path)


def test_probe(check, tmp_path):
    check("probe", "probe", tmp_path, "--quick", "--budget", "8M", "--no-save")
    profile = ROOT / "tests/stored/storage-profile-1.json"
    (tmp_path / "site.toml").write_text(f'[[site.file_system]]\npath = "/"\nprofile = "{profile}"')
    check("diagnose", "diagnose", SMALL_WRITES, "--site", tmp_path / "site.toml")
    assert check("diagnose", SMALL_WRITES, "--as-on", profile)["as_on"]["mount"] == "/scratch"


def test_explore(check, cluster_run):
    check("explore", "explore", cluster_run, "--top", "3")
    check("explore", "explore", DXT, "--where", "size > 1e12")
    check("explore", "explore", UNTIMED, "--like", "examples/study/results", "--top", "1")
    check("explore-runs", "explore", "examples/study/results", "--like", "examples/study/results")
    check("explore-runs", "explore", cluster_run, TRACE, "--layer", "posix")


def test_cards(check):
    check("cards", "cards")
    check("cards", "cards", "--knowledge", "examples/misaligned")


def test_validate(check, tmp_path):
    words = ("validate", "--pairs", "5", "--baseline", "echo 1 >out", "--check-output", "out", "--candidate")
    check("validate", *words, "echo 1 >out; true", cwd=tmp_path)
    check("validate", *words, "echo 2 >out", cwd=tmp_path, status=1)
    check("validate", "validate", "--pairs", "1", "--no-trace", "--baseline", "true", "--candidate", ":", cwd=tmp_path)


def test_tune(check, tmp_path):
    (tmp_path / "site.toml").write_text(
        "[[remedy]]\nid = 'quick'\nfindings = ['access_granularity']\nsummary = 'Be quick.'\nclass = 'A'\n"
        "only_eases = true\nchange = [{ variable = 'QUICK', value = '1' }]\n"
    )
    job = tmp_path / "job"
    job.mkdir()
    (job / "job.sh").write_text("#!/bin/sh\nexport LEVEL=0\n./work\n")
    (job / "work").write_text(
        '#!/bin/sh\n[ -n "$QUICK" ] || sizes="bs=25 count=400000"\n'
        "dd if=/dev/zero of=out ${sizes:-bs=10000000 count=1}\n"
    )
    (job / "work").chmod(0o755)
    words = ("tune", "--job-files", "job.sh", "--pairs", "5", "--site", tmp_path / "site.toml")
    check("tune", *words, "--apply", "--", "sh", "job.sh", cwd=job)
    check("tune", *words, "--", "true", cwd=job)


def test_fleet(check, fleet, tmp_path):
    with closing(sqlite3.connect(fleet)) as database:
        lines = [f"{job}|physics|2|600" for (job,) in database.execute("SELECT DISTINCT job_id FROM jobs")]
    (tmp_path / "sacct").write_text("\n".join(["JobIDRaw|Account|NNodes|ElapsedRaw", *lines]))
    check("fleet-stats", "fleet", "stats", fleet)
    check("fleet-stats", "fleet", "stats", fleet, "--sacct", tmp_path / "sacct", "--anonymize")
    check("fleet-stats", "fleet", "stats", fleet, "--user", "nobody")
    check("fleet-jobs", "fleet", "stats", fleet, form="jsonl")
    check("fleet-jobs", "fleet", "stats", fleet, "--anonymize", form="jsonl")
    check("diagnose", "examples", "--store", fleet)


def test_fleet_with_events(check, tmp_path):
    words = [PROGRAM.with_name("make_fleet"), tmp_path, "3000", "1", "events"]
    subprocess.run(words, check=True, capture_output=True)
    check("fleet-scan", "fleet", "scan", tmp_path / "logs", "--store", tmp_path / "events.db")
    check("fleet-stats", "fleet", "stats", tmp_path / "events.db")


def test_fleet_cluster(check, fleet, tmp_path):
    check("fleet-cluster", "fleet", "cluster", fleet)
    check("fleet-scan", "fleet", "scan", "examples", "--store", tmp_path / "few.db")
    check("fleet-cluster", "fleet", "cluster", tmp_path / "few.db", "--epsilon", "1")


def test_workflow(check, llm, tmp_path):
    rows = ["task_id\thash\tname\tstatus\texit\tsubmit\tduration\trealtime\t%cpu\trchar\twchar"]
    for task, (name, status) in enumerate([("a (1)", "CACHED"), ("a (2)", "FAILED"), ("b (1)", "COMPLETED")]):
        rows.append(f"{task}\tab/cd{task}\t{name}\t{status}\t0\t2025-01-01 10:0{task}:00.000\t50s\t9s\t9%\t1 GB\t2 GB")
    (tmp_path / "trace.txt").write_text("\n".join(rows))
    script = (ROOT / "examples/workflows/pipeline.sh").read_text().replace("6000000", "600000")
    (tmp_path / "pipeline.sh").write_text(script.replace("300000", "30000"))
    check("diagnose", "run", "--trace-dir", "traces", "-o", "-", "--", "sh", "pipeline.sh", cwd=tmp_path)
    for path in (SNAPSHOTS, "examples/workflows/snakemake", tmp_path / "trace.txt", tmp_path / "traces"):
        check("workflow", "workflow", path)
        check("workflow-snapshot", "workflow", path, form="jsonl")
    check("workflow", "workflow", "examples/workflows/nextflow-report.html")
    jobs = "".join(f"a\tS{n}\t2\t0\t0\n" for n in range(20))
    (tmp_path / "jobs.tsv").write_text("rule\tsample\ts\tio_in\tio_out\n" + jobs)
    check("workflow", "workflow", tmp_path / "jobs.tsv")
    reply = {"bottleneck": "compute_bound", "confidence": "high", "explanation": "Busy.", "key_signals": ["iops: 7"]}
    check("workflow", "workflow", tmp_path / "traces", *llm(reply))
    check("workflow", "workflow", tmp_path / "traces", *llm(None))
    check("evaluate-snapshots", "evaluate", "--snapshots", SNAPSHOTS, *llm(reply))
    check("evaluate-snapshots", "evaluate", "--snapshots", SNAPSHOTS, "--answers", "tests/stored/answers-1.jsonl")


def test_forecast(check):
    model = ("--model", "tests/stored/forecast-model-1.json")
    for path in (UNTIMED, TRACE, "tests/traces/recorder/shared-mpiio"):
        check("forecast-predict", "forecast", "predict", path, *model)
    check("forecast-evaluate", "forecast", "evaluate", UNTIMED, *model)
    check("forecast-evaluate", "forecast", "evaluate", "examples/study/results/python", TRACE)


def test_evaluate(check):
    check("evaluate", "evaluate", "--data", "examples", "--detector", "rules")
    check("evaluate", "evaluate", "--data", "examples", "--sweep", "threshold=0.2,0.9")
    check("evaluate", "evaluate", "default", "--data", "data/training/sweep.csv", "--folds", "2", "--seeds", "1,2")
    check("evaluate-advice", "evaluate", "--data", "examples", "--scenarios", "examples/scenarios")


def test_search(check, serve):
    def answer(method, path, body):
        if "_bulk" in path:
            refused = {"status": 400, "error": {"type": "mapper_parsing_exception", "reason": "no"}}
            return 200, {"items": [{"index": refused}] + [{"index": {"status": 201}}] * (body.count(b"\n") // 2 - 1)}
        return 404 if method == "HEAD" else 200, {"version": {"number": "2.0.0"}, "count": 1}

    check("export-search", "export", "examples/study/results/python/edge/1", "--to", serve(answer), status=1)


def test_every_field_was_in_some_output(request):
    """It comes last. A field that no output has is misspelt or gone, or needs a case above."""
    if request.config.option.keyword:
        pytest.skip("it needs the other tests")
    for name in NAMES:
        schemas.closed(name)
    assert sorted(schemas.defined - schemas.present) == []
