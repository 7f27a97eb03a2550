// Every profile here is constructed.
#include <set>

#include "advise/candidate.h"
#include "advise/remedy_file.h"
#include "advise/sampled_jobs.h"
#include "advise/slow_jobs.h"
#include "train/scenario.h"

namespace iosage::testing::remedies_test {
namespace {

using namespace advise;
using namespace slow_jobs;

struct Case {
    std::string remedy;
    JobBuilder job;
    Files files;
    /// What the edited files, or else the loose settings, must hold.
    std::string expected;
};

std::vector<Case> application_cases() {
    const Files namelist{{"namelist.input", "&time_control\n frames_per_outfile = 1, 1,\n debug_level = 100\n/\n"}};
    const std::string lammps = "units lj\npair_style lj/cut 2.5\n";
    const Files mdp{{"md.mdp", "nstxout = 100\nnstenergy = 1 ; every step\n"}};
    const Files foam{
        {"system/controlDict", "FoamFile { class dictionary; }\nwriteFormat ascii;\nrunTimeModifiable true;\n"}};
    const Files amrex{{"inputs", "amr.n_cell = 64 64 64\n"}};
    const Files dlio{{"w.yaml", "dataset:\n  num_files_train: 9\ncheckpoint:\n  fsync: True\n"}};
    return {
        {"wrf-parallel-output", one_writer("wrf.exe", "/scratch/3981085427"), namelist, "io_form_history = 11"},
        {"wrf-debug-level", small("wrf.exe", "/scratch/run/rsl.out.{}"), namelist, "debug_level = 0"},
        {"wrf-frames-per-file", many("wrf.exe", "/scratch/run/wrfout_d01_{n}_{}"), namelist,
         "frames_per_outfile = 24, 24,"},
        {"lammps-split-output",
         one_writer("lmp", "/scratch/run/a.rst"),
         {{"in.x", lammps + "restart 100 a.rst b.rst\n"}},
         "restart 100 a.%.rst b.%.rst nfile 4"},
        {"lammps-group-output",
         many("lmp", "/scratch/run/d.{n}.{}"),
         {{"in.x", lammps + "dump 1 all atom 10 d.*.%\n"}},
         "d.*.%\ndump_modify 1 nfile 4\n"},
        {"lammps-dump-buffer",
         small("lmp", "/scratch/run/d.{}"),
         {{"in.x", lammps + "dump 1 all atom 10 d.%\ndump_modify 1 buffer no\n"}},
         "buffer yes"},
        {"lammps-dump-flush",
         std::move(
             job("lmp").on_each_rank({.file = "/scratch/run/d.{}", .size = 512, .count = 50'000, .api = Api::stdio})),
         {{"in.x", lammps + "dump 1 all atom 10 d.%\n"}},
         "dump_modify 1 flush no"},
        {"gromacs-log-buffer", small("gmx mdrun", "/scratch/run/md{}.log"),
         script("export GMX_LOG_BUFFER=0\nsrun gmx mdrun"), "-N 2\nsrun gmx"},
        {"gromacs-compressed-trajectory", one_writer("gmx mdrun", "/scratch/run/md.trr"), mdp, "nstxout = 0"},
        {"gromacs-log-interval", small("gmx mdrun", "/scratch/run/md{}.edr"), mdp, "nstenergy = 1000 ; every step"},
        {"openfoam-writer-per-node", one_writer("icoFoam", "/scratch/run/processors64/1/U"),
         script("srun icoFoam -parallel -fileHandler collated"), "-fileHandler hostCollated"},
        {"openfoam-binary", one_writer("icoFoam", "/scratch/run/0.5/U"), foam, "writeFormat binary;"},
        {"openfoam-no-rereading",
         std::move(job("icoFoam").shared({.file = "/scratch/run/system/fvSchemes",
                                          .size = 100,
                                          .count = 1,
                                          .reads = true,
                                          .stats = 50'000,
                                          .seconds = 0,
                                          .metadata_seconds = 20})),
         foam, "runTimeModifiable false;"},
        {"amrex-plot-files", many("a.ex", "/scratch/plt{n}/Level_0/Cell_D_{}"),
         script("srun ./a.ex inputs amr.plot_nfiles=512", amrex), "inputs amr.plot_nfiles=8"},
        {"amrex-checkpoint-files", many("a.ex", "/scratch/chk{n}/Level_0/SD_0_New_MF_D_{}"), amrex,
         "amr.checkpoint_nfiles = 4"},
        {"amrex-particle-files", many("a.ex", "/scratch/plt{n}/Level_0/DATA_{}"), amrex,
         "particles.particles_nfiles = 4"},
        {"amrex-single-write", small("a.ex", "/scratch/plt0/Level_0/Cell_D_{}"), amrex, "vismf.usesinglewrite = 1"},
        {"nek5000-more-files", one_writer("nek5000", "/scratch/run/pipe0.f00001"),
         script("srun ./nek5000", {{"pipe.par", "[GENERAL]\ndt = 1\n"}}), "writeNFiles = 2"},
        {"tfdata-cache", reread("python", "/scratch/d/t{}.tfrecord"), {}, ".cache()"},
        {"dlio-checkpoint-sync", synced("dlio_benchmark"), dlio, "fsync: False"},
        {"dlio-read-threads", many("dlio_benchmark", "/scratch/d/{n}_{}.png", true),
         script("srun dlio_benchmark ++workload.reader.read_threads=0", dlio), "read_threads=4"},
        {"openpmd-alignment",
         std::move(job("warpx").shared({.file = "/scratch/run/d.h5",
                                        .size = MiB,
                                        .count = 400,
                                        .api = Api::independent,
                                        .order = Order::random,
                                        .seconds = 60})),
         script("srun warpx"), "export OPENPMD_HDF5_ALIGNMENT=1048576\nexport OPENPMD_HDF5_THRESHOLD=65536\n"},
    };
}

std::vector<Case> benchmark_cases() {
    const auto fio = [](const std::string& lines) {
        return Files{{"a.fio", "[global]\nioengine=psync\nsize=1g\n[job]\n" + lines}};
    };
    return {
        {"ior-transfer-size", small("ior -t 512 -b 32m", "/scratch/f.{}"), script("T=512\nsrun ior -t $T -b 32m"),
         "T=1m\n"},
        {"ior-block-size", small("ior -t512 -b512 -s 51200", "/scratch/f.{}"), script("srun ior -t512 -b512 -s 51200"),
         "ior -t1m -b1m -s 25"},
        {"ior-transfer-size", small("ior -t 512 -b 32m", "/scratch/f.{}"),
         script("T=512\necho $((T*2))\nsrun ior -t $T -b 32m"), "T=512\necho $((T*2))\nsrun ior -t 1m"},
        {"ior-block-size", small("ior -t 512 -b 512", "/scratch/f.{}"), script(R"(srun ior "${args[@]}")"),
         "-t 1m-b 1m-s 25"},
        {"ior-sync-once", synced("ior -FwY"), script("srun ior -FwY"), "srun ior -Fw -e"},
        {"ior-sequential", shuffled("ior -z", true), script("srun ior -z -r"), "srun ior -r"},
        {"ior-collective", small_shared("ior -a POSIX", "/scratch/f", 64 * KiB), script("srun -c 2 ior -a POSIX"),
         "srun -c 2 ior -a MPIIO -c"},
        {"ior-shared-file", many("ior -F", "/scratch/f{n}.{}"), script("srun ior -F -w"), "srun ior -w"},
        {"mdtest-own-directories", many("mdtest", "/scratch/f{n}.{}"), script("srun mdtest -n 300"), "-n 300 -u"},
        {"fio-block-size", small("fio --bs=512", "/scratch/f.{}"), script("fio --bs=512 --size=1g --name x"),
         "--bs=1m"},
        {"fio-block-size", small("fio", "/scratch/f.{}"), fio("blocksize=512\n"), "[job]\nblocksize=1m\n"},
        {"fio-sequential-read", shuffled("fio", true), fio("rw=randread\n"), "rw=read\n"},
        {"fio-sequential-write", shuffled("fio", false), fio("rw=randwrite\n"), "rw=write\n"},
        {"fio-sync-once", synced("fio"), fio("rw=write\nfsync=1\n"), "fsync=0\nend_fsync=1\n"},
        {"h5bench-collective",
         small_shared("h5bench_write", "/scratch/f.h5"),
         {{"b.json", R"({"benchmarks": [{"configuration": {"COLLECTIVE_DATA": "NO"}}]})"}},
         R"("COLLECTIVE_DATA": "YES")"},
    };
}

std::vector<Case> library_cases() {
    JobBuilder filled = job("./app");
    filled.on_each_rank({.file = "/scratch/run/f.nc", .count = 16})
        .on_rank(0, {.file = "/scratch/run/f.nc", .count = 1024, .seconds = 40});
    JobBuilder striped = many("./app", "/scratch/run/f{n}.{}");
    striped.stripe("/scratch/run/f0.0", {1, 2, 3, 4})
        .on_rank(0, {.file = "/scratch/run/f0.0", .count = 1, .seconds = 0});
    return {
        {"adios2-fewer-subfiles",
         many("./app", "/scratch/o{n}.bp/data.{}"),
         {{"adios2.yaml", "- IO: out\n  Engine:\n    Type: BP5\n"}},
         "    NumSubFiles: 4"},
        {"hdf5-collective", small_shared("./app", "/scratch/f.h5"), {}, "H5Pset_dxpl_mpio"},
        {"hdf5-no-fill", with_module(filled, Module::h5f, "/scratch/run/f.nc"), {}, "NC_NOFILL"},
        {"hdf5-chunk-cache", reread("./app", "/scratch/f{}.h5"), {}, "H5Pset_chunk_cache"},
        {"pnetcdf-collective",
         with_module(small_shared("./app", "/scratch/f.nc"), Module::pnetcdf_file, "/scratch/f.nc"),
         {},
         "_all"},
        {"pnetcdf-node-aggregation", with_module(unbuffered(false), Module::pnetcdf_file, "/scratch/run/f.nc"),
         script("export PNETCDF_HINTS=a=1\nsrun ./app"), R"(PNETCDF_HINTS="a=1;nc_num_aggrs_per_node=4")"},
        {"mpiio-collective-buffering-read", unbuffered(true), script("module load mpich\nsrun ./app"),
         "'romio_cb_read enable' \"$other_hints\" > \"$ROMIO_HINTS\"\nsrun"},
        {"mpiio-collective-buffering-write", unbuffered(false),
         script("export MPICH_MPIIO_HINTS='*.h5:a=1'\nsrun ./app"), "'*.h5:a=1,*:romio_cb_write=enable'"},
        {"mpiio-collective-buffering-write", unbuffered(false),
         script("export ROMIO_HINTS=hints\nsrun ./app", {{"hints", "cb_nodes 8\n"}}),
         "cb_nodes 8\nromio_cb_write enable\n"},
        {"mpiio-collective-component", unbuffered(false), script("module load openmpi\nsrun ./app"),
         "export OMPI_MCA_fcoll=vulcan"},
        {"lustre-stripe-narrow", striped, script("lfs setstripe -c 16 /scratch/run\nsrun ./app"),
         "lfs setstripe -c 1 /scratch/run"},
        {"gfortran-keep-buffers", small("./app", "/scratch/fort.{}"), script("export GFORTRAN_UNBUFFERED_ALL=y\n./app"),
         "-N 2\nexport GFORTRAN_UNBUFFERED_PRECONNECTED=y\n./app"},
        {"gfortran-unformatted-buffer", small("./app", "/scratch/fort.{}", 64 * KiB), script("./app"),
         "GFORTRAN_UNFORMATTED_BUFFER_SIZE=4194304"},
        {"intel-fortran-buffer", small("./app", "/scratch/f{}"), script("./app", {{"Makefile", "FC = ifort\n"}}),
         "export FORT_BUFFERED=TRUE"},
        {"code-collective", small_shared("./app", "/scratch/f"), {}, "MPI_File_write_all"},
        {"code-sync-less", synced("./app"), {}, "Sync once"},
        {"code-read-once", reread("./app", "/scratch/f{}"), {}, "read 10 times"},
    };
}

std::vector<Case> measured_cases() {
    const auto writes = [](const std::string& file, Api api) {
        return Access{.file = file, .size = MiB, .count = 40, .api = api, .seconds = 2};
    };
    const JobBuilder holes = reading_first(job("./app").shared(writes("/scratch/f", Api::collective)), 2560, 2);
    JobBuilder opening = job("./app");
    for (int number = 0; number < 300; ++number) {
        opening.shared(
            {.file = "/scratch/in" + std::to_string(number), .count = 0, .seconds = 0, .metadata_seconds = 0.1});
    }
    return {
        {"avoid-slow-nodes",
         job("./app")
             .on_each_rank({.file = "/scratch/f{}", .seconds = 2})
             .on_rank(5, {.file = "/scratch/f5", .count = 1, .seconds = 40}),
         {},
         "sbatch --exclude"},
        {"code-write-once", job("./app").on_each_rank({.file = "/scratch/f{}", .passes = 10}), {}, "moved 10 times"},
        {"code-open-once", opening, {}, "broadcast"},
        {"code-fill-holes", holes, script("module load openmpi\nsrun ./app"), "leaves holes"},
        {"mpiio-no-write-sieving", holes, script("module load mpich\nsrun ./app"), "romio_ds_write disable"},
        {"code-whole-ranges",
         reading_first(JobBuilder(1).shared(writes("/scratch/f", Api::independent)), 40, 1),
         {},
         "whole ranges"},
        {"code-whole-records",
         reading_first(JobBuilder(1).on_rank(0, {.file = "/scratch/f.h5", .size = MiB, .count = 4000, .seconds = 2}),
                       4000, 1),
         {},
         "compound type"},
        {"code-larger-collectives", slow_collectives("./app", 4096), {}, "fewer collective calls"},
        {"code-independent", slow_collectives("./app", MiB), {}, "MPI_File_write_at"},
        {"ior-independent", slow_collectives("ior -a MPIIO -c", MiB), script("srun ior -a MPIIO -c -w"),
         "ior -a MPIIO -w"},
        {"code-file-per-node", contended("./app", "/scratch/f", 16 * MiB), {}, "a file of its own"},
        {"code-align", contended("./app", "/scratch/f", MiB), {}, "multiple of 1048576 bytes"},
        {"hdf5-alignment", contended("./app", "/scratch/f.h5", MiB), {}, "H5Pset_alignment(fapl, 1048576, 1048576)"},
        {"hdf5-no-conversion", refused_data_set(0), {}, "H5Pget_mpio_no_collective_cause"},
        {"hdf5-larger-chunks", refused_data_set(4), {}, "chunks hold 32 bytes"},
        {"hdf5-subfiling",
         contended("./app", "/scratch/f.h5", 16 * MiB, Api::independent),
         {},
         "H5Pset_fapl_subfiling"},
    };
}

std::vector<Case> sampled_cases() {
    const Access written{.file = "/scratch/f"};
    const Access read{.file = "/scratch/f", .reads = true};
    const Access read_often{.file = "/scratch/f", .reads = true, .passes = 9};
    const Access written_often{.file = "/scratch/f", .passes = 9};
    const Access tiny{.file = "/scratch/f", .size = 80, .count = 500'000};
    const Access files{.file = "/scratch/f{n}", .size = 4 * KiB, .count = 1};
    const SampledJob::Steps inflating{{"/lib/libhdf5.so", "H5Dread"}, {"/lib/libz.so.1", "inflate"}};
    const SampledJob::Steps deflating{{"/lib/libz.so.1", "deflate"}};
    const SampledJob::Steps sqlite{{"/lib/libsqlite3.so.0", "sqlite3_step"}};
    const auto in_rows = [&](const std::string& file) {
        return SampledJob(read_often).in_python(file).with_set({100, 1024}, 4096).job();
    };
    const auto in_crumbs = [&](const std::string& file) {
        return SampledJob(tiny).in_python(file).with_set({1, 10}, 4096).job();
    };
    const auto python = [](const Access& access, const std::string& file, const std::string& function = "f") {
        return SampledJob(access).in_python(file, function).job();
    };
    const auto compiled = [](const Access& access, const SampledJob::Steps& steps) {
        return SampledJob(access).in(steps).job();
    };
    return {
        {"h5py-chunk-cache", in_rows("h5py/a.py"), {}, "rdcc_nbytes=7 * 2**20"},
        {"netcdf4-chunk-cache", in_rows("netCDF4/a.py"), {}, "set_chunk_cache(7 * 2**20)"},
        {"netcdf-chunk-cache",
         SampledJob(read_often).in({{"/lib/libnetcdf.so", "nc_get_vara"}}).with_set({100, 1024}, 4096).job(),
         {},
         "nc_set_var_chunk_cache with 7 MiB"},
        {"hdf5-set-chunk-cache",
         SampledJob(read_often).in(inflating).with_set({100, 1024}, 4096).job(),
         {},
         "10007, 7 << 20"},
        {"library-follow-layout",
         SampledJob(read_often).in(inflating).with_set({1000, 1024}, 1 << 20).job(),
         {},
         "in the order in which it is stored"},
        {"zarr-fit-chunks", python(written_often, "zarr/a.py"), {}, "shaped like the calls"},
        {"netcdf4-chunksizes", in_crumbs("netCDF4/a.py"), {}, "hold 80 bytes"},
        {"xarray-chunksizes", in_crumbs("xarray/backends/api.py"), {}, "encoding"},
        {"h5py-chunks", in_crumbs("h5py/a.py"), {}, "create_dataset"},
        {"library-larger-chunks", SampledJob(tiny).in(inflating).with_set({1, 10}, 4096).job(), {}, "H5Pset_chunk"},
        {"zarr-chunks", python(files, "zarr/a.py"), {}, "a file of 4096 bytes"},
        {"xarray-open-mfdataset", python(files, "xarray/structure/combine.py"), {}, "nested"},
        {"numpy-one-array", python(files, "numpy/lib/_npyio_impl.py", "save"), {}, "100 arrays"},
        {"library-one-file", python(files, "h5py/a.py"), {}, "100 files"},
        {"numpy-save", python(written, "numpy/lib/npyio.py", "savetxt"), {}, "np.save"},
        {"numpy-load", python(read, "numpy/lib/npyio.py", "genfromtxt"), {}, "np.load"},
        {"pandas-to-parquet", python(written, "pandas/io/formats/csvs.py"), {}, "to_parquet"},
        {"pandas-read-parquet", python(read, "pandas/io/parsers/readers.py"), {}, "read_csv"},
        {"fortran-unformatted",
         compiled(written, {{"/lib/libgfortran.so.5", "_gfortran_st_write"}}),
         {},
         "unformatted"},
        {"cpp-binary", compiled(read, {{"/lib/libstdc++.so.6", "std::istream::operator>>"}}), {}, "from_chars"},
        {"cpp-no-endl", compiled(tiny, {{"/lib/libstdc++.so.6", "std::ostream::flush"}}), {}, "std::endl"},
        {"stdio-binary", compiled(written, {{"/lib/libc.so.6", "snprintf"}}), {}, "fwrite"},
        {"r-binary", compiled(written, {{"/lib/R/utils.so", ""}}), {}, "saveRDS"},
        {"library-binary", python(written, "yaml/a.py"), {}, "binary file"},
        {"library-arrays", python(written, "joblib/numpy_pickle.py"), {}, "a few arrays"},
        {"library-write-blocks", python(written, "h5py/a.py"), {}, "write it with one call"},
        {"library-read-blocks", python(read, "h5py/a.py"), {}, "index it in memory"},
        {"library-keep-open", python({.file = "/scratch/f", .opens = 500}, "h5py/a.py"), {}, "keep it open"},
        {"sqlite-index", compiled(read_often, sqlite), {}, "pages 9 times"},
        {"sqlite-transaction",
         compiled({.file = "/scratch/f", .size = 4 * KiB, .count = 9000, .passes = 9, .syncs = 9000}, sqlite),
         {},
         "one transaction"},
        {"pandas-read-in-chunks", python(read_often, "pandas/io/parsers/readers.py"), {}, "chunksize"},
        {"library-read-once", python(read_often, "yaml/a.py"), {}, "Load the file once"},
        {"netcdf-move-blocks",
         SampledJob(written).in({{"/lib/libnetcdf.so.19", "nc_put_var1"}}).job(),
         {},
         "nc_put_vara"},
        {"hdf5-move-blocks",
         SampledJob(written).in({{"/lib/libhdf5.so.103", "H5Dwrite"}}).job(),
         {},
         "Select 100 rows"},
        {"library-write-once", python(written_often, "yaml/a.py"), {}, "only what is new"},
        {"gzip-lower-level",
         SampledJob(written).in(deflating).as_gzip({.has_slowest_level = true}).job(),
         {},
         "compresslevel=4"},
        {"no-compression",
         SampledJob(written).in(deflating).as_gzip({.hardly_shrinks = true}).job(),
         {},
         "without compression"},
        {"faster-compressor", compiled(written, {{"/lib/liblzma.so.5", "lzma_code"}}), {}, "zstd"},
        {"script-one-command", SampledJob({.file = "/bin/a.so", .reads = true}).starting(30'000).job(), {}, "one awk"},
        {"python-one-process",
         SampledJob({.file = "/env/a.pyc", .reads = true}).importing().in_commands(4).job(),
         {},
         "one Python process"},
        {"mapped-in-order", SampledJob({.file = "/scratch/f", .count = 0}).mapped().job(), {}, "map it only once"},
        {"mapped-sync-once",
         SampledJob({.file = "/scratch/f", .count = 0})
             .also({.file = "/scratch/f", .size = 1, .count = 1, .syncs = 90, .seconds = 30})
             .mapped()
             .job(),
         {},
         "out of the loop"},
        {"script-pipes", SampledJob(written).also(read).in(deflating).in_commands(2).job(), {}, "pipes"},
    };
}

TEST(Remedies, OnePassOfCompressionAndOneRoundOfImportsNeedNone) {
    for (JobBuilder job : {SampledJob({.file = "/scratch/f", .count = 200}).in({{"/lib/libz.so.1", "deflate"}}).job(),
                           SampledJob({.file = "/env/a.pyc", .reads = true}).importing().job()}) {
        const detect::Diagnosis diagnosis = advise(job.profile()).diagnosis;
        EXPECT_EQ(diagnosis.verdict, detect::Verdict::healthy);
        EXPECT_EQ(diagnosis.job.io_seconds, 81);
    }
}

std::vector<Case> all_cases() {
    std::vector<Case> cases = application_cases();
    for (const std::vector<Case>& more : {benchmark_cases(), library_cases(), measured_cases(), sampled_cases()}) {
        cases.insert(cases.end(), more.begin(), more.end());
    }
    return cases;
}

TEST(Remedies, EachMakesItsChangeAndIsThenNotRecommendedAgain) {
    for (Case& one : all_cases()) {
        SCOPED_TRACE(one.remedy);
        const Recommendation change = remedy_in(advise(one.job.profile(), one.files), one.remedy);
        const Files after = applied(one.files, change);
        std::string result = change.edits.empty() ? change.summary : "";
        for (const LooseSetting& setting : change.settings) {
            result += setting.text;
        }
        for (const auto& [path, text] : change.edits.empty() ? Files() : after) {
            result += text;
        }
        EXPECT_THAT(result, HasSubstr(one.expected));
        if (!change.edits.empty()) {
            EXPECT_THAT(remedy_ids(advise(one.job.profile(), after)), Not(Contains(one.remedy)));
        }
    }
}

TEST(Remedies, NoneIsUntestedOrLacksAWayToConfirmIt) {
    // These have tests of their own, with a site file, layouts or a mount table.
    std::set<std::string> tested{"lustre-stripe-default", "report-slow-target",     "beegfs-stripe-wide",
                                 "cephfs-file-per-node",  "daos-mpiio-driver",      "daos-intercept",
                                 "gpfs-whole-blocks",     "gpfs-folder-per-node",   "nfs-no-shared-writes",
                                 "leave-home-folder",     "temporary-files-on-node"};
    for (const Case& one : all_cases()) {
        tested.insert(one.remedy);
    }
    for (const train::Scenario& scenario : train::load_scenarios(source_path("examples/scenarios"))) {
        for (const std::string& id : remedy_ids(shipped().diagnose(scenario.log, {.folder = &scenario.folder}))) {
            tested.insert(id);
        }
    }
    for (const Stack& stack : load_stacks({}, true)) {
        for (const Remedy& remedy : stack.remedies) {
            // Each rewrite has a file of cases, which source_edits_test.cpp insists on.
            EXPECT_TRUE(tested.contains(remedy.id) || is_rewrite(remedy)) << remedy.id;
            EXPECT_TRUE(!remedy.confirm.empty() || remedy.id == "report-slow-target") << remedy.id;
        }
    }
}

} // namespace
} // namespace iosage::testing::remedies_test
