#include <set>

#include "export/search/dashboards.h"
#include "export/search/index.h"
#include "export/search/renaming.h"
#include "export/search/stand_ins.h"

namespace iosage::testing::clone_test {
namespace {

using namespace search;

std::string chart(const std::string& id, const std::string& node) {
    const std::string source = R"({"query":{"language":"kuery","query":"node.keyword:\")" + node + R"(.site\""}})";
    return fmt::format(
        R"({{"type":"visualization","id":"{}","originId":"first","own":7,"attributes":{{"title":"CPU of {}",)"
        R"("visState":"{{\"type\":\"n1\"}}","kibanaSavedObjectMeta":{{"searchSourceJSON":{}}}}},)"
        R"("references":[{{"name":"index","type":"index-pattern","id":"pattern"}}]}})"
        "\n",
        id, node, json_string(source));
}

/// A chart for each of two nodes, a Lens panel with both, and a note. The references are in both of Kibana's styles.
BaseDashboard two_nodes() {
    const std::string panels = R"([
        {"panelIndex":"a","panelRefName":"panel_0","gridData":{"y":0,"h":5},"embeddableConfig":{"timeRange":{}}},
        {"panelIndex":"b","panelRefName":"panel_b","gridData":{"y":0,"h":5}},
        {"panelIndex":"c","gridData":{"y":5,"h":5},"embeddableConfig":{"attributes":{"columns":[
            {"label":"n1","filter":{"language":"kuery","query":"node:\"n1.site\""}},{"label":"n10"}]}}},
        {"panelIndex":"d","gridData":{"y":10,"h":5},"embeddableConfig":{"title":"About bert-tuning_run1"}}])";
    const std::string source = R"({"filter":[{"meta":{"key":"node.keyword","params":["n1.site","n10.site"]}},
                                             {"meta":{"key":"type.keyword"}}]})";
    return {
        "base",
        R"({"type":"index-pattern","id":"pattern","attributes":{"title":"dio_trace_bert*"},"references":[]})"
        "\n" +
            chart("one", "n1") + chart("ten", "n10") +
            R"({"type":"dashboard","id":"base","attributes":{"title":"System Overview - bert-tuning_run1","panelsJSON":)" +
            json_string(panels) + R"(,"kibanaSavedObjectMeta":{"searchSourceJSON":)" + json_string(source) +
            R"(}},"references":[{"name":"panel_0","type":"visualization","id":"one"},)"
            R"({"name":"b:panel_b","type":"visualization","id":"ten"},)"
            R"({"name":"c:layer","type":"index-pattern","id":"pattern"},{"name":"tag","type":"tag","id":"hpc"}]})",
        "bert-tuning_run1",
        {"n1.site", "n10.site"}};
}

struct Cloned {
    Clone clone;
    std::map<std::string, Node> objects = objects_in(clone.objects);
    Node attributes = objects.at(clone.id).at("attributes");
    std::vector<Node> panels = parse_json(attributes.at("panelsJSON").text(), "panels").items();

    [[nodiscard]] std::string target_of(const std::string& name) const {
        for (const Node& reference : objects.at(clone.id).at("references").items()) {
            if (reference.at("name").text() == name) {
                return reference.at("id").text();
            }
        }
        return "";
    }

    /// As Kibana finds each panel's chart.
    [[nodiscard]] std::vector<std::string> chart_titles() const {
        std::vector<std::string> titles;
        for (const Node& panel : panels) {
            if (const std::string name = panel.text_or("panelRefName", ""); !name.empty()) {
                const std::string id = target_of(name) + target_of(panel.at("panelIndex").text() + ':' + name);
                titles.push_back(objects.at(id).at("attributes").at("title").text());
            }
        }
        return titles;
    }
};

Cloned clone_for(const std::vector<std::string>& nodes, const BaseDashboard& base = two_nodes()) {
    return {clone_dashboard(base, {"wrf-big_run2", "dio_trace_wrf-big_run2", {nodes, "2026-01-01", "2026-01-02"}})};
}

Node source_of(const Node& attributes) {
    return parse_json(attributes.at("kibanaSavedObjectMeta").at("searchSourceJSON").text(), "a search source");
}

TEST(DashboardClone, ShowsOneSessionInItsIndexAndTime) {
    const Cloned cloned = clone_for({"x.site", "y.site"});
    EXPECT_EQ(cloned.clone.id, "base_wrf-big_run2");
    EXPECT_EQ(cloned.attributes.at("title").text(), "System Overview - wrf-big_run2");
    EXPECT_EQ(cloned.attributes.at("timeTo").text(), "2026-01-02");
    EXPECT_TRUE(cloned.attributes.at("timeRestore").flag());
    EXPECT_THAT(cloned.clone.objects, AllOf(Not(HasSubstr("timeRange")), Not(HasSubstr("bert"))));
    const std::vector<Node> filters = source_of(cloned.attributes).at("filter").items();
    ASSERT_EQ(filters.size(), 2);
    EXPECT_EQ(filters[0].at("meta").at("key").text(), "type.keyword");
    EXPECT_EQ(filters[1].at("query").at("match_phrase").at("session_name.keyword").text(), "wrf-big_run2");
    const Node& pattern = cloned.objects.at(cloned.target_of(filters[1].at("meta").at("indexRefName").text()));
    EXPECT_EQ(pattern.at("attributes").at("title").text(), "dio_trace_wrf-big_run2");
}

TEST(DashboardClone, LeavesTheBaseAloneAndSharesItsTags) {
    const Cloned cloned = clone_for({"x.site", "y.site"});
    for (const auto& [id, object] : cloned.objects) {
        EXPECT_TRUE(id.ends_with("_wrf-big_run2")) << id;
        EXPECT_EQ(object.find("originId"), nullptr);
    }
    EXPECT_EQ(cloned.objects.at("one_wrf-big_run2").at("own").number(), 7);
    EXPECT_EQ(cloned.target_of("tag"), "hpc");
}

TEST(DashboardClone, RenamesEachNodeOnceAndLeavesSettingsAlone) {
    const Cloned cloned = clone_for({"n10.site", "n11.site"});
    EXPECT_THAT(cloned.chart_titles(), ElementsAre("CPU of n10", "CPU of n11"));
    const Node& first = cloned.objects.at("one_wrf-big_run2").at("attributes");
    EXPECT_EQ(source_of(first).at("query").at("query").text(), R"(node.keyword:"n10.site")");
    EXPECT_EQ(first.at("visState").text(), R"({"type":"n1"})");
    const Node& column = cloned.panels[2].at("embeddableConfig").at("attributes").at("columns").items()[0];
    EXPECT_EQ(column.at("label").text(), "n10");
    EXPECT_EQ(column.at("filter").at("query").text(), R"(node:"n10.site")");
}

TEST(DashboardClone, GivesFurtherNodesPanelsOfTheirOwn) {
    const Cloned cloned = clone_for({"a", "b", "c", "d", "e"});
    EXPECT_THAT(cloned.chart_titles(), ElementsAre("CPU of a", "CPU of b", "CPU of c", "CPU of d", "CPU of e"));
    std::set<std::string> indices;
    for (const Node& panel : cloned.panels) {
        indices.insert(panel.at("gridData").at("i").text());
    }
    EXPECT_EQ(indices.size(), 5 + 3 + 1);
    const Node& last = cloned.panels.back();
    EXPECT_EQ(last.at("gridData").at("y").number(), 35);
    EXPECT_EQ(cloned.target_of(last.at("panelIndex").text() + ":layer"), "pattern_wrf-big_run2");
    EXPECT_EQ(last.at("embeddableConfig").at("attributes").at("columns").items()[1].at("label").text(), "no-node");
}

TEST(DashboardClone, DropsThePanelsOfNodesThatTheRunLacks) {
    const Cloned cloned = clone_for({"a"});
    EXPECT_THAT(cloned.chart_titles(), ElementsAre("CPU of a"));
    EXPECT_EQ(cloned.target_of("b:panel_b"), "");
}

TEST(DashboardClone, SaysWhenThereAreTooManyNodesToDraw) {
    EXPECT_THAT(clone_for(std::vector<std::string>(1000, "n")).clone.warnings, ElementsAre(HasSubstr("of 1000 nodes")));
}

TEST(DashboardClone, FindsTheBasesSessionInItsTitleOrItsFilter) {
    EXPECT_THAT(hints_of(two_nodes()).sessions, ElementsAre("bert-tuning_run1"));
    const Clone first = clone_dashboard(two_nodes(), {"a - b", "runs", {{"x", "y"}}});
    const BaseDashboard base{first.id, first.objects, "a - b", {"x", "y"}};
    EXPECT_THAT(hints_of(base).sessions, ElementsAre("a - b"));
    const Cloned second = clone_for({"p", "q"}, base);
    EXPECT_EQ(second.attributes.at("title").text(), "System Overview - wrf-big_run2");
    EXPECT_EQ(source_of(second.attributes).at("filter").items().size(), 2);
}

TEST(DashboardClone, RefusesAnExportOfAnotherShape) {
    for (const char* objects : {"<html>", R"({"exportedCount":0})", R"({"type":"dashboard","id":"base"})",
                                R"({"type":"dashboard","id":"base","attributes":{"panelsJSON":"[3]"}})"}) {
        EXPECT_THROW(clone_dashboard({"base", objects}, {}), Error) << objects;
    }
}

TEST(DashboardClone, NewNamesStayTextInQueries) {
    Renaming renaming;
    renaming.add("n1", R"(a"b\)");
    EXPECT_EQ(renaming.for_queries().apply(R"(node:"n1" or n12 or xn1)"), R"(node:"a\"b\\" or n12 or xn1)");
}

TEST(BuiltinDashboard, RefersOnlyToItsOwnObjectsAndToMappedFields) {
    const Cloned builtin{{std::string(builtin_dashboard_id), builtin_dashboard(), {}}};
    EXPECT_EQ(builtin.chart_titles().size(), builtin.objects.size() - 2);
    const Node fields = parse_json(builtin.objects.at("iosage-traces").at("attributes").at("fields").text(), "fields");
    std::set<std::string> usable{""};
    for (const Node& field : fields.items()) {
        usable.insert(field.at("aggregatable").flag() ? field.at("name").text() : "");
    }
    for (const auto& [id, object] : builtin.objects) {
        if (object.at("type").text() == "visualization") {
            const Node state = parse_json(object.at("attributes").at("visState").text(), id);
            for (const Node& aggregation : state.at("aggs").items()) {
                EXPECT_THAT(usable, Contains(aggregation.at("params").text_or("field", "")));
            }
            EXPECT_EQ(source_of(object.at("attributes")).at("indexRefName").text(),
                      object.at("references").items().at(0).at("name").text());
        }
    }
}

TEST(DashboardServer, LinksToTheIdThatTheServerChose) {
    const DashboardsStandIn server([](const LocalRequest&) {
        return LocalResponse{200, R"({"success":true,"successResults":[{"type":"lens","id":"x","destinationId":"1"},
                                      {"type":"dashboard","id":"x","destinationId":"2"}]})"};
    });
    EXPECT_EQ(Dashboards(server_at(server.url() + "/kibana/"), "hpc", "", {}).publish({"x", "{}", {}}),
              server.url() + "/kibana/s/hpc/app/dashboards#/view/2");
    EXPECT_EQ(server.requests.at(0).target, "/kibana/s/hpc/api/saved_objects/_import?overwrite=true");
}

TEST(DashboardServer, ReadsTheFailureInAnImportThatAnswers200) {
    const DashboardsStandIn server([](const LocalRequest&) {
        return LocalResponse{200, R"({"success":false,"errors":[{"id":"cpu","error":{"type":"unsupported_type"}}]})"};
    });
    EXPECT_THAT(error_of([&] { Dashboards(server_at(server.url()), "", "", {}).publish({"x", "{}", {}}); }).cause(),
                HasSubstr("cpu: unsupported_type"));
}

TEST(DashboardServer, WarnsIfTheBasesRunIsNotLoaded) {
    const SearchStandIn server([](const LocalRequest&) { return LocalResponse{200, "{}"}; });
    const Server address = server_at(server.url());
    Connection connection(address, {});
    BaseDashboard base{"base", two_nodes().objects};
    EXPECT_THAT(find_base_run(base, connection), ElementsAre(HasSubstr("bert-tuning_run1")));
}

} // namespace
} // namespace iosage::testing::clone_test
