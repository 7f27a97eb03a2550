#include <filesystem>

#include "base/input_file.h"
#include "common/whole_table.h"
#include "trace/tracing.h"

namespace iosage::testing::sweep_test {
namespace {

using Words = std::vector<std::string>;

class Sweep : public Tracing {
protected:
    Outcome iosage(const Words& words) { return run_iosage(words, {"", mpi_environment, work.path()}); }
    Outcome sweep(const std::string& plan, const Words& options = {}) {
        return iosage(Words{"sweep", tools.write("plan.toml", "format = 1\n" + plan), "-o", "out"} + options);
    }
    /// A script in the place of a site's launcher.
    std::string launcher(const std::string& script) {
        const std::string path = tools.write("launch", "#!/bin/sh\n" + script);
        std::filesystem::permissions(path, std::filesystem::perms::owner_all);
        return path + " {ranks}";
    }
    [[nodiscard]] std::string labels() const { return read_file(work / "out/labels.csv"); }

    const std::string small = "[workloads.a]\nshows = 'access_granularity'\nsteps = 'write size=100 count=3000'\n";
};

TEST_F(Sweep, GoesOnAfterAnInterruptionAndRepeatsOnlyWhatChanged) {
    const std::string stops_once =
        launcher("test -d out/runs/a-2 -a ! -e stopped && : > stopped && kill $PPID && exec sleep 9\n"
                 "echo >> launches; shift; exec \"$@\"");
    const Outcome stopped = sweep("repeats = 4\n" + small, {"--launcher", stops_once});
    EXPECT_EQ(stopped.status, 128 + 15);
    EXPECT_THAT(stopped.err, AllOf(HasSubstr("2 of 4 runs"), HasSubstr("goes on")));
    EXPECT_THAT(labels(), AllOf(HasSubstr("runs/a-2,"), Not(HasSubstr("runs/a-3,"))));
    EXPECT_THAT(sweep("repeats = 4\n" + small, {"--launcher", stops_once}).err,
                HasSubstr("out has 4 of 4 runs, 2 from before"));
    EXPECT_EQ(read_file(work / "launches").size(), 4U);
    std::filesystem::resize_file(files_below(work / "out/runs/a-2", ".iotrace").at(0), 1000);
    EXPECT_THAT(sweep("repeats = 4\n" + small).err, HasSubstr("4 of 4 runs, 3 from before"));
    EXPECT_THAT(sweep(replace_all(small, "3000", "4000")).err, Not(HasSubstr("from before")));
    EXPECT_THAT(files_below(work.path(), ".dat"), IsEmpty());
}

TEST_F(Sweep, LeavesOutWhatDoesNotFitItsBudget) {
    const Outcome outcome = sweep(small + "[workloads.huge]\nsteps = 'write size=1m count=20'", {"--budget", "10M"});
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("1 of 2 runs"), HasSubstr("1 did not fit in 10 MiB")));
    EXPECT_THAT(labels(), Not(HasSubstr("huge")));
}

TEST_F(Sweep, RefusesABadStepAFailedRunAndAForeignFolder) {
    EXPECT_THAT(sweep(small + "[workloads.z]\nsteps = 'write sise=4'").err, HasSubstr("there is no key \"sise\""));
    EXPECT_THAT(files_below(work.path(), ""), IsEmpty());
    const Outcome failed = sweep(small, {"--launcher", launcher("echo no nodes; exit 9")});
    EXPECT_EQ(failed.status, 1);
    EXPECT_THAT(failed.err, AllOf(HasSubstr("exit status 9"), HasSubstr("no nodes")));
    EXPECT_THAT(sweep("ranks = 2\n" + small, {"--launcher", launcher("shift; exec \"$@\"")}).err,
                HasSubstr("MPI sees 1 of 2 ranks"));
    work.write("mine/labels.csv", "precious");
    EXPECT_EQ(iosage({"sweep", "-o", "mine"}).status, 2);
    EXPECT_EQ(read_file(work / "mine/labels.csv"), "precious");
}

TEST_F(Sweep, CallsThatDarshanMissesAreHiddenWithTheirLabel) {
    const std::string plan = "[workloads.a]\nshows = 'metadata_intensity'\nunseen_by_darshan = 'metadata_intensity'\n"
                             "steps = ['metadata call=folder count=2000', 'metadata name=old call=stat count=3000']";
    const auto calls_and_label = [&](const std::string& view) {
        sweep(view + plan);
        const WholeTable table(read_file(work / "out/measures.csv"), "group");
        const auto cell = [&](const char* name) {
            return table.number(table.rows().at(0), table.column(name).value_or(0));
        };
        return std::pair(static_cast<int>(cell("job_metadata_calls").value_or(-1) / 1000), cell("metadata_intensity"));
    };
    EXPECT_EQ(calls_and_label(""), std::pair(7, std::optional(1.0)));
    EXPECT_EQ(calls_and_label("darshan_view = 1\n"), std::pair(0, std::optional<double>()));
}

TEST_F(Sweep, TakesTheLogThatDarshanLeavesUnderTheSitesLauncher) {
    // Stands in for Darshan: it gets "4 env DARSHAN_LOGFILE=...", and leaves a real log there.
    const std::string site = launcher("cp '" + example("checkpoint-small-writes") + "' \"${3#DARSHAN_LOGFILE=}\"");
    EXPECT_EQ(sweep("ranks = 4\n" + small, {"--darshan", "--launcher", site}).status, 0);
    EXPECT_THAT(labels(), HasSubstr("runs/a-1/log.darshan"));
    EXPECT_EQ(iosage({"evaluate", "--data", "out", "-f", "json"}).status, 0);
    EXPECT_THAT(sweep(small, {"--darshan"}).err, HasSubstr("Darshan wrote no log"));
}

TEST_F(Sweep, AnEighthPatternTakesAPlanACardAndARecipeEntry) {
    const std::string folder = source_path("examples/misaligned");
    ASSERT_EQ(iosage({"sweep", folder + "/plan.toml", "--knowledge", folder, "-o", "out"}).status, 0);
    const std::string recipe = tools.write("recipe.toml", read_file(source_path("knowledge/recipes/default.toml")) +
                                                              read_file(folder + "/recipe-entry.toml"));
    const Outcome trained = iosage(
        {"train", recipe, "--data", source_path("data/training/sweep.csv"), "--data", "out", "-o", "model.json"});
    ASSERT_EQ(trained.status, 0) << trained.err;

    // Another program, with sizes that the plan does not have.
    const auto diagnosis_of = [&](const std::string& size) {
        return trace({"dd", "if=/dev/zero", "of=dd.dat", "bs=" + size, "count=300"},
                     {"--model", "model.json", "--knowledge", folder})
            .err;
    };
    // Whether it is worth changing depends on the disk.
    EXPECT_THAT(diagnosis_of("500001"), HasSubstr("equests start within blocks"));
    EXPECT_THAT(diagnosis_of("512000"), AllOf(HasSubstr("wrote 146 MiB"), Not(HasSubstr("within blocks"))));
}

TEST(Cards, QuoteTheWorkloadProgram) {
    const Node cards = run_iosage({"cards", "-f", "json"}).json();
    for (const Node& card : cards.at("cards").items()) {
        if (std::ranges::count(detect::measured_finding_ids, card.at("pattern").text()) > 0 ||
            std::ranges::count(detect::storage_finding_ids, card.at("pattern").text()) > 0) {
            continue;
        }
        const std::string& call = card.at("inducing_call").text();
        const std::size_t start = call.rfind('(') + 1;
        const std::string source = read_file(source_path("src/helpers/" + call.substr(start, call.size() - start - 1)));
        EXPECT_THAT(source, HasSubstr(call.substr(0, call.find(", ")))) << call;
    }
    EXPECT_THAT(cards.at("cards").items().at(0).at("inducing_call").text(),
                StartsWith("::write(fd_, data, size), with a few"));
}

} // namespace
} // namespace iosage::testing::sweep_test
