#include <fmt/format.h>

#include <array>

#include "base/text.h"
#include "export/search/connection.h"
#include "export/search/dashboards.h"
#include "export/search/index.h"

namespace iosage::search {
namespace {

constexpr std::string_view pattern_id = "iosage-traces";
constexpr std::string_view pattern_reference = "kibanaSavedObjectMeta.searchSourceJSON.index";
constexpr int panel_width = 24;
constexpr int panel_height = 13;
constexpr int most_terms = 16;

struct Panel {
    std::string_view id;
    std::string_view title;
    /// "histogram" and "line" run over time.
    std::string_view chart;
    std::string_view query;
    /// "count", or an aggregation of each of the fields.
    std::string_view measure;
    std::string_view fields;
    std::string_view split_by;
};

constexpr std::string_view calls = "systemcall:*";
constexpr std::array builtin_panels{
    Panel{"calls", "Calls by name", "histogram", calls, "count", "", "systemcall.keyword"},
    Panel{"types", "Calls by type", "histogram", calls, "count", "", "type.keyword"},
    Panel{"nodes", "Calls by node", "line", calls, "count", "", "node.keyword"},
    Panel{"bytes", "Bytes asked to read and write", "histogram",
          "systemcall.keyword:*read* or systemcall.keyword:*write*", "sum", "size", "systemcall.keyword"},
    Panel{"files", "Files with the most calls", "table", calls, "count", "", "file_path.keyword"},
    Panel{"runs", "Calls by run", "table", calls, "count", "", "session_name.keyword"},
    Panel{"cpu", "CPU (%)", "line", "usr:*", "avg", "usr sys wai", "node.keyword"},
    Panel{"memory", "Memory (bytes)", "line", "used:*", "avg", "used cach", "node.keyword"},
    Panel{"disk", "Local disks (bytes/s)", "line", "dsk_read:*", "avg", "dsk_read dsk_writ", "node.keyword"},
    Panel{"network", "Network and InfiniBand (bytes/s)", "line", "net_recv:* or ib_recv:*", "avg",
          "net_recv net_send ib_recv ib_send", "node.keyword"},
    Panel{"gpu", "GPU use (%)", "line", "utilization_gpu:*", "avg", "utilization_gpu", "node.keyword"},
    Panel{"gpu-memory", "GPU memory (MiB)", "line", "memory_used_mib:*", "avg", "memory_used_mib", "node.keyword"},
};

std::string list_of(const std::vector<std::string>& items) {
    return '[' + join(items, ",") + ']';
}

std::string reference(std::string_view name, std::string_view type, std::string_view id) {
    return fmt::format(R"({{"name":"{}","type":"{}","id":"{}"}})", name, type, id);
}

/// `version` tells a newer server which of its migrations to apply.
std::string saved_object(std::string_view type, std::string_view id, std::string_view version,
                         std::string_view attributes, const std::vector<std::string>& references) {
    return fmt::format(R"({{"type":"{0}","id":"{1}","attributes":{{{3}}},"references":{4},)"
                       R"("migrationVersion":{{"{0}":"{2}"}}}})"
                       "\n",
                       type, id, version, attributes, list_of(references));
}

std::string search_source(std::string_view query, std::string_view more) {
    const std::string source =
        fmt::format(R"({{"query":{{"query":"{}","language":"kuery"}},"filter":[]{}}})", query, more);
    return R"("kibanaSavedObjectMeta":{"searchSourceJSON":)" + json_string(source) + '}';
}

/// OpenSearch Dashboards does not always fetch the fields of an imported pattern, so they come with it.
std::string index_pattern() {
    std::vector<std::string> fields;
    const auto add = [&](std::string_view name, std::string_view stored_as) {
        const bool is_string = stored_as == "text" || stored_as == "keyword";
        const std::string_view other = stored_as.starts_with("date") ? "date" : "number";
        fields.push_back(fmt::format(R"({{"name":"{0}","type":"{1}","esTypes":["{2}"],"count":0,"scripted":false,)"
                                     R"("searchable":true,"aggregatable":{3},"readFromDocValues":{3}}})",
                                     name, is_string ? "string" : other, stored_as, stored_as != "text"));
    };
    for (const Field& field : index_fields()) {
        add(field.name, field.type);
        if (field.type == "text") {
            add(fmt::format("{}.keyword", field.name), "keyword");
        }
    }
    return saved_object("index-pattern", pattern_id, "7.6.0",
                        fmt::format(R"("title":"{}*","timeFieldName":"timestamp","fields":{})", index_prefix,
                                    json_string(list_of(fields))),
                        {});
}

std::string chart_parameters(const Panel& panel, const std::vector<std::string>& series) {
    if (panel.chart == "table") {
        return R"({"perPage":8,"showPartialRows":false,"showMetricsAtAllLevels":false,"showTotal":false})";
    }
    return fmt::format(
        R"({{"type":"{}","addLegend":true,"addTooltip":true,"legendPosition":"right","times":[],"grid":{{}},)"
        R"("categoryAxes":[{{"id":"CategoryAxis-1","type":"category","position":"bottom","show":true,"style":{{}},)"
        R"("scale":{{"type":"linear"}},"labels":{{"show":true,"filter":true}},"title":{{}}}}],)"
        R"("valueAxes":[{{"id":"ValueAxis-1","name":"LeftAxis-1","type":"value","position":"left","show":true,)"
        R"("style":{{}},"scale":{{"type":"linear","mode":"normal"}},"labels":{{"show":true}},"title":{{"text":""}}}}],)"
        R"("seriesParams":{}}})",
        panel.chart, list_of(series));
}

std::string visual_state(const Panel& panel) {
    std::vector<std::string> aggregations;
    const auto add = [&](std::string_view type, std::string_view schema, std::string_view parameters) {
        aggregations.push_back(fmt::format(R"({{"id":"{}","enabled":true,"type":"{}","schema":"{}","params":{{{}}}}})",
                                           aggregations.size() + 1, type, schema, parameters));
    };
    std::vector<std::string> series;
    for (const std::string_view field : split(panel.fields, ' ')) {
        const std::string_view label = field.empty() ? "Calls" : field;
        add(panel.measure, "metric",
            fmt::format(R"("customLabel":"{}"{})", label, field.empty() ? "" : R"(,"field":)" + json_string(field)));
        series.push_back(fmt::format(R"({{"show":true,"type":"{}","mode":"{}","data":{{"id":"{}","label":"{}"}},)"
                                     R"("valueAxis":"ValueAxis-1","drawLinesBetweenPoints":true,"showCircles":true}})",
                                     panel.chart, panel.chart == "line" ? "normal" : "stacked", aggregations.size(),
                                     label));
    }
    const bool is_table = panel.chart == "table";
    if (!is_table) {
        add("date_histogram", "segment", R"("field":"timestamp","interval":"auto","min_doc_count":1)");
    }
    add("terms", is_table ? "bucket" : "group",
        fmt::format(R"("field":"{}","size":{},"order":"desc","orderBy":"1")", panel.split_by, most_terms));
    return fmt::format(R"({{"title":"{}","type":"{}","params":{},"aggs":{}}})", panel.title, panel.chart,
                       chart_parameters(panel, series), list_of(aggregations));
}

std::string visualization(const Panel& panel, std::string_view id) {
    return saved_object(
        "visualization", id, "7.10.0",
        fmt::format(R"("title":"{}","description":"","version":1,"uiStateJSON":"{{}}","visState":{},{})", panel.title,
                    json_string(visual_state(panel)),
                    search_source(panel.query, R"(,"indexRefName":)" + json_string(pattern_reference))),
        {reference(pattern_reference, "index-pattern", pattern_id)});
}

} // namespace

std::string builtin_dashboard() {
    std::string objects = index_pattern();
    std::vector<std::string> places;
    std::vector<std::string> references;
    for (const Panel& panel : builtin_panels) {
        const std::string id = fmt::format("iosage-{}", panel.id);
        const auto number = static_cast<int>(places.size());
        objects += visualization(panel, id);
        places.push_back(
            fmt::format(R"({{"version":"7.10.0","panelIndex":"{0}","panelRefName":"panel_{0}",)"
                        R"("gridData":{{"x":{1},"y":{2},"w":{3},"h":{4},"i":"{0}"}},"embeddableConfig":{{}}}})",
                        number, number % 2 * panel_width, number / 2 * panel_height, panel_width, panel_height));
        references.push_back(reference(fmt::format("panel_{}", number), "visualization", id));
    }
    const std::string attributes =
        fmt::format(R"("title":"System Overview","description":"Calls and node metrics, loaded by iosage export",)"
                    R"("version":1,"timeRestore":true,"timeFrom":"now-1y","timeTo":"now","optionsJSON":{},)"
                    R"("panelsJSON":{},{})",
                    json_string(R"({"useMargins":true,"hidePanelTitles":false})"), json_string(list_of(places)),
                    search_source("", ""));
    return objects + saved_object("dashboard", builtin_dashboard_id, "7.9.3", attributes, references);
}

} // namespace iosage::search
