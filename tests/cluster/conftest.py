import itertools

import pytest
from cluster import ROOT, Cluster, Folder

NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def two_nodes():
    with Cluster() as cluster:
        Folder(cluster, "/srv/bin").run(f"""
            mpicc.mpich -g -o pieces-mpich {ROOT}/tests/cluster/pieces.c
            mpicc.openmpi -g -o pieces-openmpi {ROOT}/tests/cluster/pieces.c
            sed 's/rows = 256, width = 1024/rows = 1024, width = 16/' {ROOT}/tests/remedies/jobs/columns.c > columns.c
            mpicc.mpich -o columns columns.c
        """)
        yield cluster


@pytest.fixture
def job(two_nodes):
    """A new folder on the shared file system, and a new home."""
    folder = Folder(two_nodes, f"/srv/scratch/job{next(NUMBERS)}")
    yield folder
    folder.run(f"scancel --user root; rm -rf {folder.path} ~/.cache")
