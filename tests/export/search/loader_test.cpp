#include "export/search/loader.h"

#include <future>
#include <set>

#include "base/calendar.h"
#include "common/program.h"
#include "export/search/index.h"
#include "export/search/stand_ins.h"
#include "support/llm/test_environment.h"

namespace iosage::testing::loader_test {
namespace {

using namespace search;

void add_document(Loader& loader, int number) {
    loader.add(std::to_string(number), "tracer", fmt::format(R"({{"n":{}}})", number), fmt::format("log:{}", number));
}

BulkCounts load(const Server& server, int documents, LoadLimits limits = {2, 10}) {
    Loader loader(server, "runs", limits, {});
    for (int number = 0; number < documents; ++number) {
        add_document(loader, number);
    }
    loader.finish();
    return loader.stop();
}

Fault at_first(int times, const LocalResponse& response) {
    return [left = std::make_shared<std::atomic<int>>(times), response](const LocalRequest&) {
        return --*left >= 0 ? std::optional(response) : std::nullopt;
    };
}

TEST(SearchLoader, SendsEachDocumentOnceOverAConnectionThatStaysOpen) {
    SearchStandIn server;
    EXPECT_EQ(load(server_at(server.url()), 25, {1, 10}).retries, 0);
    EXPECT_EQ(server.documents.size(), 25);
    EXPECT_EQ(server.documents["24"], R"({"n":24,"document_kind":"tracer"})");
    ASSERT_EQ(server.requests.size(), 3);
    EXPECT_EQ(server.requests[0].client_port, server.requests[2].client_port);
    EXPECT_EQ(server.requests[0].headers["content-type"], "application/x-ndjson");
}

TEST(SearchLoader, RepeatsRequestsThatFailInPassing) {
    for (const LocalResponse& failure : {LocalResponse{429}, {500}, {502, "<html>"}, {503}, {200, "", {}, true}}) {
        SearchStandIn server(at_first(3, failure));
        EXPECT_EQ(load(server_at(server.url()), 40).retries, 3) << failure.status;
        EXPECT_EQ(server.documents.size(), 40);
    }
}

TEST(SearchLoader, WaitsAsLongAsTheServerAsks) {
    SearchStandIn server(at_first(1, {429, "", {{"Retry-After", "1"}}}));
    const Stopwatch watch;
    load(server_at(server.url()), 1);
    EXPECT_GE(watch.seconds(), 1);
}

TEST(SearchLoader, RepeatsOnlyTheItemsThatTheServerHadNoRoomFor) {
    SearchStandIn server;
    int items = 0;
    // One for each request, so there are more requests than attempts.
    server.status_of = [&](const std::string& id) {
        ++items;
        return id == std::to_string(server.requests.size() - 1) ? 201 : 429;
    };
    const BulkCounts counts = load(server_at(server.url()), 6);
    EXPECT_EQ(server.documents.size(), 6);
    EXPECT_EQ(items, 6 + 5 + 4 + 3 + 2 + 1);
    EXPECT_EQ(counts.retries, 5);
    EXPECT_EQ(counts.rejected, 0);
}

TEST(SearchLoader, NamesTheEarliestRejectedDocumentsAndLoadsTheRest) {
    SearchStandIn server;
    server.status_of = [](const std::string& id) { return std::stoi(id) % 2 == 1 ? 400 : 201; };
    const BulkCounts counts = load(server_at(server.url()), 100);
    EXPECT_EQ(server.documents.size(), 50);
    EXPECT_EQ(counts.rejected, 50);
    ASSERT_EQ(counts.rejections.size(), 20);
    EXPECT_EQ(counts.rejections[19].origin, "log:39");
    EXPECT_EQ(counts.rejections[0].reason, "some_exception: not this");
}

TEST(SearchLoader, SplitsRequestsThatAreTooLargeAndRemembersIt) {
    std::atomic<int> refused = 0;
    SearchStandIn server([&](const LocalRequest& request) {
        const bool is_refused = request.body.size() > 20 * KiB || contains(request.body, R"("n":7,)");
        refused += request.body.size() > 20 * KiB ? 1 : 0;
        return is_refused ? std::optional(LocalResponse{413}) : std::nullopt;
    });
    const BulkCounts counts = load(server_at(server.url()), 10'000, {1, 500});
    EXPECT_EQ(server.documents.size(), 9999);
    ASSERT_EQ(counts.rejections.size(), 1);
    EXPECT_EQ(counts.rejections[0].origin, "log:7");
    EXPECT_LE(refused, 3);
}

TEST(SearchLoader, GivesUpOnAServerThatStaysBroken) {
    SearchStandIn down(at_first(1000, {503, R"({"error":{"type":"no_master"}})"}));
    EXPECT_EQ(error_of([&] { load(server_at(down.url()), 1000); }).cause(),
              "gave up after 4 attempts: HTTP 503, no_master");
    SearchStandIn full;
    full.status_of = [](const std::string&) { return 429; };
    EXPECT_THAT(error_of([&] { load(server_at(full.url()), 5); }).cause(), HasSubstr("4 attempts: some_exception"));
}

TEST(SearchLoader, DoesNotTrustAReplyThatSkipsDocuments) {
    const SearchStandIn server(at_first(1, {200, R"({"items":[{"index":{"status":201}}]})"}));
    EXPECT_THAT(error_of([&] { load(server_at(server.url()), 5); }).cause(), HasSubstr("each document"));
}

TEST(SearchLoader, AStalledServerHoldsUpTheReaderWhichCanStillStop) {
    std::promise<void> release;
    std::atomic<int> under_way = 0;
    const SearchStandIn server([&, released = release.get_future().share()](const LocalRequest&) {
        ++under_way;
        released.wait();
        return std::nullopt;
    });
    const Server address = server_at(server.url());
    int added = 0;
    int checks = 0;
    Loader loader(address, "runs", {3, 10}, [&] {
        if (under_way >= 3 && ++checks > 6) {
            throw usage_error("stop", "");
        }
    });
    error_of([&] {
        for (; added < 1000; ++added) {
            add_document(loader, added);
        }
    });
    loader.stop();
    EXPECT_EQ(under_way, 3);
    // Three batches under way, one waiting, and the last document of the fifth.
    EXPECT_EQ(added, 49);
    release.set_value();
}

TEST(SearchConnection, VerifiesCertificates) {
    if (!LocalServer::has_tls()) {
        GTEST_SKIP() << "cpp-httplib was built without TLS";
    }
    const TempFolder folder;
    ASSERT_EQ(run_command({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1",
                           "-nodes", "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout",
                           folder / "key", "-out", folder / "certificate"})
                  .status,
              0);
    const SearchStandIn server({}, folder / "certificate", folder / "key");
    Server address = server_at(server.url());
    EXPECT_THAT(error_of([&] { load(address, 1); }).help(), HasSubstr("--ca-file"));
    address.ca_file = folder / "certificate";
    address.url.host = "localhost";
    EXPECT_THAT(error_of([&] { load(address, 1); }).cause(), HasSubstr("cannot be verified"));
    EXPECT_THAT(server.requests, IsEmpty());
    address.url.host = "127.0.0.1";
    load(address, 1);
    EXPECT_EQ(server.documents.size(), 1);
}

// Nothing connects to these addresses.
TEST(SearchConnection, RefusesALoginThatWouldTravelInClearText) {
    TestEnvironment environment;
    const auto host_of = [](const std::string& url) { return server_named(url, "--to", 9200).url.host; };
    EXPECT_EQ(host_of("http://search.example:9200"), "search.example");
    environment.set("IOSAGE_SEARCH_API_KEY", "key");
    EXPECT_THAT(error_of([&] { host_of("http://search.example:9200"); }).cause(), HasSubstr("clear text"));
    EXPECT_EQ(host_of("https://search.example:9200"), "search.example");
    EXPECT_EQ(host_of("http://localhost:9200"), "localhost");
    environment.set("IOSAGE_CLEAR_TEXT_HOSTS", "other.example, Search.example");
    EXPECT_EQ(host_of("http://search.example:9200"), "search.example");
    EXPECT_THAT(error_of([&] { host_of("http://example:9200"); }).help(), HasSubstr("HOSTS=example"));
}

TEST(SearchIndex, FallsBackWhereTheServerHasNoUnsignedNumbers) {
    SearchStandIn server([](const LocalRequest& request) {
        return contains(request.body, "unsigned_long")
                   ? std::optional(LocalResponse{400, R"({"error":{"reason":"No handler for type [unsigned_long]"}})"})
                   : std::nullopt;
    });
    const Server address = server_at(server.url());
    Connection connection(address, {});
    Index(connection, "runs").claim("a/b/1");
    EXPECT_THAT(server.definition, HasSubstr(R"("tid":{"type":"keyword"})"));
}

TEST(SearchIndex, DoesNotTrustTheCountOfSomeShards) {
    const SearchStandIn server(at_first(1, {200, R"({"count":7,"_shards":{"failed":1}})"}));
    const Server address = server_at(server.url());
    Connection connection(address, {});
    EXPECT_EQ(Index(connection, "runs").count(), 0);
}

TEST(SearchIndex, DifferentSessionsGetDifferentValidNames) {
    EXPECT_EQ(index_name("bert-finetuning_a.b_run1"), "dio_trace_bert-finetuning_a.b_run1");
    const std::vector<std::string> sessions{"wrf_run1",
                                            "WRF_run1",
                                            "wrf run1",
                                            "wrf*run1",
                                            "wrfé",
                                            "wrfè",
                                            session_key("WRF_run1"),
                                            std::string(300, 'a'),
                                            std::string(301, 'a')};
    std::set<std::string> names;
    for (const std::string& session : sessions) {
        EXPECT_NO_THROW(check_index_name(*names.insert(index_name(session)).first));
    }
    EXPECT_EQ(names.size(), sessions.size());
}

} // namespace
} // namespace iosage::testing::loader_test
