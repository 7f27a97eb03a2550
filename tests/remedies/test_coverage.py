"""Every remedy that changes a job is tried on its real program, unless that program cannot be installed."""

import re
from fnmatch import fnmatch
from pathlib import Path

from harness import REMEDIES, ROOT

NOT_PACKAGED = "neither Debian, conda-forge nor PyPI has it"
UNTRIED = {
    "beegfs-*": "its client is a kernel module, which neither Debian nor conda-forge has",
    "daos-*": NOT_PACKAGED,
    "dlio-checkpoint-sync": "DLIO 2.0.0, the newest on PyPI, never syncs a checkpoint and lacks the key",
    "h5bench-*": NOT_PACKAGED,
    "intel-fortran-*": "only Intel's own channels have the compiler; PyPI has its runtime alone",
    "ior-*": NOT_PACKAGED,
    "lustre-*": f"{NOT_PACKAGED}, and lfs needs a mounted Lustre",
    "mdtest-*": f"it is part of IOR, and {NOT_PACKAGED}",
    "mpiio-no-write-sieving": "it is for ROMIO's Lustre driver, which needs a mounted Lustre",
    "nek5000-*": NOT_PACKAGED,
    "wrf-*": NOT_PACKAGED,
}


def test_each_remedy_has_either_a_test_or_a_reason():
    sources = "".join(file.read_text() for file in Path(__file__).parent.glob("test_*.py"))
    tried = set(re.findall(r'mark\.remedy\("(.+?)"\)', sources))
    excused = {name for name in REMEDIES if any(fnmatch(name, pattern) for pattern in UNTRIED)}
    # tests/libraries runs the programs of these.
    edits = {file.stem for file in (ROOT / "tests" / "advise" / "edits").glob("*.txt")}
    changes = {name for name, remedy in REMEDIES.items() if "change" in remedy or "edit" in remedy}
    assert tried | edits == changes - excused


def test_each_reason_concerns_a_remedy():
    assert [pattern for pattern in UNTRIED if not any(fnmatch(name, pattern) for name in REMEDIES)] == []
