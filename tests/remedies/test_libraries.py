"""HDF5, PnetCDF, openPMD and ADIOS2."""

import pytest
from harness import JOBS, KiB, MiB, compiled

pytestmark = pytest.mark.slow


@pytest.fixture
def job(job):
    job.load("simulation")
    return job


def assert_same_hdf5(job, before, after, name, data):
    assert "DATASPACE" in job.shell(f"h5dump -H -d {data} {name}", after)
    assert job.shell(f"h5diff {before.folder / name} {name} {data}", after) == ""


@pytest.mark.remedy("hdf5-no-sync")
def test_hdf5_no_sync(job):
    job.copy("snapshots.py")
    job.script("export HDF5_DO_MPI_FILE_SYNC=TRUE\nmpiexec -n 2 python snapshots.py")
    before, after = job.before_and_after(allow="C,hazard")
    assert_same_hdf5(job, before, after, "field.h5", "/field")
    assert before.count("MPIIO_SYNCS", "field.h5") >= 40 and after.count("MPIIO_SYNCS", "field.h5") <= 2


@pytest.mark.remedy("pnetcdf-node-aggregation")
@pytest.mark.parametrize("hints", ["", "export PNETCDF_HINTS=nc_var_align_size=4096\n"])
def test_pnetcdf_node_aggregation(job, hints):
    job.copy("records.c")
    job.shell("mpicc -o records records.c -lpnetcdf")
    job.script(hints + "mpiexec -n 2 ./records")
    before = job.run()
    # Darshan has a module for PnetCDF, which the tracer lacks.
    _, _, record, _, _, *file = next(one for one in before.records if one[5].endswith("/records.nc"))
    before.records.append(["PNETCDF_FILE", "-1", record, "PNETCDF_FILE_CREATES", "2", *file])
    job.patch(before, waive=["processes >= 64"])
    after = job.run()
    assert after.contents("records.nc") == before.contents("records.nc")
    assert (before.output, after.output) == ("aggregators: 0\n", "aggregators: 4\n")

    # Four aggregators need more ranks than a test has, so one stands for them.
    job.shell("sed -i s/per_node=4/per_node=1/ job.sh")
    joined = job.run()
    assert joined.contents("records.nc") == before.contents("records.nc")
    assert {rank for rank, _ in joined.values("MPIIO_BYTES_WRITTEN", "records.nc")} == {0}


@pytest.fixture(scope="module")
def mesh(tmp_path_factory):
    return compiled(JOBS / "mesh.cc", tmp_path_factory.mktemp("built") / "openpmd_mesh", "-lopenPMD", "-lmpi")


@pytest.mark.remedy("openpmd-collective")
def test_openpmd_collective(job, mesh):
    job.script(f"mpiexec -n 2 {mesh}")
    before, after = job.before_and_after(allow="hazard")
    for axis in "xy":
        assert_same_hdf5(job, before, after, "fields.h5", f"/data/0/meshes/E/{axis}")
    assert after.count("MPIIO_COLL_WRITES", "fields.h5") >= before.count("MPIIO_COLL_WRITES", "fields.h5") + 4
    assert after.count("MPIIO_INDEP_WRITES", "fields.h5") <= before.count("MPIIO_INDEP_WRITES", "fields.h5") - 4


@pytest.mark.remedy("openpmd-alignment")
def test_openpmd_alignment(job, mesh):
    def offset(run):
        return int(job.shell("h5dump -H -p -d /data/0/meshes/E/y fields.h5 | sed -n 's/^ *OFFSET //p'", run))

    job.script(f"mpiexec -n 2 {mesh} rows")
    before, after = job.before_and_after()
    for axis in "xy":
        assert_same_hdf5(job, before, after, "fields.h5", f"/data/0/meshes/E/{axis}")
    assert offset(before) % MiB != 0 and offset(after) % MiB == 0


def configure_adios(job, syntax, engine, **parameters):
    if syntax == "xml":
        lines = "".join(f'      <parameter key="{key}" value="{value}"/>\n' for key, value in parameters.items())
        text = f'<adios-config>\n  <io name="Output">\n    <engine type="{engine}">\n{lines}    </engine>\n  </io>\n'
        text = f'<?xml version="1.0"?>\n{text}</adios-config>\n'
    else:
        lines = "".join(f"    {key}: {value}\n" for key, value in parameters.items())
        text = f'---\n- IO: "Output"\n  Engine:\n    Type: {engine}\n{lines}'
    job.write(f"adios2.{syntax}", text)
    job.copy("heat.py")
    job.script(f'mpiexec -n "${{1:-2}}" python heat.py adios2.{syntax}')


def assert_same_bp(job, before, after):
    temperatures = [job.shell("bpls --dump --noindex --format %.3f heat.bp T", run) for run in (before, after)]
    assert len(temperatures[0]) > 512 * KiB and temperatures[0] == temperatures[1]


@pytest.mark.remedy("adios2-more-aggregators")
@pytest.mark.parametrize(
    ("syntax", "engine", "parameters"),
    [
        ("xml", "BP5", {"NumAggregators": 1}),
        ("xml", "BP5", {}),
        ("yaml", "BP5", {"NumAggregators": 1}),
        ("xml", "BP4", {"SubStreams": 1}),
    ],
    ids=str,
)
def test_adios2_more_aggregators(job, syntax, engine, parameters):
    configure_adios(job, syntax, engine, **parameters)
    before, after = job.before_and_after(waive=["processes > writers"])
    assert_same_bp(job, before, after)
    assert len(before.names("heat.bp/data.*")) == 1 and len(after.names("heat.bp/data.*")) == 2


@pytest.mark.remedy("adios2-fewer-subfiles")
@pytest.mark.parametrize("syntax", ["xml", "yaml"])
def test_adios2_fewer_subfiles(job, syntax):
    configure_adios(job, syntax, "BP5", NumAggregators=4)
    before = job.run("4")
    # A log of two ranks asks for two files, which is fewer than four ranks write.
    job.patch(job.run("2"), waive=["busy_ranks > writers"])
    after = job.run("4")
    assert_same_bp(job, before, after)
    assert len(before.names("heat.bp/data.*")) == 4 and len(after.names("heat.bp/data.*")) == 2
