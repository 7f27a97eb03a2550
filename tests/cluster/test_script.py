"""scripts/local-cluster itself."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from cluster import SCRIPT, Cluster, Folder


def test_the_nodes_share_cephfs_and_nothing_else(job):
    each = "echo $(hostname) $(ls /dev/shm/mark /tmp/mark mark 2>/dev/null) $(findmnt -no FSTYPE -T . | tail -1)"
    lines = job.run(f"touch mark /tmp/mark /dev/shm/mark; srun -N2 sh -c '{each}'; rm /tmp/mark /dev/shm/mark").out
    assert sorted(lines.splitlines()) == [
        "node1 /dev/shm/mark /tmp/mark mark fuse.ceph-fuse",
        "node2 mark fuse.ceph-fuse",
    ]
    assert job.run("ceph osd ls").out.split() == ["0", "1", "2"]


def test_a_slow_node_is_held_to_its_rate(job):
    write = "dd if=/dev/zero of=$PWD/file bs=1M count=4 conv=fsync"
    start = time.monotonic()
    job.run(f"cluster slow node2 4; ssh node2 {write}; cluster restore node2")
    assert time.monotonic() - start > 0.9


def state_of_machine():
    programs = subprocess.run(["ps", "-eo", "stat=,comm="], capture_output=True, text=True, check=True).stdout
    words = ("ceph", "slurm", "munge", "dropbear")
    return {
        "programs": sum(line[0] != "Z" and any(word in line for word in words) for line in programs.splitlines()),
        "mounts": Path("/proc/self/mounts").read_text(),
        "links": sorted(os.listdir("/sys/class/net")),
        "files": [sorted(os.listdir(folder)) for folder in ("/run", "/srv", "/etc/ceph", "/etc/slurm")],
    }


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill"])
def test_it_leaves_nothing_behind(two_nodes, ending):
    before = state_of_machine()
    with Cluster("--nodes", "4", "--slow", "osd1=20") as cluster:
        assert len(set(Folder(cluster, "/srv/scratch").run("srun -N4 hostname; sleep 100 &").out.split())) == 4
        assert state_of_machine()["programs"] > before["programs"]
        (os.killpg if ending == signal.SIGINT else os.kill)(cluster.process.pid, ending)
        deadline = time.monotonic() + 60
        while state_of_machine() != before and time.monotonic() < deadline:
            time.sleep(0.1)
        assert state_of_machine() == before
        assert cluster.process.wait() != 0


@pytest.mark.parametrize("words", [[], ["--nodes", "5", "true"], ["--slow", "node3", "true"], ["--slow"]])
def test_wrong_usage_starts_nothing(words):
    done = subprocess.run([SCRIPT, *words], capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and done.stderr.startswith("local-cluster: ")
