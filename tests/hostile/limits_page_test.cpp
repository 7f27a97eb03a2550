#include <fmt/format.h>

#include <map>

#include "base/input_file.h"
#include "base/limits.h"
#include "base/text.h"
#include "forecast/burst_model.h"
#include "forecast/call_model.h"
#include "net/http.h"
#include "support/checks.h"
#include "support/files.h"

namespace iosage::testing {
namespace {

using Listing = std::map<std::string, std::string>;

#define BYTES(space, name) {#name, format_bytes(static_cast<double>(space::name))}
#define COUNT(space, name) {#name, format_count(space::name)}

Listing in_code() {
    return {COUNT(limits, processes),
            BYTES(limits, inflated_region_bytes),
            COUNT(limits, inflation_ratio),
            BYTES(limits, inflation_grace_bytes),
            BYTES(limits, spooled_bytes),
            BYTES(limits, line_bytes),
            COUNT(limits, lustre_components),
            COUNT(limits, lustre_stripes),
            COUNT(limits, heatmap_bins),
            COUNT(limits, stack_frames),
            COUNT(limits, calls_per_rank),
            BYTES(limits, document_bytes),
            COUNT(limits, document_depth),
            COUNT(limits, document_values),
            COUNT(limits, missing_cells),
            COUNT(limits, tree_depth),
            COUNT(limits, condition_bytes),
            COUNT(limits, workflow_tasks),
            BYTES(limits, job_file_bytes),
            BYTES(limits, setting_name_bytes),
            COUNT(limits, replayed_commands),
            BYTES(limits, found_job_file_bytes),
            COUNT(limits, found_job_files),
            COUNT(limits, job_folder_depth),
            COUNT(limits, job_folder_entries),
            COUNT(limits, copied_folder_entries),
            COUNT(limits, reply_headers),
            BYTES(limits, search_reply_bytes),
            BYTES(net, most_response_bytes),
            BYTES(iosage, largest_transfer),
            COUNT(forecast, most_kept_calls),
            COUNT(forecast, most_pieces),
            COUNT(forecast, most_model_names),
            COUNT(forecast, most_kept_cycles),
            {"longest_time", format_count(to_seconds(longest_time) / 86'400, "day")}};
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
} // namespace iosage::testing
