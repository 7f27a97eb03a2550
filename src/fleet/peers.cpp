#include "fleet/peers.h"

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "base/secrets.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/unicode.h"
#include "detect/finding.h"
#include "fleet/job_row.h"

namespace iosage::fleet {
namespace {

/// A median of fewer says little; asking for more falls back to less similar jobs.
constexpr std::size_t fewest_peers = 5;

constexpr std::size_t key_time_digits = 9;
constexpr std::uint32_t diagnosed_bit = 63;

std::uint64_t start_in(std::string_view key) {
    return hash_text(key.substr(0, key_time_digits));
}

bool is_within(double factor, double a, double b) {
    return a <= factor * b && b <= factor * a;
}

std::vector<double> known(const std::vector<const Peer*>& peers, float Peer::* figure) {
    std::vector<double> values;
    for (const Peer* peer : peers) {
        if (std::isfinite(peer->*figure)) {
            values.push_back(peer->*figure);
        }
    }
    return values;
}

} // namespace

PeerFinder::PeerFinder(const std::string& store_path) {
    const Store store(store_path, Store::Access::read);
    auto rows = store.database().query("SELECT key, application, patterns, processes, bytes_read + bytes_written, "
                                       "throughput, io_seconds / runtime_seconds FROM jobs WHERE dropped IS NULL");
    while (rows.next()) {
        std::string_view text = rows.text(2);
        std::uint64_t patterns = text.empty() ? 0 : std::uint64_t{1} << diagnosed_bit;
        while (const auto pattern = take_pattern(text)) {
            patterns |= std::uint64_t{1} << std::min(patterns_.number_of(pattern->name), diagnosed_bit);
        }
        const auto number = [&](int column) { return static_cast<float>(rows.number(column)); };
        jobs_.push_back({hash_text(rows.text(0)), start_in(rows.text(0)), hash_text(rows.text(1)), patterns, number(3),
                         number(4), number(5), std::min(number(6), 1.0F)});
    }
}

diagnose::Peers PeerFinder::compare(const detect::JobView& job, const detect::Diagnosis& diagnosis) const {
    const detect::JobSummary& summary = diagnosis.job;
    const std::string own_key = key_of(job.profile());
    const std::uint64_t key = hash_text(own_key);
    // The store's key is of the command as it was recorded, so such a job is known by its start.
    const bool lacks_key = contains(summary.command, removed_mark);
    const std::uint64_t application = hash_text(printable(application_of(job.profile().job)));
    const double bytes = summary.bytes_read.value_or(0) + summary.bytes_written.value_or(0);
    std::array<std::vector<const Peer*>, 3> by_kind;
    for (const Peer& peer : jobs_) {
        const bool is_same = peer.application == application && !summary.program.empty();
        const bool is_alike =
            is_within(2, peer.processes, static_cast<double>(summary.processes)) && is_within(4, peer.bytes, bytes);
        const std::array fits{is_same && is_alike, is_same, is_alike};
        const bool is_itself = peer.key == key || (lacks_key && fits[0] && peer.start == start_in(own_key));
        for (std::size_t kind = 0; kind < fits.size() && !is_itself; ++kind) {
            if (fits[kind]) {
                by_kind[kind].push_back(&peer);
            }
        }
    }
    diagnose::Peers result{.throughput = throughput_of(job.profile())};
    if (summary.io_seconds && summary.runtime_seconds.value_or(0) > 0) {
        result.io_share = std::min(1.0, *summary.io_seconds / summary.runtime_seconds.value_or(1));
    }
    const auto* peers = std::ranges::find_if(by_kind, [](auto& found) { return found.size() >= fewest_peers; });
    if (peers == by_kind.end()) {
        return result;
    }
    result.kind = static_cast<diagnose::Peers::Kind>(peers - by_kind.begin());
    result.jobs = peers->size();
    const std::vector<double> rates = known(*peers, &Peer::throughput);
    result.median_throughput = median(rates);
    result.median_io_share = median(known(*peers, &Peer::io_share));
    if (result.throughput && !rates.empty()) {
        const auto slower = std::ranges::count_if(rates, [&](double rate) { return rate < result.throughput; });
        result.faster_than = static_cast<double>(slower) / static_cast<double>(rates.size());
    }
    const auto count_with = [&](std::uint32_t bit) {
        return static_cast<double>(
            std::ranges::count_if(*peers, [&](const Peer* peer) { return (peer->patterns >> bit & 1U) != 0; }));
    };
    const double diagnosed = count_with(diagnosed_bit);
    for (const detect::Finding& finding : diagnosis.findings) {
        if (const std::uint32_t bit = patterns_.find(finding.id).value_or(diagnosed_bit);
            diagnosed > 0 && !finding.id.starts_with(detect::slow_target_id)) {
            result.pattern_shares.emplace_back(finding.id, bit < diagnosed_bit ? count_with(bit) / diagnosed : 0);
        }
    }
    return result;
}

} // namespace iosage::fleet
