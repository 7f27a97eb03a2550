#include "diagnose/pictures.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "base/statistics.h"
#include "core/summarise/scan.h"
#include "detect/causes/rank_times.h"

namespace iosage::diagnose {
namespace {

constexpr std::int64_t most_bars = 256;

void add_rank_bars(const detect::JobView& job, const detect::FileList& files, const detect::Diagnosis& diagnosis,
                   Pictures& pictures) {
    const std::int64_t ranks = job.profile().job.processes;
    const std::vector<detect::RankTime> times = detect::time_by_rank(job.activity(), files);
    if (ranks < 2 || times.empty() || !job.activity().ranks_are_comparable || !job.profile().has_durations) {
        return;
    }
    const auto seconds_of = [](const detect::RankTime& time) { return time.data_seconds + time.metadata_seconds; };
    pictures.has_mean_ranks = times[0].rank < 0;
    const std::int64_t each = (ranks + most_bars - 1) / most_bars;
    for (std::int64_t first = 0; first < ranks; first += each) {
        pictures.ranks.push_back(
            {first, std::min(first + each, ranks) - 1, pictures.has_mean_ranks ? seconds_of(times[0]) : 0});
    }
    const auto bar_of = [&](std::int64_t rank) -> RankBar& {
        return pictures.ranks.at(static_cast<std::size_t>(rank / each));
    };
    for (const detect::RankTime& time : std::span(times).subspan(pictures.has_mean_ranks ? 1 : 0)) {
        bar_of(time.rank).seconds = std::max(bar_of(time.rank).seconds, seconds_of(time));
    }
    if (const detect::Finding* stragglers = diagnosis.find(detect::stragglers_id)) {
        for (const std::int64_t rank : stragglers->slow_ranks) {
            bar_of(rank).is_straggler = true;
        }
    }
}

/// Bytes by a cell of the grid and a process.
using CellBytes = std::map<std::pair<std::size_t, std::uint32_t>, std::int64_t>;

class OffsetObserver final : public PartObserver {
public:
    OffsetObserver(std::string_view path, const OffsetGrid& grid, const Catalogue& catalogue, CellBytes& all,
                   std::mutex& mutex)
        : path_(path), grid_(grid), catalogue_(catalogue), all_(all), mutex_(mutex) {}

    void see(std::span<const Event> events, std::span<const Placement> placements) override {
        for (std::size_t index = 0; index < events.size(); ++index) {
            const Event& event = events[index];
            const Placement& placement = placements[index];
            const std::int64_t offset = event.traits.is_known ? event.offset : placement.offset;
            if (is_storage(placement.call->layer) && is_transfer(placement.call->operation) && offset >= 0 &&
                event.size > 0 && is_wanted(event.file)) {
                mark(event, static_cast<double>(offset));
            }
        }
    }

    void finish() override {
        const std::lock_guard lock(mutex_);
        for (const auto& [key, bytes] : own_) {
            add_up(all_[{key.first, catalogue_.thread(key.second).process}], bytes);
        }
    }

private:
    bool is_wanted(std::uint32_t file) {
        if (file != last_file_) {
            last_file_ = file;
            is_last_wanted_ = catalogue_.file(file) == path_;
        }
        return is_last_wanted_;
    }

    void mark(const Event& event, double offset) {
        const auto place = [](double share, std::size_t count) {
            return static_cast<std::size_t>(
                std::clamp(share * static_cast<double>(count), 0.0, static_cast<double>(count - 1)));
        };
        const auto column_at = [&](Nanoseconds time) {
            return place(share_of(to_seconds(time) - grid_.start_seconds, grid_.end_seconds - grid_.start_seconds),
                         OffsetGrid::columns);
        };
        const double size = static_cast<double>(event.size) / std::max(event.count, 1U);
        const std::size_t top = place((offset + size - 1) / grid_.bytes, OffsetGrid::rows);
        const std::size_t last = column_at(event.start + event.duration / std::max(event.count, 1U));
        for (std::size_t row = place(offset / grid_.bytes, OffsetGrid::rows); row <= top; ++row) {
            for (std::size_t column = column_at(event.start); column <= last; ++column) {
                add_up(own_[{row * OffsetGrid::columns + column, event.thread}], event.size);
            }
        }
    }

    std::string_view path_;
    const OffsetGrid& grid_;
    const Catalogue& catalogue_;
    CellBytes& all_;
    std::mutex& mutex_;
    CellBytes own_;
    std::uint32_t last_file_ = Catalogue::no_file;
    bool is_last_wanted_ = false;
};

/// From the first read or write of the file to the last.
OffsetGrid frame_of(const Profile& profile, const detect::FileUse& file) {
    OffsetGrid grid{INFINITY, 0, file.size};
    for (const Module module : {Module::posix, Module::stdio}) {
        for (const Record record : profile.table(module)) {
            for (const std::string verb : {"F_READ", "F_WRITE"}) {
                const auto time = [&](const char* end) {
                    return record.seconds(info(module).word_of(verb + end).value_or(0));
                };
                if (record.id() == file.id && time("_END_TIMESTAMP") > 0) {
                    grid.start_seconds = std::min(grid.start_seconds, time("_START_TIMESTAMP"));
                    grid.end_seconds = std::max(grid.end_seconds, time("_END_TIMESTAMP"));
                }
            }
        }
    }
    return grid;
}

OffsetGrid offsets_in(const Profile& profile, const detect::FileUse& file, const Trace& events) {
    OffsetGrid grid = frame_of(profile, file);
    if (grid.end_seconds <= grid.start_seconds || grid.bytes <= 0) {
        return {};
    }
    CellBytes all;
    std::mutex mutex;
    const ObserverSource observer = [&](std::size_t /*part*/, const Catalogue& catalogue) {
        return std::make_unique<OffsetObserver>(file.name, grid, catalogue, all, mutex);
    };
    const std::vector<std::int64_t> ranks = rank_processes(scan(events, {observer}, 0).names.processes);
    std::vector<std::pair<std::int64_t, std::int64_t>> most(all.empty() ? 0 : OffsetGrid::rows * OffsetGrid::columns,
                                                            {0, OffsetGrid::untouched});
    for (const auto& [key, bytes] : all) {
        most[key.first] = std::max(most[key.first], {bytes, ranks[key.second]});
    }
    std::ranges::transform(most, std::back_inserter(grid.ranks),
                           [](const auto& cell) { return static_cast<std::int32_t>(cell.second); });
    return grid;
}

} // namespace

Pictures draw_pictures(const detect::JobView& job, const detect::Diagnosis& diagnosis, const Trace* events) {
    const std::vector<detect::FileUse>& all = job.activity().files;
    Pictures pictures{diagnosis.verdict == detect::Verdict::change ? 1U : 0U};
    detect::FileList files = pictures.cause > 0 ? diagnosis.findings[0].members : detect::FileList();
    for (std::uint32_t file = 0; pictures.cause == 0 && file < all.size(); ++file) {
        if (all[file].role == FileRole::data) {
            files.push_back(file);
        }
    }
    add_rank_bars(job, files, diagnosis, pictures);
    const auto time_in = [&](std::uint32_t file) {
        return all[file].amounts[detect::Amount::seconds] - all[file].amounts[detect::Amount::metadata_seconds];
    };
    if (events != nullptr && events->info().has_offsets && !files.empty()) {
        const detect::FileUse& file = all[*std::ranges::max_element(files, {}, time_in)];
        // A few requests make no picture.
        if (constexpr double fewest_requests = 8; file.amounts[detect::Amount::requests] >= fewest_requests) {
            pictures.offsets_file = file.name;
            pictures.offsets = offsets_in(job.profile(), file, *events);
        }
    }
    return pictures;
}

} // namespace iosage::diagnose
