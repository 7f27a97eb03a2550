#include "diagnose/probe/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "base/calendar.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/hash.h"
#include "base/output_file.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/unfinished.h"
#include "core/file_system.h"
#include "diagnose/probe/exercises.h"
#include "trace/launch/kernel_files.h"
#include "trace/preload/trace_file.h"

namespace iosage::probe {
namespace {

constexpr std::size_t rounds_per_measure = 5;
/// On slow storage a measure stops after this many rounds' time, which keeps all 13 under a minute.
constexpr double patience_in_rounds = 11;
/// More would only cost inodes, and time to remove them.
constexpr std::int64_t most_files_per_round = 1000;
constexpr std::int64_t most_small_requests = 16'384;
constexpr std::int64_t everyone = -1;

/// "FOLDER", or "FOLDER\0EXERCISE COUNT NUMBER RANK". The first asks for the rank's host, if it sees the folder.
std::string do_task(std::string_view task, std::int64_t rank, std::int64_t ranks) {
    const std::vector<std::string_view> parts = split(task, '\0');
    const std::string folder(parts[0]);
    if (parts.size() == 1) {
        return is_folder(folder) ? std::string(trace::node_name().view()) : "";
    }
    const std::vector<std::string_view> words = split_words(parts[1]);
    const auto number = [&](std::size_t index) { return parse_integer(words.at(index)).value_or(0); };
    const bool is_mine = number(3) == everyone || number(3) == rank;
    return fmt::to_string(
        is_mine ? run_round(folder, {static_cast<Exercise>(number(0)), number(1), number(2), rank, ranks}) : 0);
}

class ProbeFolder {
public:
    explicit ProbeFolder(const std::string& parent) : path_(parent + "/iosage-probe-XXXXXX") {
        const Uninterrupted until_noted;
        if (::mkdtemp(path_.data()) == nullptr) {
            throw system_error(parent, "make a folder in", errno);
        }
        note_unfinished(path_);
    }
    ProbeFolder(const ProbeFolder&) = delete;
    ProbeFolder& operator=(const ProbeFolder&) = delete;
    ~ProbeFolder() {
        remove_tree(path_);
        forget_unfinished(path_);
    }

    [[nodiscard]] const std::string& path() const { return path_; }

private:
    std::string path_;
};

class Prober {
public:
    Prober(const ProbeRequest& request, const std::string& place, mpi::Team* team)
        : request_(request), team_(team), ranks_(team == nullptr ? 1 : static_cast<std::int64_t>(team->size())),
          folder_(place) {
        const Job here{.mounts = MountTable(launch::mount_lines())};
        const FileSystem system = FileSystems(here).of(place);
        result_.profile = {std::string(system.path), std::string(system.type), "",
                           static_cast<double>(std::time(nullptr)), ranks_};
        meet_ranks(place);
        set_budget(place);
    }

    ProbeResult run() && {
        measure_names();
        measure_requests();
        if (ranks_ > 1) {
            measure_rates(everyone, StorageMeasure::write_rate_of_all, StorageMeasure::read_rate_of_all);
        }
        if (result_.profile.nodes > 1) {
            measure_sharing();
        } else if (is_shared(storage_kind(result_.profile.type))) {
            warn("one node cannot empty its cache of names, so an open and a stat may cost more than this; under a "
                 "launcher with two nodes, the probe measures them cold, and also the cost of sharing a file");
        }
        return std::move(result_);
    }

private:
    void warn(std::string text) { result_.profile.warnings.push_back(std::move(text)); }

    std::vector<std::string> ask_all(const std::string& task) {
        const auto work = [this](std::string_view own) { return do_task(own, 0, ranks_); };
        return team_ == nullptr ? std::vector{work(task)} : team_->ask_all(task, work);
    }

    void meet_ranks(const std::string& place) {
        const std::vector<std::string> hosts = ask_all(folder_.path());
        if (const auto blind = std::ranges::find(hosts, ""); blind != hosts.end()) {
            throw Error(ErrorKind::invalid, place,
                        fmt::format("rank {} does not share this folder", blind - hosts.begin()),
                        "name a folder that all nodes share, or probe a local disk from one node");
        }
        result_.profile.host = hosts[0];
        result_.profile.nodes = std::ssize(std::set(hosts.begin(), hosts.end()));
        stranger_ =
            (std::ranges::find_if(hosts, [&](const auto& host) { return host != hosts[0]; }) - hosts.begin()) % ranks_;
    }

    void set_budget(const std::string& place) {
        std::error_code ignored;
        const std::filesystem::space_info space = std::filesystem::space(place, ignored);
        // Some file systems do not say, and show a size of 0.
        const double quarter_of_free = space.capacity == 0 ? INFINITY : static_cast<double>(space.available) / 4;
        budget_ = static_cast<std::int64_t>(std::min(request_.budget_bytes, quarter_of_free));
        if (const auto least = static_cast<double>(ranks_ * large_request); static_cast<double>(budget_) < least) {
            throw Error(ErrorKind::limit, place,
                        fmt::format("the probe needs {}, and may take only {}", format_bytes(least),
                                    format_bytes(static_cast<double>(budget_))),
                        request_.budget_bytes < least ? "raise --budget"
                                                      : "it takes at most a quarter of the free space; make room");
        }
    }

    /// The slowest rank's seconds.
    double round(Exercise exercise, std::int64_t count, std::int64_t rank) {
        double slowest = 1e-9;
        const std::string task =
            fmt::format("{}{}{} {} {} {}", folder_.path(), '\0', static_cast<int>(exercise), count, number_, rank);
        for (const std::string& answer : ask_all(task)) {
            slowest = std::max(slowest, parse_real(answer).value_or(0));
        }
        return slowest;
    }

    /// In a new file. The old one goes first, which keeps to the budget.
    double write_round(Exercise exercise, std::int64_t count, std::int64_t size, std::int64_t rank) {
        round(Exercise::clear, 0, everyone);
        result_.most_bytes =
            std::max(result_.most_bytes, static_cast<double>(count * size * (rank == everyone ? ranks_ : 1)));
        return round(exercise, count, rank);
    }

    /// Finds the count that fills a round, up to `most`, and then keeps the values of several rounds. Returns the
    /// count.
    std::int64_t measure(StorageMeasure measure, std::int64_t most,
                         const std::function<double(std::int64_t)>& value_of) {
        std::vector<double> values;
        std::int64_t count = 1;
        const Stopwatch all;
        while (values.size() < rounds_per_measure &&
               (values.empty() || all.seconds() < patience_in_rounds * request_.round_seconds)) {
            ++number_;
            const Stopwatch clock;
            const double value = value_of(count);
            const double growth = request_.round_seconds / clock.seconds();
            if (growth > 2 && count < most && all.seconds() < patience_in_rounds * request_.round_seconds / 2) {
                count = std::min(most, static_cast<std::int64_t>(static_cast<double>(count) * std::min(growth, 8.0)));
                values.clear();
            } else {
                values.push_back(value);
            }
        }
        const auto [lowest, highest] = std::ranges::minmax(values);
        result_.profile.measures[static_cast<std::size_t>(measure)] = {median(values).value_or(0), lowest, highest,
                                                                       std::ssize(values)};
        if (request_.on_progress) {
            request_.on_progress(++done_, storage_measure_names.size() - (result_.profile.nodes > 1 ? 0
                                                                          : ranks_ > 1              ? 1
                                                                                                    : 3));
        }
        return count;
    }

    void measure_names() {
        const auto each = [](double seconds, std::int64_t count) { return seconds / static_cast<double>(count); };
        measure(StorageMeasure::create, most_files_per_round,
                [&](std::int64_t count) { return each(round(Exercise::create, count, 0), count); });
        for (const auto& [name, exercise] :
             {std::pair(StorageMeasure::open, Exercise::open), std::pair(StorageMeasure::stat, Exercise::stat)}) {
            // Another node has nothing of the files in its cache.
            measure(name, most_files_per_round, [&, exercise = exercise](std::int64_t count) {
                round(Exercise::prepare, count, 0);
                return each(round(exercise, count, stranger_), count);
            });
        }
    }

    void measure_rates(std::int64_t rank, StorageMeasure writing, StorageMeasure reading) {
        const std::int64_t bytes_each = large_request * (rank == everyone ? ranks_ : 1);
        const auto rate = [&](std::int64_t count, double seconds) {
            return static_cast<double>(count * bytes_each) / seconds;
        };
        const std::int64_t written = measure(writing, budget_ / bytes_each, [&](std::int64_t count) {
            return rate(count, write_round(Exercise::large_write, count, large_request, rank));
        });
        measure(reading, written,
                [&](std::int64_t count) { return rate(count, round(Exercise::large_read, count, rank)); });
        // A sync and the ranks' start weigh on a shorter round.
        const double seconds =
            static_cast<double>(written * bytes_each) / result_.profile[writing].value_or(Spread()).median;
        if (seconds < request_.round_seconds / 6 && written == budget_ / bytes_each) {
            warn(fmt::format(
                "the large writes of {} used up the budget at once; with a larger --budget their rate may be higher",
                rank == everyone ? "all processes" : "one process"));
        }
    }

    void measure_requests() {
        using enum StorageMeasure;
        measure_rates(0, write_rate, read_rate);
        const std::int64_t most = std::min(most_small_requests, budget_ / small_request);
        for (const auto& [name, exercise] :
             {std::pair(small_read, Exercise::small_read), std::pair(small_write, Exercise::small_write)}) {
            measure(name, most, [&, exercise = exercise](std::int64_t count) {
                return round(exercise, count, 0) / static_cast<double>(count);
            });
        }
        for (const auto& [name, exercise] :
             {std::pair(cached_write, Exercise::cached_write), std::pair(cached_read, Exercise::cached_read),
              std::pair(sync, Exercise::sync)}) {
            measure(name, most, [&, exercise = exercise](std::int64_t count) {
                return write_round(exercise, count, small_request, 0) / static_cast<double>(count);
            });
        }
    }

    void measure_sharing() {
        measure(StorageMeasure::sharing_penalty, budget_ / ranks_ / shared_request, [&](std::int64_t count) {
            const double apart = write_round(Exercise::write_apart, count, shared_request, everyone);
            return write_round(Exercise::write_together, count, shared_request, everyone) / apart;
        });
    }

    const ProbeRequest& request_;
    mpi::Team* team_;
    std::int64_t ranks_;
    ProbeFolder folder_;
    /// A rank on another node than the first, or else the first.
    std::int64_t stranger_ = 0;
    std::int64_t budget_ = 0;
    std::int64_t number_ = 0;
    std::size_t done_ = 0;
    ProbeResult result_;
};

} // namespace

ProbeResult measure_storage(const ProbeRequest& request, mpi::Team* team) {
    std::error_code failure;
    const std::string place = std::filesystem::canonical(request.folder, failure);
    if (failure || !is_folder(place)) {
        throw Error(ErrorKind::not_found, request.folder, "there is no such folder",
                    "name a folder of yours on the storage that is to be measured");
    }
    const Stopwatch clock;
    ProbeResult result = Prober(request, place, team).run();
    result.seconds = clock.seconds();
    return result;
}

void help_measure(mpi::Team& team) {
    team.serve([&](std::string_view task) {
        return do_task(task, static_cast<std::int64_t>(team.rank()), static_cast<std::int64_t>(team.size()));
    });
}

SavedProfile save_profile(const StorageProfile& profile, bool is_rough) {
    const std::string folder = storage_profile_folder();
    if (folder.empty()) {
        throw Error(ErrorKind::not_found, "HOME", "there is no home folder to keep the profile in",
                    "set it, or save the profile with -o profile.json");
    }
    constexpr std::size_t longest_name = 100;
    // Nodes share a home, and each has its own local disks.
    const std::string place = (is_shared(storage_kind(profile.type)) ? profile.type : profile.host) + profile.mount;
    std::string name = place.substr(0, longest_name);
    std::ranges::replace_if(name, [](char c) { return !is_letter(c) && !is_digit(c); }, '-');
    const std::string path = fmt::format("{}/{}-{}.json", folder, name.substr(0, name.find_last_not_of('-') + 1),
                                         sha256(place).substr(0, 6));
    try {
        if (const StorageProfile old = read_storage_profile(path); is_rough || old.processes > profile.processes) {
            return {path, false};
        }
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
        // There is none, or none that can be used.
    }
    make_private_folders(folder);
    write_file(path, render_probe({profile}, render::Format::json, {}), private_mode);
    return {path};
}

} // namespace iosage::probe
