#include "diagnose/report/peers_report.h"

#include <fmt/format.h>

#include "base/units.h"

namespace iosage::diagnose {

void write_peers(render::Document& page, const Peers& peers) {
    if (peers.jobs == 0) {
        page.paragraph("The store has too few jobs of this application, or of this size, to compare it with.");
        return;
    }
    constexpr std::array<std::string_view, 3> kinds{"of the same application and about this size",
                                                    "of the same application, at any size",
                                                    "of about this size, from any application"};
    page.heading(
        fmt::format("Among {} {}", format_count(peers.jobs, "job"), kinds[static_cast<std::size_t>(peers.kind)]));
    if (peers.throughput && peers.median_throughput && peers.faster_than) {
        page.item(fmt::format("{}/s, faster than {} of them; their median is {}/s", format_bytes(*peers.throughput),
                              format_share(*peers.faster_than), format_bytes(*peers.median_throughput)));
    }
    if (peers.io_share && peers.median_io_share) {
        page.item(fmt::format("I/O takes {} of the run; their median is {}", format_share(*peers.io_share),
                              format_share(*peers.median_io_share)));
    }
    for (const auto& [pattern, share] : peers.pattern_shares) {
        page.item(fmt::format("{} of them show {}", format_share(share), pattern));
    }
    page.gap();
}

void write_peers_json(JsonWriter& json, const std::optional<Peers>& peers) {
    if (!peers) {
        json.null();
        return;
    }
    constexpr std::array<std::string_view, 3> kinds{"application_and_size", "application", "size"};
    json.begin_object().field("jobs", peers->jobs);
    json.field("chosen_by",
               peers->jobs > 0 ? std::optional(kinds[static_cast<std::size_t>(peers->kind)]) : std::nullopt);
    json.field("throughput", peers->throughput).field("median_throughput", peers->median_throughput);
    json.field("faster_than", peers->faster_than).field("io_share", peers->io_share);
    json.field("median_io_share", peers->median_io_share).key("patterns").begin_object();
    for (const auto& [pattern, share] : peers->pattern_shares) {
        json.field(pattern, share);
    }
    json.end_object().end_object();
}

} // namespace iosage::diagnose
