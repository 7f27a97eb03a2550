#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "fleet/serve/views.h"

namespace iosage::serve {
namespace {

using Places = std::vector<std::uint32_t>;
using Job = JobIndex::Job;

/// Each costs a pass over the jobs.
constexpr std::size_t most_words = 8;
constexpr std::size_t most_brushes = 64;

Places brushed_members(const Clusters& clusters, const Request& request) {
    const fleet::JobTable& table = clusters.clustering.table;
    fleet::Rows rows = clusters.clustering.members(node_named(clusters.clustering, request.parameter("cluster")));
    const std::string_view text = request.parameter("brush");
    const std::vector<std::string_view> brushes = text.empty() ? std::vector<std::string_view>() : split(text, ',');
    for (const std::string_view brush : brushes) {
        const std::vector<std::string_view> parts = split(brush, ':');
        const auto low = parts.size() == 3 ? parse_real(parts[1]) : std::nullopt;
        const auto high = parts.size() == 3 ? parse_real(parts[2]) : std::nullopt;
        if (!low || !high || !(*low <= *high) || brushes.size() > most_brushes) {
            throw Refusal{400, "brush must be a list of at most 64 AXIS:LOW:HIGH, with commas between them"};
        }
        const auto feature = std::ranges::find(table.features, parts[0], &fleet::Feature::name);
        const bool is_speed = parts[0] == speed_axis;
        if (feature == table.features.end() && !is_speed) {
            throw Refusal{400, "a brush names no axis; /api/tree lists them"};
        }
        const auto place = static_cast<std::size_t>(feature - table.features.begin());
        // As floats, so that a bound which was copied from a job's value includes that job.
        std::erase_if(rows, [&, least = static_cast<float>(*low), most = static_cast<float>(*high)](std::uint32_t row) {
            const float value = is_speed ? table.jobs[row].speed : table.points()[row][place];
            return value < least || value > most;
        });
    }
    for (std::uint32_t& row : rows) {
        row = clusters.places[row];
    }
    return rows;
}

std::vector<char> names_containing(const std::vector<std::string>& names, std::string_view part) {
    std::vector<char> matches(names.size());
    std::ranges::transform(names, matches.begin(), [&](const auto& name) { return contains(lower_case(name), part); });
    return matches;
}

void keep_word(Places& places, const JobIndex& index, const std::string& word) {
    const std::vector<char> users = names_containing(index.users, word);
    const std::vector<char> applications = names_containing(index.applications, word);
    const auto id = parse_integer(word);
    std::erase_if(places, [&](std::uint32_t place) {
        const Job& job = index.jobs[place];
        return users[job.user] == 0 && applications[job.application] == 0 && (job.id < 0 || job.id != id) &&
               job.key_text() != word;
    });
}

std::size_t count_parameter(const Request& request, std::string_view name, std::size_t usual, std::size_t most) {
    const std::string_view text = request.parameter(name);
    const auto count = text.empty() ? usual : parse_unsigned(text);
    if (!count || *count > most) {
        throw Refusal{400, fmt::format("{} must be a whole number from 0 to {}", name, most)};
    }
    return *count;
}

/// What is unknown comes last.
float rank_of(const Job& job, std::string_view order) {
    const float rank = order == "recoverable" ? job.recoverable_seconds * job.processes
                                              : (order == "bytes" ? job.bytes : -job.throughput);
    return std::isnan(rank) ? -INFINITY : rank;
}

} // namespace

std::uint32_t node_named(const fleet::Clustering& clustering, std::string_view text) {
    const auto node = parse_unsigned(text);
    if (!node || *node >= clustering.tree.size()) {
        throw Refusal{404, "there is no such cluster; /api/tree lists them"};
    }
    return static_cast<std::uint32_t>(*node);
}

Places select_jobs(const Snapshot& snapshot, const Request& request) {
    const JobIndex& index = snapshot.need(snapshot.index);
    Places places;
    if (!request.parameter("cluster").empty()) {
        places = brushed_members(snapshot.need(snapshot.clusters), request);
    } else if (!request.parameter("brush").empty()) {
        throw Refusal{400, "a brush needs a cluster; 0 is that of all clustered jobs"};
    } else {
        places.resize(index.jobs.size());
        std::iota(places.begin(), places.end(), 0U);
    }
    if (const std::string_view user = request.parameter("user"); !user.empty()) {
        std::erase_if(places, [&](std::uint32_t place) { return index.users[index.jobs[place].user] != user; });
    }
    if (const std::string_view name = request.parameter("application"); !name.empty()) {
        std::erase_if(places,
                      [&](std::uint32_t place) { return index.applications[index.jobs[place].application] != name; });
    }
    const std::vector<std::string_view> words = split_words(request.parameter("q"));
    if (words.size() > most_words) {
        throw Refusal{400, fmt::format("a search can have at most {} words", most_words)};
    }
    for (const std::string_view word : words) {
        keep_word(places, index, lower_case(word));
    }
    return places;
}

Places page_of(const JobIndex& index, Places places, const Request& request) {
    const std::size_t first = std::min(count_parameter(request, "offset", 0, UINT32_MAX), places.size());
    const std::size_t end = std::min(first + count_parameter(request, "limit", 25, 1000), places.size());
    const auto at = [](auto& list, std::size_t place) { return list.begin() + static_cast<std::ptrdiff_t>(place); };
    const std::string_view order = request.parameter("sort");
    if (order.empty() || order == "newest") {
        std::ranges::reverse(places);
        return {at(places, first), at(places, end)};
    }
    if (order != "recoverable" && order != "bytes" && order != "slowest") {
        throw Refusal{400, "sort must be newest, recoverable, bytes or slowest"};
    }
    // The place breaks ties, so that pages neither overlap nor leave gaps.
    std::vector<std::pair<float, std::uint32_t>> ranked;
    ranked.reserve(places.size());
    for (const std::uint32_t place : places) {
        ranked.emplace_back(rank_of(index.jobs[place], order), place);
    }
    std::nth_element(ranked.begin(), at(ranked, end), ranked.end(), std::greater());
    std::nth_element(ranked.begin(), at(ranked, first), at(ranked, end), std::greater());
    std::sort(at(ranked, first), at(ranked, end), std::greater());
    Places page(end - first);
    std::transform(at(ranked, first), at(ranked, end), page.begin(), [](const auto& entry) { return entry.second; });
    return page;
}

} // namespace iosage::serve
