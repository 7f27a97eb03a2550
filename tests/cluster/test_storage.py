"""What IOSage learns about CephFS, and from it."""

import pytest

SHARED_WRITES = """
    import os
    file = os.open("shared.dat", os.O_WRONLY | os.O_CREAT)
    for piece in range(2000):
        os.pwrite(file, bytes(512), (2 * piece + int(os.environ["SLURM_PROCID"])) * 512)
"""


def finding(diagnosis, name):
    [found] = [finding for finding in diagnosis["findings"] if finding["id"] == name]
    return found


def test_a_shared_file_has_its_layout_and_the_remedy_for_cephfs(job):
    job.write("write.py", SHARED_WRITES)
    job.run("""
        setfattr -n ceph.dir.layout -v 'stripe_unit=1048576 stripe_count=3' .
        iosage run --trace-dir trace -- srun -N2 /usr/bin/python3 -S write.py
    """)
    diagnosis = job.diagnosis()
    place = {"kind": "cephfs", "mount": "/srv", "stripe_count": 3, "stripe_size": 1 << 20}
    assert finding(diagnosis, "interface_choice")["file_system"] == place
    assert diagnosis["recommendations"][0]["remedy"] == "cephfs-file-per-node"
    assert "LUSTRE" not in job.run("iosage dump trace").out


def test_temporary_files_are_told_from_results(job):
    work = "dd if=/dev/zero of={0} bs=1M count=100; cat {0} > /dev/null"
    job.run(f"iosage run --trace-dir trace -- sh -c '{work.format('spill')}; rm spill'")
    assert finding(job.diagnosis(), "temporary_files")["files"] == [f"{job.path}/spill"]
    job.run(f"touch result; iosage run --trace-dir kept -- sh -c 'rm result; {work.format('result')}'")
    assert job.diagnosis("kept")["findings"] == []


def test_heavy_io_in_the_home_folder_is_named(job):
    job.run("iosage run --trace-dir trace -- dd if=/dev/zero of=$HOME/big bs=4M count=256; rm ~/big")
    assert finding(job.diagnosis(), "home_folder")["files"] == ["/srv/home/root/big"]


def test_a_probe_over_two_nodes_becomes_the_reference(job):
    profile = job.run("echo mine > file; srun -N2 iosage probe . --quick --budget 64M --format json").json()
    assert job.run("ls -A; cat file").out.split() == ["file", "mine"]
    assert [profile[key] for key in ("mount", "kind", "host", "nodes", "processes")] == [
        "/srv",
        "cephfs",
        "node1",
        2,
        2,
    ]
    assert all(0 < spread["lowest"] <= spread["median"] <= spread["highest"] for spread in profile["measures"].values())
    job.run("iosage run --trace-dir trace -- dd if=/dev/zero of=big bs=4M count=8")
    [reference] = job.diagnosis()["references"]
    assert reference["reference_seconds"] * profile["measures"]["write_rate"]["median"] == pytest.approx(32 << 20)


def test_a_probe_reaches_the_servers_and_not_the_cache(job):
    profile = job.run("""
        cluster slow node1 20
        iosage probe . --quick --no-save --format json
        cluster restore node1
    """).json()
    assert max(profile["measures"][rate]["highest"] for rate in ("read_rate", "write_rate")) < 25e6


def test_a_probe_of_a_folder_that_the_nodes_do_not_share_is_refused(job):
    refusal = job.run("srun -N2 iosage probe /tmp", status=1).err
    assert "rank 1 does not share this folder" in refusal and "iosage-probe" not in job.run("ls /tmp").out
