#include "fleet/peers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/calendar.h"
#include "base/hash.h"
#include "base/secrets.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "detect/finding.h"
#include "fleet/job_row.h"

namespace iosage::fleet {
namespace {

/// A median of fewer says little; asking for more falls back to less similar jobs.
constexpr std::size_t fewest_peers = 5;

constexpr std::uint32_t diagnosed_bit = 63;

std::uint64_t start_in(std::string_view key) {
    return hash_text(start_in_key(key));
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

std::uint64_t mount_hash(std::string_view mount) {
    return mount.empty() ? 0 : hash_text(mount);
}

/// For a file system on which too few applications have run to learn its rates.
void add_rate_of_peers(std::vector<const Peer*> peers, const std::string& mount, double processes,
                       std::vector<LearnedRate>& rates) {
    std::erase_if(peers, [own = mount_hash(mount)](const Peer* peer) {
        return peer->file_system != 0 && peer->file_system != own;
    });
    const std::vector<double> throughputs = known(peers, &Peer::throughput);
    for (const bool is_writing : {true, false}) {
        const auto is_learned = [&](const LearnedRate& rate) {
            return rate.mount == mount && rate.is_writing == is_writing;
        };
        if (throughputs.size() >= fewest_peers && std::ranges::none_of(rates, is_learned)) {
            rates.push_back({mount, is_writing, processes, median(throughputs).value_or(0)});
        }
    }
}

} // namespace

PeerFinder::PeerFinder(const std::string& store_path) {
    const MoreColumns more{{"throughput", "dropped"}, [this](const JobRow& row, const Run& run, const Runs& /*all*/) {
                               add_peer(row, run);
                               return true;
                           }};
    keep_history(study_history(read_runs(Store(store_path, Store::Access::read), {}, more)));
}

void PeerFinder::keep_history(const History& history) {
    const Runs& runs = history.runs;
    std::ranges::transform(history.rates, std::back_inserter(rates_), &StorageRate::learned);
    for (const SlowHours& hours : history.slow_hours) {
        slow_hours_.emplace_back(runs.file_systems[hours.file_system], hours);
    }
    for (const Regression& regression : history.regressions) {
        for (const std::uint32_t number : regression.programs) {
            const Program& program = runs.programs[number];
            regressions_.try_emplace(
                {std::string(runs.users[program.user]), std::string(runs.applications[program.application])},
                regression);
        }
    }
}

void PeerFinder::add_history(const detect::JobView& job, const detect::Diagnosis& diagnosis,
                             diagnose::Peers& peers) const {
    const double start = diagnosis.job.start_time.value_or(0);
    const std::string mount = file_system_of(job, diagnosis);
    for (const auto& [file_system, hours] : slow_hours_) {
        if (file_system == mount && start < hours.end_time &&
            start + diagnosis.job.runtime_seconds.value_or(0) > hours.start_time) {
            peers.notes.push_back(fmt::format("this job ran while its file system was slow for {}, whose I/O took {} "
                                              "as long as usual {}. That part of "
                                              "its time is the storage's fault, so judge the program by another run",
                                              format_count(hours.users, "user"), format_factor(hours.factor),
                                              describe_hours(hours)));
        }
    }
    const auto slower =
        regressions_.find({printable(user_of(job.profile())), printable(application_of(job.profile().job))});
    if (slower != regressions_.end() && day_of(start) >= slower->second.day) {
        const bool is_everyone = slower->second.scope == Regression::Scope::file_system;
        peers.notes.push_back(fmt::format(
            "since {}, {} has taken {} as long for its I/O as before", format_day(slower->second.day),
            is_everyone ? "what runs on this file system" : "this application", format_factor(slower->second.factor)));
    }
}

void PeerFinder::add_peer(const JobRow& row, const Run& run) {
    enum { throughput = run_column::count, dropped };
    if (!row.text(dropped).empty()) {
        return;
    }
    std::string_view text = row.text(run_column::patterns);
    std::uint64_t patterns = text.empty() ? 0 : std::uint64_t{1} << diagnosed_bit;
    while (const auto pattern = take_pattern(text)) {
        patterns |= std::uint64_t{1} << std::min(patterns_.number_of(pattern->name), diagnosed_bit);
    }
    const auto number = [&](int column) { return static_cast<float>(row.number(column)); };
    jobs_.push_back(
        {hash_text(run.key_text()), start_in(run.key_text()), hash_text(row.text(run_column::application)),
         mount_hash(row.text(run_column::file_system)), patterns, number(run_column::processes),
         number(run_column::bytes_read) + number(run_column::bytes_written), number(throughput),
         run.seconds > 0 ? std::min(number(run_column::io_seconds) / static_cast<float>(run.seconds), 1.0F) : NAN});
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
    diagnose::Peers result{.throughput = throughput_of(job.profile()), .rates = rates_};
    add_history(job, diagnosis, result);
    if (summary.io_seconds && summary.runtime_seconds.value_or(0) > 0) {
        result.io_share = std::min(1.0, *summary.io_seconds / summary.runtime_seconds.value_or(1));
    }
    const auto* peers = std::ranges::find_if(by_kind, [](auto& found) { return found.size() >= fewest_peers; });
    if (peers == by_kind.end()) {
        return result;
    }
    result.kind = static_cast<diagnose::Peers::Kind>(peers - by_kind.begin());
    result.jobs = peers->size();
    if (result.kind != diagnose::Peers::Kind::same_application) {
        add_rate_of_peers(*peers, file_system_of(job, diagnosis), static_cast<double>(summary.processes), result.rates);
    }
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
