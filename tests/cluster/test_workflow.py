"""A real Snakemake pipeline is diagnosed, and Snakemake takes each setting as IOSage writes it."""

import pytest
from cluster import ROOT

SNAKEMAKE = f"{ROOT}/build/snakemake/bin/snakemake --cores 2 --scheduler greedy --forceall --quiet all"
SNAKEFILE = (ROOT / "examples/workflows/buckets/Snakefile").read_text()


def diagnose(job, options=""):
    job.run(f"rm -rf traces; iosage run --trace-dir traces -- {SNAKEMAKE} {options}")
    return job.run("iosage workflow benchmarks traces --format json").json()


def with_directive(snakefile, snippet):
    rule = snippet.splitlines()[0]
    assert snakefile.count(rule) == 1
    return snakefile.replace(rule, snippet)


def setting_of(report, name):
    [setting] = [setting for setting in report["settings"] if setting["setting"] == name]
    return setting


def test_shadow_takes_the_small_files_off_the_shared_file_system(job):
    job.write("Snakefile", SNAKEFILE)
    report = diagnose(job)
    assert report["warnings"] == []
    assert (report["gains"][0]["stages"], report["gains"][0]["cause"]) == (["bucket"], "metadata_contention")
    assert [(link["from"], link["to"]) for link in report["links"]] == [("bucket", "summarise"), ("generate", "bucket")]
    parts = sum(part["seconds"] or 0 for part in report["time_budget"])
    assert parts == pytest.approx(report["workflow"]["makespan_seconds"])
    assert len(job.counters("OPENS", "buckets-", "traces")) >= 2000
    summary = job.run("cat summary.txt").out

    [shadow] = [setting for setting in report["settings"] if setting["stages"] == ["bucket"]]
    job.write("Snakefile", with_directive(SNAKEFILE, shadow["snippet"]))
    diagnose(job, shadow["options"])
    assert job.counters("OPENS", "buckets-", "traces") == {}
    assert job.run("cat summary.txt").out == summary


def test_a_pipe_keeps_a_file_that_is_read_once_off_the_storage(job):
    snakefile = """
rule count:
    input: "zeros.dat"
    output: "count.txt"
    benchmark: "benchmarks/count.tsv"
    shell: "cksum < {input} > {output}"
rule fill:
    output: "zeros.dat"
    benchmark: "benchmarks/fill.tsv"
    shell: "dd if=/dev/zero of={output} bs=1M count=100 status=none"
"""
    job.write("Snakefile", snakefile)
    pipe = setting_of(diagnose(job), "pipe")
    assert pipe["snippet"].startswith("rule fill:") and pipe["snippet"].endswith("zeros.dat")
    count = job.run("cat count.txt; rm zeros.dat").out
    job.write("Snakefile", snakefile.replace('output: "zeros.dat"', 'output: pipe("zeros.dat")'))
    assert job.run(f"{SNAKEMAKE} >/dev/null; cat count.txt; test ! -f zeros.dat").out == count


def test_groups_make_one_cluster_job_of_ten_short_ones(job):
    snakefile = """
rule all:
    input: expand("{n}.txt", n=range(20))
rule mark:
    output: "{n}.txt"
    benchmark: "benchmarks/mark/{n}.tsv"
    shell: "touch {output}"
"""
    job.write("Snakefile", snakefile)
    group = setting_of(job.run(f"{SNAKEMAKE} >/dev/null; iosage workflow benchmarks --format json").json(), "group")
    job.write("Snakefile", with_directive(snakefile, group["snippet"]))
    cluster = "--jobs 2 --executor cluster-sync --cluster-sync-submit-cmd srun"
    plan = job.run(f"{SNAKEMAKE.removesuffix('--quiet all')} --dry-run {cluster} {group['options']} 2>&1").out
    assert plan.count("Group job") == 2
