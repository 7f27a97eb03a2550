"""The remedies that stage files on the nodes, a scan over nodes, and the epilogue."""

from cluster import ROOT

HEADER = "#!/bin/sh\n#SBATCH --nodes=2\n#SBATCH --output=job.out\nset -e\n"
TRACED = "rm -rf trace; iosage run --trace-dir trace -- sbatch --wait job.sh; sort job.out"


def test_a_broadcast_input_is_read_from_each_nodes_own_disk(job):
    job.write(
        "lookup.py", "import sys, zlib\nprint([zlib.crc32(open(sys.argv[1], 'rb').read()) for _ in range(99)][-1])"
    )
    job.write("job.sh", HEADER + "srun /usr/bin/python3 -S lookup.py table.txt")
    before = job.run(f"seq 1000000 > table.txt; {TRACED}").out
    read = sum(job.counters("BYTES_READ", "table.txt").values())
    job.run("iosage trace --job-files job.sh --patch fix.patch; patch -p1 < fix.patch; grep sbcast job.sh")
    assert job.run(TRACED).out.split()[-2:] == before.split()[-2:]
    assert sum(job.counters("BYTES_READ", "table.txt").values()) <= read / 198
    assert job.run("srun -N2 sh -c 'cmp /tmp/*.table.txt table.txt && hostname'").out.count("node") == 2


def test_small_files_are_unpacked_on_each_node(job):
    job.write(
        "total.py", "import glob, sys\nprint(sum(int(n) for f in glob.glob(sys.argv[1] + '/*') for n in open(f)))"
    )
    job.write("job.sh", HEADER + "srun /usr/bin/python3 -S total.py inputs")
    job.run(f"mkdir inputs; seq 60000 | split --lines=100 -d --suffix-length=3 - inputs/part; {TRACED}")
    advice = job.diagnosis(options="--job-files job.sh")["recommendations"]
    [lines] = [entry["settings"][0]["text"] for entry in advice if entry["remedy"] == "slurm-stage-small-files"]
    job.write("job.sh", f"{HEADER}{lines}\nsrun /usr/bin/python3 -S total.py /tmp/$SLURM_JOB_ID.inputs/inputs")
    assert job.run(f"tar -cf inputs.tar inputs; {TRACED}").out.split()[-2:] == [str(sum(range(60001)))] * 2
    assert job.counters("BYTES_READ", "inputs/") == {}


def test_a_scan_over_nodes_fills_a_store_that_any_node_reads(job):
    logs = f"{ROOT}/data/training"
    # Without the cluster's fix for MPICH, as a site would run it.
    scan = job.run(f"env -u LD_PRELOAD srun -N2 -n4 iosage fleet scan {logs} --store fleet.db").out
    assert "144 logs" in scan and "on 4 ranks: 144 new" in scan
    job.run(f"iosage fleet scan {logs} --store /tmp/alone.db")
    together = job.run("ssh node2 $(which iosage) fleet stats $PWD/fleet.db --format json").json()
    alone = job.run("iosage fleet stats /tmp/alone.db --format json").json()
    assert together["patterns"] == alone["patterns"] != []


def test_the_epilogue_reports_once_on_a_job_of_two_nodes(job):
    job.write(
        "/run/cluster/site-epilog",
        f"""
        #!/bin/sh
        export IOSAGE_EPILOG_PATH={ROOT}/build/bin:/usr/bin:/bin IOSAGE_LOG_DIR={job.path}/logs
        {ROOT}/packaging/slurm/iosage-epilog
        ls {job.path} | grep -c iosage- > {job.path}/after.$SLURMD_NODENAME || true
    """,
    )
    leave_log = f"cp {ROOT}/examples/checkpoint-small-writes.darshan logs/root_sim_id\\$SLURM_JOB_ID-9_1.darshan"
    report = job.run(f"""
        mkdir logs; chmod +x /run/cluster/site-epilog; trap 'rm /run/cluster/site-epilog' EXIT
        number=$(sbatch --parsable -N2 --wrap "{leave_log}")
        until [ -s after.node1 ] && [ -s after.node2 ] && [ -z "$(squeue --noheader)" ]; do sleep 0.1; done
        cat iosage-$number.txt
    """).out
    assert report.count("access_granularity") == 1
    assert job.run("sinfo --noheader --format='%D %T'").out == "2 idle\n"
