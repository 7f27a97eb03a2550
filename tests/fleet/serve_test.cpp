#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "base/input_file.h"
#include "base/text.h"
#include "common/files.h"
#include "common/fleet_builder.h"
#include "common/program.h"
#include "fleet/serve/dashboard.h"

namespace iosage::testing::serve_test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Parameters = decltype(serve::Request::parameters);

constexpr std::size_t fleet_jobs = 600;
constexpr const char* token = "0123456789abcdef0123456789abcdef";

std::size_t count_of(const Node& node) {
    return static_cast<std::size_t>(node.number());
}

class Serve : public ::testing::Test {
protected:
    void SetUp() override {
        write_fleet(folder_.path(), fleet_jobs, 1);
        request_.path = folder_ / "secret.db";
        ASSERT_EQ(run_iosage({"fleet", "scan", folder_ / "logs", "--store", request_.path}).status, 0);
        request_.least_bytes = 100 << 20;
        request_.cards = detect::load_cards(KnowledgeFiles(""));
        request_.patterns = detect::pattern_names(request_.cards);
    }

    void start() {
        dashboard_ = std::make_unique<serve::Dashboard>(request_, token);
        while (get("/api/tree").status == 503) {
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
    }

    serve::Response get(const std::string& path, const Parameters& parameters = {}) {
        serve::Response response =
            dashboard_->answer({"GET", path, parameters, "localhost:8050", fmt::format("Bearer {}", token)});
        for (std::string piece; response.next_piece && !(piece = response.next_piece()).empty();) {
            response.body += piece;
        }
        return response;
    }

    Node json(const std::string& path, const Parameters& parameters = {}) {
        return parse_json(get(path, parameters).body, path);
    }
    std::size_t total(const Parameters& parameters) { return count_of(json("/api/jobs", parameters).at("total")); }
    std::size_t exported(const Parameters& parameters) {
        return static_cast<std::size_t>(std::ranges::count(get("/api/jobs.csv", parameters).body, '\n')) - 1;
    }
    std::string worst_job() {
        return "/api/jobs/" + json("/api/jobs", {{"sort", "recoverable"}}).at("jobs").items().at(0).at("key").text();
    }
    std::vector<std::string> routes() {
        return {"/",         "/api/status",   "/api/overview", "/api/tree", "/api/clusters/0", "/api/clusters/0/model",
                "/api/jobs", "/api/jobs.csv", worst_job()};
    }
    void change_store(const std::string& statement) const {
        fleet::Store(request_.path, fleet::Store::Access::write).database().execute(statement);
    }

    TempFolder folder_;
    serve::DashboardRequest request_;
    std::unique_ptr<serve::Dashboard> dashboard_;
};

TEST_F(Serve, EveryRouteNeedsTheTokenAGetAndALocalHost) {
    start();
    const Parameters right{{"token", token}};
    for (const std::string& path : routes()) {
        SCOPED_TRACE(path);
        const auto status = [&](const char* method, const Parameters& parameters, const char* host) {
            return dashboard_->answer({method, path, parameters, host, ""}).status;
        };
        for (const char* host : {"127.0.0.1:1", "localhost", "[::1]:9000"}) {
            EXPECT_EQ(status("GET", right, host), 200);
        }
        for (const char* host : {"", "example.org", "localhost.example.org:80", "localhost:80@example.org"}) {
            EXPECT_EQ(status("GET", right, host), 403);
        }
        for (const char* wrong : {"", "0123", "0123456789abcdef0123456789abcdee"}) {
            EXPECT_EQ(status("GET", {{"token", wrong}}, "localhost"), 401);
        }
        for (const char* method : {"POST", "PUT", "DELETE", "HEAD", "OPTIONS"}) {
            EXPECT_EQ(status(method, right, "localhost"), 405);
        }
        serve::Response response = get(path);
        EXPECT_THAT(response.headers["Content-Security-Policy"], HasSubstr("default-src 'none'"));
        EXPECT_EQ(response.headers["Referrer-Policy"], "no-referrer");
    }
    EXPECT_NE(serve::make_token(), serve::make_token());
}

TEST_F(Serve, RefusesBadParameters) {
    start();
    for (const char* path : {"/api", "/api/clusters/9999", "/api/clusters/-1", "/api/clusters//model", "/api/jobs/x"}) {
        EXPECT_EQ(get(path).status, 404) << path;
    }
    for (const char* brush : {"log_bytes", "log_bytes:2:1", "log_bytes:nan:1", "colour:0:1", ","}) {
        EXPECT_EQ(get("/api/jobs.csv", {{"cluster", "0"}, {"brush", brush}}).status, 400) << brush;
    }
    for (const auto& [name, value] :
         Parameters{{"limit", "1001"}, {"offset", "-1"}, {"sort", "x"}, {"brush", "log_bytes:0:1"}}) {
        EXPECT_EQ(get("/api/jobs", {{name, value}}).status, 400) << name;
    }
}

TEST_F(Serve, PagesHoldEveryJobOnceInEachOrder) {
    start();
    EXPECT_LT(total({{"cluster", "0"}}), fleet_jobs);
    for (const char* order : {"newest", "recoverable", "bytes", "slowest"}) {
        std::set<std::string> keys;
        for (std::size_t offset = 0; offset < fleet_jobs + 100; offset += 70) {
            const Node page = json("/api/jobs", {{"sort", order}, {"offset", std::to_string(offset)}, {"limit", "70"}});
            for (const Node& job : page.at("jobs").items()) {
                EXPECT_TRUE(keys.insert(job.at("key").text()).second);
            }
        }
        EXPECT_EQ(keys.size(), fleet_jobs) << order;
    }
}

TEST_F(Serve, FindsAJobByItsNamesOrIdAndGivesItsDiagnosis) {
    start();
    std::size_t wasteful = 0;
    for (std::size_t index = 0; index < fleet_jobs; ++index) {
        const PlantedJob job = plan_job(index, fleet_jobs, 1);
        wasteful += job.user == planted::wasteful_user ? 1 : 0;
        EXPECT_EQ(total({{"q", fmt::format("{} {}", job.job_id, job.user)}}), 1);
    }
    EXPECT_EQ(total({{"q", "MALLOR"}}), wasteful);
    EXPECT_EQ(total({{"user", "mallory"}}), wasteful);
    EXPECT_EQ(total({{"user", "mallor"}}), 0);
    EXPECT_GT(total({{"q", "wrf"}}), 0);
    EXPECT_EQ(total({{"q", "wrf"}}), total({{"application", "wrf.exe"}}));
    const Node job = json(worst_job());
    EXPECT_THAT(job.at("source").text(), HasSubstr(".darshan"));
    const Node& finding = job.at("diagnosis").at("findings").items().at(0);
    EXPECT_FALSE(finding.at("change").text().empty());
    EXPECT_FALSE(finding.at("files").items().empty());
}

TEST_F(Serve, ABrushSelectsAmongAllOfAClustersJobs) {
    request_.least_bytes = 0;
    request_.clustering.sample = 100;
    start();
    const Node cluster = json("/api/clusters/0");
    const std::size_t jobs = count_of(cluster.at("jobs"));
    EXPECT_LT(cluster.at("sample").items().size(), jobs);
    EXPECT_EQ(count_of(json("/api/tree").at("sampled_jobs")), 100);
    const Parameters slow{{"cluster", "0"}, {"brush", "log_throughput:0:3,log_bytes:0:30"}};
    const Parameters fast{{"cluster", "0"}, {"brush", "log_throughput:3:30"}};
    EXPECT_GT(total(slow) * total(fast), 0);
    EXPECT_EQ(exported(slow), total(slow));
    EXPECT_EQ(exported(slow) + exported(fast), jobs);
    const Node tree = json("/api/tree");
    const Node found = json("/api/jobs");
    for (const Node& node : tree.at("tree").items()) {
        EXPECT_EQ(found.at("by_cluster").items().at(count_of(node.at("id"))).number(), node.at("jobs").number());
    }
}

TEST_F(Serve, ExportsKeepNamesAsText) {
    change_store(R"x(UPDATE jobs SET user = '=SUM(1,"2")' WHERE user = 'mallory')x");
    start();
    EXPECT_EQ(exported({}), fleet_jobs);
    EXPECT_EQ(exported({{"q", "nobody"}}), 0);
    EXPECT_THAT(get("/api/jobs.csv", {{"q", "=sum"}}).body, HasSubstr(R"x(,"'=SUM(1,""2"")",)x"));
}

TEST_F(Serve, AnonymisingHidesNamesInEveryRoute) {
    request_.anonymise = true;
    request_.accounting = fleet::read_sacct(read_file(folder_ / "sacct.txt"), "the accounting");
    start();
    std::string all = get("/api/mallory").body + get("/api/jobs", {{"cluster", "0"}, {"brush", "mallory:0:1"}}).body;
    for (const std::string& path : routes()) {
        all += path == "/" ? "" : get(path).body;
    }
    const Node found = json("/api/jobs", {{"limit", "1000"}});
    for (const Node& job : found.at("jobs").items()) {
        all += get("/api/jobs/" + job.at("key").text()).body;
    }
    std::set<std::string> names{"mallory", "/scratch", ".darshan", "secret", folder_.path()};
    for (std::size_t index = 0; index < fleet_jobs; ++index) {
        const PlantedJob job = plan_job(index, fleet_jobs, 1);
        names.insert({'"' + job.user + '"', ',' + job.user + ',', job.application, '"' + job.account + '"'});
    }
    for (const std::string& name : names) {
        EXPECT_FALSE(contains(all, name)) << name;
    }
    EXPECT_EQ(total({{"q", "mallory"}}) + total({{"user", "mallory"}}), 0);
    EXPECT_GT(total({{"user", "user_1"}}), 0);

    change_store("UPDATE details SET diagnosis = '{mallory'");
    const serve::Response broken = get(worst_job());
    EXPECT_EQ(broken.status, 500);
    EXPECT_THAT(broken.body, Not(::testing::ContainsRegex("secret|mallory")));
}

TEST_F(Serve, WorksWithNothingToCluster) {
    request_.least_bytes = 1e30;
    start();
    EXPECT_TRUE(json("/api/tree").at("tree").items().empty());
    EXPECT_EQ(get("/api/clusters/0").status, 404);
    EXPECT_EQ(total({}), fleet_jobs);
    EXPECT_EQ(json(worst_job()).at("cluster").type(), Node::Type::null);
}

TEST_F(Serve, LeavesTheStoreFreeBetweenThePiecesOfAnExport) {
    start();
    const std::string job = worst_job();
    EXPECT_EQ(get(job).status, 200);
    const serve::Response csv = dashboard_->answer({"GET", "/api/jobs.csv", {{"token", token}}, "localhost", ""});
    EXPECT_THAT(csv.next_piece(), ::testing::StartsWith("key,source,"));
    EXPECT_FALSE(csv.next_piece().empty());
    change_store("PRAGMA busy_timeout = 0; DELETE FROM jobs");
    EXPECT_EQ(csv.next_piece(), "");
    EXPECT_EQ(get(job).status, 404);
}

} // namespace
} // namespace iosage::testing::serve_test
