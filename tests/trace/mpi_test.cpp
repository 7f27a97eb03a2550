#include <filesystem>

#include "base/child_process.h"
#include "base/input_file.h"
#include "trace/tracing.h"

namespace iosage::testing::mpi_test {
namespace {

using enum Operation;
using Words = std::vector<std::string>;

struct Mpi {
    /// As Debian names its programs: mpicc.mpich.
    std::string termination;
    std::string vendor;
    std::string library;
    /// The name by which mpi4py's wheels know the library.
    std::string usual_library;
};

void PrintTo(const Mpi& mpi, std::ostream* out) {
    *out << mpi.vendor;
}

class EachMpi : public Tracing, public ::testing::WithParamInterface<Mpi> {
protected:
    void SetUp() override {
        if (compile("mpicc", "mpi_writer.c", {}).empty()) {
            GTEST_SKIP() << GetParam().vendor << " is not installed";
        }
    }

    /// Empty if it fails.
    std::string compile(const std::string& compiler, const std::string& source, const Words& flags) {
        const std::string path = compiler + '.' + GetParam().termination;
        const std::string output = tools / ("program" + std::to_string(++programs_));
        const Words command{path, source_path("tests/trace/programs/" + source), "-o", output};
        return !find_program(path).empty() && run_command(command + flags, {"", {}, tools.path()}).status == 0 ? output
                                                                                                               : "";
    }

    /// Returns what the two ranks have printed.
    std::string expect_exact(const Words& command, const Words& environment = {}) {
        const Outcome outcome = trace(Words{"mpiexec." + GetParam().termination, "-n", "2"} + command, {}, environment);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(read_file(work / "mpi.dat").size(), 8800U);
        // Open MPI has files of its own whose names start the same.
        std::erase_if(calls, [](const SeenCall& call) { return call.file != "mpi.dat"; });
        EXPECT_EQ(sum("mpi.dat", open, EventLayer::mpiio).first, 2);
        EXPECT_EQ(sum("mpi.dat", close, EventLayer::mpiio).first, 2);
        EXPECT_EQ(sum("mpi.dat", write, EventLayer::mpiio), Sum(202, 8800));
        EXPECT_EQ(sum("mpi.dat", read, EventLayer::mpiio), Sum(2, 80));
        EXPECT_EQ(sum("mpi.dat", write).second, 8800);
        for (const SeenCall& call : calls) {
            if (call.call.layer == EventLayer::mpiio && call.call.operation == write) {
                EXPECT_EQ(call.call.is_collective, call.event.offset >= 8000);
                EXPECT_EQ(call.process.rank,
                          call.call.is_collective ? (call.event.offset - 8000) / 400 : call.event.offset / 4000);
            }
        }
        std::filesystem::remove(work / "mpi.dat");
        return outcome.out;
    }

private:
    int programs_ = 0;
};

INSTANTIATE_TEST_SUITE_P(Libraries, EachMpi,
                         ::testing::Values(Mpi{"mpich", "MPICH", "libmpich.so.12", "libmpi.so.12"},
                                           Mpi{"openmpi", "Open MPI", "libmpi.so.40", "libmpi.so.40"}),
                         [](const auto& mpi) { return mpi.param.termination; });

TEST_P(EachMpi, FromCHoweverItIsBound) {
    for (const Words& flags : {Words{}, Words{"-Wl,-z,now", "-fno-plt"}, Words{"-fno-pie", "-no-pie"}}) {
        expect_exact({compile("mpicc", "mpi_writer.c", flags)});
    }
}

TEST_P(EachMpi, FromAPlugInOfAProgramWithoutMpi) {
    expect_exact({build("mpi_writer.c", {"-DLOADER", "-rdynamic", "-ldl"}),
                  compile("mpicc", "mpi_writer.c", {"-DPLUG_IN", "-shared", "-fPIC"})});
}

TEST_P(EachMpi, FromEachOfFortransInterfaces) {
    for (const std::string interface : {"-DUSE_HEADER", "-DUSE_MPI", "-DUSE_F08"}) {
        SCOPED_TRACE(interface);
        expect_exact({compile("mpif90", "mpi_writer.F90", {interface})});
    }
}

TEST_P(EachMpi, FromMpi4py) {
    const std::string python = source_path("build/venv/bin/python");
    if (!std::filesystem::exists(python) || run_command({python, "-c", "import mpi4py"}).status != 0) {
        GTEST_SKIP() << "build/venv lacks mpi4py";
    }
    const std::string found = run_command({"cc", "-print-file-name=" + GetParam().library}).out;
    std::filesystem::create_symlink(trim(found), tools / GetParam().usual_library);
    EXPECT_EQ(expect_exact({python, source_path("tests/trace/programs/mpi_writer.py")},
                           {"MPI4PY_LIBMPI=" + GetParam().usual_library, "LD_LIBRARY_PATH=" + tools.path()}),
              GetParam().vendor + '\n');
}

TEST_P(EachMpi, OnlyItsOwnFunctionsAreFoundAndOnlyWhileItIsLoaded) {
    const Words command{build("probe.c", {"-ldl"}), GetParam().library,    "MPI_File_open",
                        "PMPI_File_write_at",       "MPI_File_write_at_c", "PMPI_File_iread_all_c"};
    const std::string untraced = run_plain(command).out;
    ASSERT_THAT(untraced, AllOf(HasSubstr("MPI_File_open 0100"), HasSubstr("MPI_File_open 0101"),
                                HasSubstr("MPI_File_open 1011")));
    EXPECT_EQ(trace(command).out, untraced);
}

} // namespace
} // namespace iosage::testing::mpi_test
