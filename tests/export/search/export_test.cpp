#include <atomic>
#include <csignal>
#include <filesystem>
#include <thread>

#include "base/child_process.h"
#include "base/environment.h"
#include "base/input_file.h"
#include "common/program.h"
#include "export/search/dashboards.h"
#include "export/search/index.h"
#include "export/search/search_export.h"
#include "export/search/stand_ins.h"

namespace iosage::testing::export_test {
namespace {

std::string sample(const std::string& run = "gromacs/water/1") {
    return source_path("examples/study/results/" + run);
}

Outcome export_to(const std::string& url, std::vector<std::string> words = {sample()},
                  const std::vector<std::string>& environment = {}) {
    words.insert(words.begin(), {"export", "--to", url, "--format", "json"});
    return run_iosage(words, {"", environment});
}

Node first_run(const Outcome& outcome) {
    return outcome.json().at("runs").items().at(0);
}

void expect_failure(const Outcome& outcome, int status, const std::string& words) {
    EXPECT_EQ(outcome.status, status) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr(words));
}

TEST(SearchExport, ReportsWhatItSentAndCounted) {
    const SearchStandIn server;
    const Outcome outcome = run_iosage({"export", sample(), "--to", server.url()});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("dio_trace_gromacs_water_run1"),
                                   HasSubstr("Sent and counted 556 documents (547 tracer, 9 dstat)")));
}

TEST(SearchExport, ReportsARejectedDocumentWithItsOriginAndReason) {
    SearchStandIn server;
    int seen = 0;
    server.status_of = [&](const std::string&) { return ++seen == 3 ? 400 : 201; };
    const Outcome outcome = export_to(server.url());
    expect_failure(outcome, 1, "rejected 1 of 556 documents");
    const Node run = first_run(outcome);
    EXPECT_FALSE(run.at("complete").flag());
    EXPECT_EQ(run.at("counted").at("total").number(), 555);
    EXPECT_THAT(run.at("rejections").items().at(0).at("origin").text(), Not(IsEmpty()));
    EXPECT_EQ(run.at("rejections").items().at(0).at("reason").text(), "some_exception: not this");
}

TEST(SearchExport, FailsTheCountCheckOnMoreOrFewerDocuments) {
    SearchStandIn server;
    server.status_of = [](const std::string&) { return 200; };
    expect_failure(export_to(server.url()), 1, "556 documents sent, but the index holds 0");
    server.status_of = [](const std::string&) { return 201; };
    server.documents["stray"] = "{}";
    expect_failure(export_to(server.url()), 1, "--replace");
    EXPECT_EQ(export_to(server.url(), {sample(), "--replace"}).status, 0);
}

TEST(SearchExport, KeepsRunsWithOneSessionNameApart) {
    const SearchStandIn server;
    const TempFolder folder;
    for (const char* run : {"results/a_b/c/1", "results/a/b_c/1"}) {
        std::filesystem::create_directories(folder / run);
        std::filesystem::copy(sample(), folder / run, std::filesystem::copy_options::recursive);
    }
    expect_failure(export_to(server.url(), {folder / "results"}), 1, "the same session name");
    expect_failure(export_to(server.url(), {folder / "results/a_b/c/1"}), 1, "of the run a/b_c/1");
}

TEST(SearchExport, ReplacesNothingWithARunThatCannotBeRead) {
    const SearchStandIn server;
    ASSERT_EQ(export_to(server.url()).status, 0);
    const formats::StudyRun broken{
        "log", {"a"}, []() -> std::shared_ptr<const Trace> { throw system_error("log", "read", EIO); }};
    EXPECT_TRUE(search::export_to_search({broken}, {server_at(server.url()), "", true}).runs.at(0).error);
    EXPECT_EQ(server.documents.size(), 556);
}

TEST(SearchExport, LoadsTheOtherRunsWhenOneIsMissing) {
    const SearchStandIn server;
    expect_failure(export_to(server.url(), {sample("none"), sample()}), 1, "none");
    EXPECT_EQ(server.documents.size(), 556);
}

TEST(SearchExport, TakesTheLoginFromTheEnvironmentAndNeverShowsIt) {
    const SearchStandIn server([](const LocalRequest& request) {
        const std::string echo = "marta with hunter2 may not: " + request.headers.at("authorization");
        return request.method == "PUT" ? std::optional(LocalResponse{403, echo}) : std::nullopt;
    });
    const Outcome basic =
        export_to(server.url(), {sample()}, {"IOSAGE_SEARCH_USER=marta", "IOSAGE_SEARCH_PASSWORD=hunter2"});
    EXPECT_EQ(server.requests.back().headers.at("authorization"), "Basic bWFydGE6aHVudGVyMg==");
    expect_failure(basic, 1, "HTTP 403, *** with *** may not: Basic ***\n");
    const Outcome key = export_to(server.url(), {sample()}, {"IOSAGE_SEARCH_API_KEY=a2V5"});
    EXPECT_EQ(server.requests.back().headers.at("authorization"), "ApiKey a2V5");
    expect_failure(key, 1, "ApiKey ***");
    EXPECT_THAT(key.out, Not(HasSubstr("a2V5")));
    const Outcome in_url = export_to(replace_all(server.url(), "//", "//marta:hunter2@"));
    expect_failure(in_url, 2, "IOSAGE_SEARCH_PASSWORD");
    EXPECT_THAT(in_url.err, Not(HasSubstr("hunter2")));
    expect_failure(export_to(server.url(), {sample()}, {"IOSAGE_SEARCH_USER=marta"}), 2, "only one of");
    expect_failure(export_to(server.url(), {sample()}, {"IOSAGE_SEARCH_API_KEY=a\nb"}), 2, "no key has");
}

TEST(SearchExport, ExplainsAServerThatIsOfNoUseWithoutTryingAgain) {
    for (const auto& [response, words] : std::vector<std::pair<LocalResponse, std::string>>{
             {{401}, "asks for a login"},
             {{302, "", {{"Location", "/app/home"}}}, "redirects to /app/home"},
             {{200, "<html>"}, "no JSON object"},
             {{200, "{}"}, "neither Elasticsearch nor OpenSearch"}}) {
        const SearchStandIn server([answer = response](const LocalRequest&) { return answer; });
        expect_failure(export_to(server.url()), 1, words);
        EXPECT_EQ(server.requests.size(), 1);
    }
}

TEST(SearchExport, RefusesWrongUsageBeforeAnyRequest) {
    const SearchStandIn server;
    for (const char* name : {"dio_*", "_all", "a,b", "Upper", "a/b", "..", ""}) {
        expect_failure(export_to(server.url(), {sample(), "--replace", "--index", name}), 2, "--index");
    }
    expect_failure(export_to(server.url(), {sample("gromacs"), "--index", "one"}), 2, "one run");
    expect_failure(export_to(server.url(), {sample(), "--space", "hpc"}), 2, "--dashboards");
    expect_failure(run_iosage({"export", sample(), "--replace"}), 2, "--to");
    expect_failure(run_iosage({"export", sample(), "--to", server.url(), "--format", "csv"}), 2, "report");
    EXPECT_THAT(server.requests, IsEmpty());
}

TEST(SearchExport, WritesTheBuiltinDashboardWithoutInputOrServer) {
    const TempFolder folder;
    EXPECT_EQ(run_iosage({"export", "--dashboard-file", folder / "d.ndjson"}).status, 0);
    EXPECT_EQ(read_file(folder / "d.ndjson"), search::builtin_dashboard());
}

TEST(SearchExport, ClonesTheBuiltinDashboardOnceAndKeepsChangesToIt) {
    const SearchStandIn server;
    DashboardsStandIn dashboards;
    std::vector<std::string> words{sample(), "--dashboards", dashboards.url(), "--tenant", "io team"};
    EXPECT_EQ(first_run(export_to(server.url(), words)).at("dashboard").text(),
              dashboards.url() + "/app/dashboards?security_tenant=io%20team#/view/iosage-overview_gromacs_water_run1");
    EXPECT_EQ(dashboards.requests.back().headers["securitytenant"], "io team");
    const std::size_t objects = 2 * objects_in(search::builtin_dashboard()).size();
    EXPECT_EQ(dashboards.objects.size(), objects);

    dashboards.add(replace_all(dashboards.objects["iosage-overview"], "System Overview", "Ours"));
    const std::string clone = "iosage-overview_gromacs_water_run1";
    dashboards.add(replace_all(dashboards.objects[clone], "System Overview", "Mine"));
    EXPECT_THAT(first_run(export_to(server.url(), words)).at("dashboard").text(), HasSubstr(clone));
    EXPECT_THAT(dashboards.objects[clone], HasSubstr("Mine - gromacs_water_run1"));
    words.emplace_back("--replace");
    EXPECT_EQ(export_to(server.url(), words).status, 0);
    EXPECT_EQ(dashboards.objects.size(), objects);
    EXPECT_THAT(dashboards.objects["iosage-overview_gromacs_water_run1"], HasSubstr("Ours - gromacs_water_run1"));
}

TEST(SearchExport, LoadsNothingIfTheBaseDashboardIsUnknown) {
    const SearchStandIn server;
    const DashboardsStandIn dashboards;
    expect_failure(export_to(server.url(), {sample(), "--dashboards", dashboards.url(), "--base-dashboard", "typo"}), 1,
                   "no dashboard with the id typo");
    EXPECT_THAT(server.documents, IsEmpty());
}

/// scripts/local-opensearch provides the server.
class RealSearch : public ::testing::Test {
protected:
    void SetUp() override {
        if (url.empty()) {
            GTEST_SKIP() << "needs OpenSearch: run make test-search";
        }
    }

    [[nodiscard]] http::HttpResponse send(const std::string& method, const std::string& path,
                                          const std::string& body = "") const {
        const search::Server server = server_at(url);
        return search::Connection(server, {}).send({method, path, body.empty() ? std::nullopt : std::optional(body)});
    }

    [[nodiscard]] double count(const std::string& index, const std::string& query = R"({"match_all":{}})") const {
        EXPECT_EQ(send("GET", '/' + index + "/_refresh").status, 200);
        return parse_json(send("POST", '/' + index + "/_count", R"({"query":)" + query + '}').body, index)
            .at("count")
            .number();
    }

    std::string url = environment_variable("IOSAGE_TEST_SEARCH_URL").value_or("");
};

TEST_F(RealSearch, CountsTheSampleAsOtherToolsDo) {
    const Outcome outcome = export_to(url);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(first_run(outcome).at("counted").at("dstat").number(), 9);
    const std::string index = "dio_trace_gromacs_water_run1";
    EXPECT_EQ(count(index), 556);
    EXPECT_EQ(count(index, R"({"exists":{"field":"systemcall"}})"), 547);
    EXPECT_EQ(count(index, R"({"exists":{"field":"usr"}})"), 9);
    EXPECT_EQ(count(index, R"({"term":{"node.keyword":"vm"}})"), 556);
    EXPECT_GT(count(index, R"({"term":{"return_value":"file opened"}})"), 0);
}

TEST_F(RealSearch, AnInterruptedAndRepeatedLoadDoublesNothing) {
    std::atomic<pid_t> program = 0;
    std::atomic<int> passed = 0;
    // It makes the batches small, lets two through, and then presses Ctrl-C.
    const LocalServer proxy([&](const LocalRequest& request) {
        if (is_bulk(request) && request.body.size() > 30 * KiB) {
            return LocalResponse{413};
        }
        if (is_bulk(request) && ++passed > 2) {
            while (program == 0) {
                std::this_thread::yield();
            }
            ::kill(program, SIGINT);
            return LocalResponse{429, "", {{"Retry-After", "60"}}};
        }
        const http::HttpResponse response = send(request.method, request.target, request.body);
        return LocalResponse{response.status, response.body};
    });
    const CapturedOutput output;
    ChildProcess child(
        {{program_path(), "export", sample(), "--to", proxy.url(), "--index", "interrupted"}, {}, output.fd()});
    program = child.pid();
    EXPECT_EQ(child.wait().signal, SIGINT);
    EXPECT_THAT(output.text(), HasSubstr("run the command again"));
    EXPECT_THAT(count("interrupted"), AllOf(::testing::Gt(0), ::testing::Lt(556)));
    for (int repeat = 0; repeat < 2; ++repeat) {
        EXPECT_EQ(export_to(url, {sample(), "--index", "interrupted"}).status, 0);
        EXPECT_EQ(count("interrupted"), 556);
    }
}

TEST_F(RealSearch, AnIndexThatAnotherProgramLoadedNeedsReplace) {
    ASSERT_EQ(send("POST", "/foreign/_doc", R"({"systemcall":"read"})").status, 201);
    expect_failure(export_to(url, {sample(), "--index", "foreign"}), 1, "--replace");
    EXPECT_EQ(count("foreign"), 1);
    EXPECT_EQ(export_to(url, {sample(), "--index", "foreign", "--replace"}).status, 0);
    EXPECT_EQ(count("foreign"), 556);
}

TEST_F(RealSearch, AnEmptyIndexKeepsItsMappingsAndTheirRejectionsAreReported) {
    ASSERT_EQ(send("PUT", "/prepared",
                   R"({"mappings":{"properties":{"usr":{"type":"ip"},"return_value":{"type":"keyword"}}}})")
                  .status,
              200);
    for (int repeat = 0; repeat < 2; ++repeat) {
        const Outcome outcome = export_to(url, {sample(), "--index", "prepared"});
        expect_failure(outcome, 1, "rejected 9 of 556");
        EXPECT_THAT(first_run(outcome).at("rejections").items().at(0).at("reason").text(), HasSubstr("[usr]"));
    }
}

TEST_F(RealSearch, TheMappingsTakeAwkwardValues) {
    const search::Server server = server_at(url);
    search::Connection connection(server, {});
    search::Index(connection, "awkward~1").claim("a");
    const std::string deep = '/' + std::string(1000, 'd');
    search::Loader loader(server, "awkward~1", {}, {});
    loader.add("1", "tracer",
               R"({"tid":1,"path":"2026-01-01","other":"2026-01-01","ib_recv":0,"new":1,"return_value":3})", "");
    loader.add("2", "tracer",
               R"({"tid":18446744073709551615,"size":18446744073709551615,"path":")" + deep +
                   R"(","other":"x","ib_recv":0.5,"new":0.5,"paging_in":5e9,"return_value":"file opened"})",
               "");
    loader.finish();
    EXPECT_EQ(loader.stop().rejected, 0);
    for (const std::string& query :
         {std::string(R"({"term":{"tid":"18446744073709551615"}})"),
          std::string(R"({"range":{"ib_recv":{"gt":0.4,"lt":0.6}}})"),
          std::string(R"({"range":{"new":{"gt":0.4,"lt":0.6}}})"), R"({"term":{"path.keyword":")" + deep + R"("}})"}) {
        EXPECT_EQ(count("awkward~1", query), 1) << query;
    }
}

TEST_F(RealSearch, EachRunOfAStudyGetsAnIndexAndADashboard) {
    DashboardsStandIn dashboards;
    const Outcome outcome =
        export_to(url, {sample("python"), sample("fio/bursts/1"), "--dashboards", dashboards.url()});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(count("dio_trace_python_edge_run1", R"({"exists":{"field":"systemcall"}})"), 126);
    EXPECT_EQ(count("dio_trace_fio_bursts_run1", R"({"exists":{"field":"systemcall"}})"), 1456);
    const std::string fio = "iosage-overview_fio_bursts_run1";
    const Node clone = parse_json(dashboards.objects[fio], fio).at("attributes");
    const std::string range = fmt::format(R"({{"range":{{"timestamp":{{"gte":"{}","lte":"{}"}}}}}})",
                                          clone.at("timeFrom").text(), clone.at("timeTo").text());
    EXPECT_EQ(count("dio_trace_fio_bursts_run1", range), count("dio_trace_fio_bursts_run1"));

    const Outcome again =
        export_to(url, {sample("python/edge/1"), "--dashboards", dashboards.url(), "--base-dashboard", fio});
    EXPECT_EQ(again.status, 0) << again.err;
    EXPECT_THAT(again.err, Not(HasSubstr("not on the search server")));
    EXPECT_THAT(dashboards.objects[fio + "_python_edge_run1"], HasSubstr("\"System Overview - python_edge_run1\""));
}

} // namespace
} // namespace iosage::testing::export_test
