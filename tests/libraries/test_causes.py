import re

import pytest

COUNTS = """
import h5py, numpy as np
with h5py.File("counts.h5", "w") as f:
    counts = np.random.default_rng(0).poisson(5, (64, 16384)).astype("f4")
    f.create_dataset("X", data=counts, chunks=(64, 1024), compression="gzip")
"""


def test_chunks_that_outgrow_the_cache_and_the_advice_followed_to_the_letter(job):
    job.execute("python3", "-c", COUNTS)
    script = """
        import h5py
        from pace import turns
        with h5py.File("counts.h5", rdcc_nbytes=1 * 2**20) as f:
            X = f["X"]
            for turn in turns():
                row = X[turn % 64]  # the line
    """
    report = job.python(script)
    assert job.assert_cause(report, "chunks_again")["data_set"] == {
        "name": "X",
        "shape": [64, 16384],
        "chunk": [64, 1024],
        "filters": ["gzip 4"],
        "cache_bytes": 2**20,
        "accessed": [1, 16384],
        "amplification": 64,
        "asks_for_collective": False,
    }
    [setting] = re.findall(r"rdcc_nbytes=\d+ \* 2\*\*20", report["recommendations"][0]["summary"])
    job.python(script.replace("rdcc_nbytes=1 * 2**20", setting).replace("turns()", "range(200)"))
    assert job.diagnosis()["verdict"] == "healthy", job.report()


def test_netcdf_s_own_copy_of_hdf5_beside_that_of_h5py(job):
    report = job.python("""
        import h5py, netCDF4, numpy as np
        from pace import turns
        h5py.File("other.h5", "w")["a"] = np.zeros(9)
        with netCDF4.Dataset("stations.nc", "w") as nc:
            nc.createDimension("time", None)
            nc.createDimension("station", 20)
            temp = nc.createVariable("temp", "f4", ("time", "station"), zlib=True)
            for turn in turns():
                temp[turn * 2000 : (turn + 1) * 2000] = np.ones((2000, 20))  # the line
    """)
    finding = job.assert_cause(report, "small_chunks")
    assert (finding["library"], finding["data_set"]["name"], finding["data_set"]["chunk"]) == (
        "netCDF4",
        "temp",
        [1, 20],
    )
    assert [site["line"] for site in finding["call_sites"] if site["sets_layout"]] == [7]


def test_hdf5_shows_the_program_nothing_of_the_questions(job):
    job.write(
        "job.py",
        """
        import h5py, numpy as np
        with h5py.File("odd.h5", "w") as f:
            sets = [f.create_dataset(None, data=np.ones(500000)), f.create_dataset("scalar", data=1.5)]
            sets.append(f.create_dataset("text", data=["a"] * 50000, chunks=True))
            layout = h5py.VirtualLayout((500000,), "f8")
            layout[:] = h5py.VirtualSource(f.create_dataset("real", data=np.ones(500000)))
            sets.append(f.create_virtual_dataset("virtual", layout))
            for _ in range(20):
                print([np.size(one[()]) for one in sets], sets[0][5:5], h5py.h5f.get_obj_count())
        """,
    )
    plain = job.execute("python3", "job.py")
    job.run("python3", "job.py")
    assert job.output == plain


def test_a_flush_comes_before_the_lines_that_it_slows(job):
    report = job.python("""
        import h5py, numpy as np
        from pace import turns
        with h5py.File("traj.h5", "w") as f:
            state = f.create_dataset("state", (0, 64), maxshape=(None, 64), chunks=(64, 64))
            for turn in turns(2):
                state.resize(turn + 1, axis=0)
                state[turn] = 1
                for _ in range(4): f.flush()  # the line
    """)
    job.assert_cause(report, "flushes")


def test_a_file_that_is_parsed_again_and_again(job):
    job.write("table.csv", "1.5,2.5,3.5\n" * 2000)
    report = job.python("""
        import numpy as np
        from pace import turns
        for turn in turns():
            table = np.genfromtxt("table.csv", delimiter=",")  # the line
    """)
    assert job.assert_cause(report, "rereading")["library"] == "numpy"


@pytest.mark.parametrize(
    ("opening", "data", "cause"),
    [
        ("gzip.open('out.gz', 'wb')", "bytes(random.choices(b'ACGT', k=1 << 17))", "gzip_level"),
        ("gzip.open('out.gz', 'wb', 6)", "random.randbytes(1 << 20)", "futile_compression"),
        ("lzma.open('out.xz', 'wb')", "random.randbytes(9 << 20)", "slow_compressor"),
        ("gzip.open('out.gz', 'wb', 6)", "bytes(random.choices(b'ACGT', k=1 << 17))", None),
    ],
)
def test_one_pass_of_compression_is_a_fault_only_if_it_gains_nothing(job, opening, data, cause):
    report = job.python(f"""
        import gzip, lzma, random
        from pace import turns
        data = {data}
        with {opening} as out:
            for turn in turns():
                out.write(data)  # the line
    """)
    if cause:
        job.assert_cause(report, cause)
    else:
        assert report["verdict"] == "healthy" and report["time_budget"][0]["cause"] == "conversion", job.report()


def test_page_faults_and_syncs_go_to_the_mapped_file(job):
    report = job.python("""
        import mmap
        from pace import turns
        with open("grid.dat", "w+b") as file:
            file.truncate(16 << 20)
            for turn in turns():
                with mmap.mmap(file.fileno(), 0) as grid:
                    grid[::4096] = bytes(4096)  # the line
            with mmap.mmap(file.fileno(), 0) as grid:
                grid.flush()
    """)
    finding = job.assert_cause(report, "faults")
    assert (finding["id"], finding["files"]) == ("mapped_file", [str(job.folder / "grid.dat")])
    assert any(evidence["text"].startswith("1 sync ") for evidence in finding["evidence"])


def test_an_interpreter_for_each_sample(job):
    job.write("stats.py", "import slow_module")
    job.execute("mkdir", "site-packages")
    job.write("site-packages/slow_module.py", "import time\nwhile time.process_time() < 0.4: pass")
    job.write(
        "job.sh", "export PYTHONPATH=site-packages\nfor i in 1 2 3 4 5; do\n  python3 stats.py $i  # the line\ndone"
    )
    report = job.run("sh", "job.sh")
    job.assert_cause(report, "startup", "job.sh")
    assert [(one["command"], one["line"], one["runs"]) for one in report["commands"]] == [("python3 stats.py *", 3, 5)]


def test_files_that_only_pass_from_one_command_to_the_next(job):
    job.write("make.py", "import random; open('reads', 'wb').write(bytes(random.choices(b'ACGT', k=1 << 20)) * 15)")
    job.execute("python3", "make.py")
    job.write("job.sh", "gzip -c reads > packed.gz  # the line\ngzip -dc packed.gz | wc -c\nrm packed.gz")
    report = job.run("sh", "job.sh")
    assert job.assert_cause(report, "intermediate_files", "job.sh")["files"] == [str(job.folder / "packed.gz")]
    assert report["job"]["program"] == "job.sh"


def test_a_program_for_each_line(job):
    job.write("job.sh", 'for i in $(seq 3000); do\n  first=$(echo "$i,b" | cut -d, -f1)  # the line\ndone')
    assert job.assert_cause(job.run("sh", "job.sh"), "startup", "job.sh")["library"] == "shell"
