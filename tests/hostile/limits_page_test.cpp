#include <fmt/format.h>

#include <map>

#include "base/input_file.h"
#include "base/limits.h"
#include "base/text.h"
#include "common/checks.h"
#include "common/files.h"
#include "core/events.h"

namespace iosage::testing::limits_page_test {
namespace {

using Listing = std::map<std::string, std::string>;

#define BYTES(name) {#name, format_bytes(static_cast<double>(limits::name))}
#define COUNT(name) {#name, format_count(limits::name)}

Listing in_code() {
    return {COUNT(processes),
            BYTES(inflated_region_bytes),
            COUNT(inflation_ratio),
            BYTES(inflation_grace_bytes),
            BYTES(spooled_bytes),
            BYTES(line_bytes),
            COUNT(lustre_components),
            COUNT(lustre_stripes),
            COUNT(heatmap_bins),
            COUNT(stack_frames),
            COUNT(stack_steps),
            COUNT(calls_per_rank),
            BYTES(document_bytes),
            COUNT(document_depth),
            COUNT(document_values),
            COUNT(missing_cells),
            COUNT(tree_depth),
            COUNT(condition_bytes),
            COUNT(workflow_tasks),
            BYTES(nextflow_report_bytes),
            BYTES(job_file_bytes),
            BYTES(setting_name_bytes),
            COUNT(replayed_commands),
            BYTES(found_job_file_bytes),
            COUNT(found_job_files),
            BYTES(parsed_source_bytes),
            COUNT(job_folder_depth),
            COUNT(job_folder_entries),
            COUNT(copied_folder_entries),
            COUNT(reply_headers),
            BYTES(search_reply_bytes),
            BYTES(reply_bytes),
            BYTES(largest_transfer),
            COUNT(forecast_calls),
            COUNT(forecast_pieces),
            COUNT(forecast_names),
            COUNT(forecast_cycles),
            {"longest_time", format_count(to_seconds(limits::longest_time) / 86'400, "day")}};
}

/// From the rows "| what | limit | `name` |".
Listing on_page() {
    const std::string page = read_file(source_path("docs/limits.md"));
    Listing listing;
    for (const std::string_view line : split(page, '\n')) {
        if (const std::vector<std::string_view> cells = split(line, '|'); line.ends_with("` |") && cells.size() > 3) {
            listing[std::string(split(cells[3], '`').at(1))] = trim(cells[2]);
        }
    }
    return listing;
}

TEST(LimitsPage, GivesTheValuesThatTheCodeHas) {
    EXPECT_EQ(on_page(), in_code());
}

TEST(LimitsPage, LeavesOutNothingOfTheHeader) {
    const std::string header = read_file(source_path("src/base/limits.h"));
    std::vector<std::string> names;
    for (const std::string_view line : split(header, '\n')) {
        if (line.starts_with("inline constexpr")) {
            names.emplace_back(split_words(line).at(3));
        }
    }
    ASSERT_THAT(names, Contains("processes"));
    const Listing page = on_page();
    std::erase_if(names, [&](const std::string& name) { return page.contains(name); });
    EXPECT_THAT(names, IsEmpty());
}

} // namespace
} // namespace iosage::testing::limits_page_test
