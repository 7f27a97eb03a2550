#include <filesystem>

#include "common/chat_server.h"
#include "common/recorder_traces.h"
#include "install/installs.h"

namespace iosage::testing::missing_parts_test {
namespace {

namespace fs = std::filesystem;

class MissingParts : public Tracing {
protected:
    Outcome iosage(const Words& words) { return run_command(Words{program} + words, {"", environment, work.path()}); }

    /// The message of a command that must fail.
    std::string refusal(const Words& words) {
        const Outcome outcome = iosage(words);
        EXPECT_EQ(outcome.status, words[0] == "run" ? 127 : 1) << outcome.err;
        return outcome.err;
    }

    void hide(const std::string& library) {
        const std::string source = source_path("tests/install/hide_library.c");
        ASSERT_EQ(run_command({"cc", "-shared", "-fPIC", source, "-o", tools / "hide.so"}).status, 0);
        environment = {"LD_AUDIT=" + tools / "hide.so", "HIDDEN=" + library};
    }

    void install_without(const std::string& part) {
        install(tools.path(), "program");
        fs::remove(tools / "libexec/iosage/" + part);
        program = tools / "bin/iosage";
    }

    Words sweep() {
        return {"sweep", work.write("plan.toml", "format = 1\n[workloads.a]\nsteps = 'write size=4k'"), "-o", "runs"};
    }

    const Words parquet_export{"export", example("dxt-small-random-writes"), "-o", "calls.parquet"};
    std::string program = program_path();
    Words environment;
};

TEST_F(MissingParts, TheTracerAndTheServer) {
    install_without("libiosage_trace.so");
    fs::remove(tools / "libexec/iosage/iosage-serve");
    EXPECT_THAT(refusal({"run", "true"}), AllOf(HasSubstr("the tracer"), HasSubstr("install IOSage again")));
    EXPECT_THAT(refusal({"fleet", "serve", "a.db"}), AllOf(HasSubstr("server"), HasSubstr("install IOSage again")));
    tools.write("CMakeCache.txt", "");
    EXPECT_THAT(refusal({"run", "true"}), HasSubstr("make build"));
}

TEST_F(MissingParts, TheParquetProgram) {
    install_without("iosage-parquet");
    for (const Words& words : {parquet_export, Words{recorder_example("fpp-posix-parquet")}}) {
        EXPECT_THAT(refusal(words), AllOf(HasSubstr("Apache Arrow"), HasSubstr("tarball")));
    }
    tools.write("CMakeCache.txt", "");
    EXPECT_THAT(refusal(parquet_export), HasSubstr("scripts/setup parquet && make build"));
}

TEST_F(MissingParts, ArrowsLibrary) {
    hide("libarrow");
    EXPECT_THAT(refusal(parquet_export), AllOf(HasSubstr("Apache Arrow"), HasSubstr("scripts/setup parquet")));
    EXPECT_THAT(refusal({recorder_example("fpp-posix-parquet")}), HasSubstr("Apache Arrow"));
    EXPECT_THAT(files_below(work.path(), ""), IsEmpty());
}

TEST_F(MissingParts, TheWorkloadProgram) {
    install_without("iosage-workload");
    EXPECT_THAT(refusal(sweep()), AllOf(HasSubstr("no MPI"), HasSubstr("install IOSage again")));
    install(tools.path(), "manual");
    EXPECT_THAT(refusal(sweep()), HasSubstr("mpicxx -std=c++20 -O2 share/iosage/workloads/*.cpp"));
    EXPECT_TRUE(fs::exists(tools / "share/iosage/workloads/steps.h"));
}

TEST_F(MissingParts, MpisLibrary) {
    hide("libmpi");
    EXPECT_THAT(refusal(sweep()), AllOf(HasSubstr("MPI"), HasSubstr("load"), Not(HasSubstr("plan.toml"))));
    environment.emplace_back("PMI_SIZE=2");
    EXPECT_THAT(refusal({"fleet", "scan", example("stat-storm"), "--store", "a.db"}),
                HasSubstr("load your MPI's module"));
}

TEST_F(MissingParts, MpisLauncher) {
    // The build's own launcher cannot be hidden, but the program can be made to remember one that has gone.
    install_without("none");
    const std::string launcher = mpi_launch(1)[0];
    const Outcome edit = run_command({"sed", "-i", "s|" + launcher + "|/_" + launcher.substr(2) + "|g", program});
    ASSERT_EQ(edit.status, 0) << edit.err;
    environment = {"PATH=" + tools.path()};
    EXPECT_THAT(refusal(sweep()), AllOf(HasSubstr("MPI"), HasSubstr("mpiexec"), HasSubstr("--launcher")));
    write_script(tools, "mpiexec", "echo the launcher of the site; exit 3");
    EXPECT_THAT(refusal(sweep()), HasSubstr("the launcher of the site"));
}

TEST_F(MissingParts, Sqlite) {
    hide("libsqlite3");
    EXPECT_THAT(refusal({"fleet", "scan", example("stat-storm"), "--store", "a.db"}),
                AllOf(HasSubstr("SQLite"), HasSubstr("install libsqlite3-0")));
}

TEST_F(MissingParts, XgboostIsNeededOnlyToTrain) {
    hide("libxgboost");
    EXPECT_THAT(refusal({"train", "default", "--data", source_path("data/training"), "-o", "model.json"}),
                AllOf(HasSubstr("XGBoost"), HasSubstr("install libxgboost0")));
    EXPECT_EQ(iosage({example("stat-storm")}).status, 0);
}

TEST_F(MissingParts, Curl) {
    const ChatServer server;
    hide("libcurl");
    const std::string log = example("dxt-small-random-writes");
    EXPECT_THAT(refusal({"export", log, "--to", server.url()}), HasSubstr("install libcurl4"));
    const Outcome asked = iosage({log, "--llm", "--llm-force", "--llm-url", server.url(), "--llm-model", "m"});
    EXPECT_THAT(asked.out + asked.err, HasSubstr("install libcurl4"));
    EXPECT_THAT(server.requests(), IsEmpty());
    EXPECT_EQ(iosage({log}).status, 0);
}

TEST_F(MissingParts, Nettle) {
    hide("libnettle");
    EXPECT_THAT(refusal({example("stat-storm"), "-f", "html"}), HasSubstr("install libnettle8"));
    EXPECT_EQ(iosage({example("stat-storm")}).status, 0);
}

TEST_F(MissingParts, Libarchive) {
    ASSERT_EQ(
        run_command({"tar", "-cf", work / "logs.tar", "-C", source_path("examples"), "stat-storm.darshan"}).status, 0);
    hide("libarchive");
    const Outcome outcome = iosage({"fleet", "scan", "logs.tar", "--store", "a.db"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr("install libarchive13"));
}

TEST_F(MissingParts, WithoutLibdwOnlyTheLineIsLost) {
    const std::string job = build("checkpoint.c", {"-g"});
    trace({job});
    hide("libdw");
    EXPECT_THAT(iosage({traces()}).out, HasSubstr("Where: checkpoint.c:7"));
    const Outcome outcome = iosage({"run", "--trace-dir", traces(), "--", job});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out + outcome.err, AllOf(HasSubstr("small requests"), HasSubstr("install libdw1")));
}

TEST_F(MissingParts, OnlyAByteOrderMarkNeedsIcu) {
    const std::string text = source_path("examples/checkpoint-small-writes.txt");
    work.write("marked.txt", "\uFEFF" + read_file(text));
    hide("libicuuc");
    EXPECT_THAT(iosage({text}).out, HasSubstr("small requests"));
    EXPECT_THAT(refusal({"marked.txt"}), HasSubstr("install ICU"));
}

TEST_F(MissingParts, WithoutIsalZlibInflates) {
    const std::string text = source_path("examples/checkpoint-small-writes.txt");
    work.write("log.txt.gz", run_command({"gzip", "-c", text}).out);
    const std::string expected = iosage({"log.txt.gz"}).out;
    EXPECT_THAT(expected, HasSubstr("small requests"));
    hide("libisal");
    EXPECT_EQ(iosage({"log.txt.gz"}).out, expected);
}

} // namespace
} // namespace iosage::testing::missing_parts_test
