#include "base/child_process.h"
#include "base/input_file.h"
#include "trace/tracing.h"

namespace iosage::testing::applications_test {
namespace {

using Words = std::vector<std::string>;

/// Other people's programs do the same traced and untraced.
class Application : public Tracing {
protected:
    void give(const std::string& name, const std::string& content) {
        work.write(name, content);
        plain.write(name, content);
    }

    void expect_same(const Words& command, const Words& results, bool compares_output = true) {
        const Outcome traced = trace(command);
        const Outcome untraced = run_plain(command);
        ASSERT_EQ(traced.status, 0) << traced.err << traced.out;
        ASSERT_EQ(untraced.status, 0) << untraced.err;
        EXPECT_TRUE(!compares_output || traced.out == untraced.out);
        for (const std::string& result : results) {
            EXPECT_TRUE(read_file(work / result) == read_file(plain / result)) << result;
        }
    }
    [[nodiscard]] std::int64_t size_of(const std::string& name) const { return std::ssize(read_file(work / name)); }
};

TEST_F(Application, SqliteWithACommitPerRow) {
    std::string script = "create table t(a);\n";
    for (int row = 0; row < 300; ++row) {
        script += "insert into t values(" + std::to_string(row) + ");\n";
    }
    give("rows.sql", script + "select sum(a) from t;\n");
    expect_same({"sqlite3", "rows.db", ".read rows.sql"}, {"rows.db"});
    EXPECT_THAT(patterns(), Contains("throughput_utilization"));
}

TEST_F(Application, TarOfManySmallFiles) {
    for (int file = 0; file < 1500; ++file) {
        give("tree/file_" + std::to_string(file), std::string(700, 'a'));
    }
    expect_same({"tar", "--sort=name", "--mtime=@0", "-cvf", "tree.tar", "tree"}, {"tree.tar"});
    EXPECT_EQ(sum("tree/", Operation::read).second, 1500 * 700);
    EXPECT_EQ(sum("tree.tar", Operation::write).second, size_of("tree.tar"));
    EXPECT_THAT(patterns(), Contains("file_strategy"));
}

TEST_F(Application, AScriptIsNamedAfterItsProgramAndItsShellIsNotCounted) {
    give("job.sh", "echo start >log\ndd if=/dev/zero of=out count=500\necho end >>log\n");
    trace({"sh", "job.sh"});
    EXPECT_EQ(diagnosis().at("job").at("command").text(), "dd if=/dev/zero of=out count=500");
    EXPECT_EQ(diagnosis().at("job").at("processes").number(), 1);
}

TEST_F(Application, FioInOrderAndAtRandom) {
    const Words fio{"fio", "--name=j", "--size=16m", "--buffer_pattern=0x1234", "--filename=fio.dat"};
    expect_same(fio + Words{"--rw=write", "--bs=4m"}, {"fio.dat"}, false);
    EXPECT_THAT(patterns(), IsEmpty());
    expect_same(fio + Words{"--rw=randwrite", "--bs=4k"}, {"fio.dat"}, false);
    EXPECT_EQ(sum("fio.dat", Operation::write), Sum(4096, 16 * MiB));
    EXPECT_THAT(patterns(), ElementsAre("access_granularity", "access_pattern"));
}

/// These are large packages, which `make check-all` installs.
class Simulation : public Application {
protected:
    void SetUp() override {
        if (find_program("gmx").empty() || find_program("lmp").empty()) {
            GTEST_SKIP() << "GROMACS or LAMMPS is not installed";
        }
    }
    [[nodiscard]] bool advises_a_change() const {
        const std::vector<detect::Finding> findings = shipped().diagnose(traces()).diagnosis.findings;
        return !findings.empty() && findings[0].worth_changing;
    }
};

TEST_F(Simulation, Gromacs) {
    const Outcome made = run_command({source_path("bench/water-box"), "500"}, {"", {}, tools.path()});
    ASSERT_EQ(made.status, 0) << made.err;
    give("water.tpr", read_file(tools / "water.tpr"));
    expect_same({"gmx", "mdrun", "-deffnm", "water", "-nt", "1", "-reprod"}, {"water.xtc", "water.gro", "water.edr"});
    EXPECT_EQ(sum("water.xtc", Operation::write, EventLayer::stdio).second, size_of("water.xtc"));
    EXPECT_FALSE(advises_a_change());
}

TEST_F(Simulation, Lammps) {
    give("in.melt", "lattice fcc 0.8442\nregion box block 0 8 0 8 0 8\ncreate_box 1 box\ncreate_atoms 1 box\nmass 1 1\n"
                    "velocity all create 3 87287\npair_style lj/cut 2.5\npair_coeff 1 1 1 1\nfix 1 all nve\n"
                    "dump 1 all atom 100 melt.dump\nrun 500\n");
    expect_same({"lmp", "-in", "in.melt"}, {"melt.dump"}, false);
    EXPECT_EQ(sum("melt.dump", Operation::write, EventLayer::stdio).second, size_of("melt.dump"));
    EXPECT_FALSE(advises_a_change());
}

} // namespace
} // namespace iosage::testing::applications_test
