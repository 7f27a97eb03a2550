#include "workflow/observed/traced_accesses.h"

#include <map>
#include <mutex>
#include <unordered_map>

namespace iosage::workflow {
namespace {

struct Tally {
    std::uint32_t thread = 0;
    std::uint32_t file = 0;
    FileAccess access{};
    double stream_calls = 0;
    double stream_bytes = 0;
    double mpiio_seconds = 0;
};

struct Rename {
    double time;
    std::uint32_t from, to;
};

struct Gathered {
    std::mutex mutex;
    std::map<std::size_t, std::vector<Tally>> parts;
    /// Of files that another thread wrote.
    std::vector<Rename> renames;
    std::map<std::uint32_t, TimeSpan> threads;
};

class AccessObserver final : public PartObserver {
public:
    AccessObserver(Gathered& gathered, std::size_t part) : gathered_(gathered), part_(part) {}

    void see(std::span<const Event> events, std::span<const Placement> placements) override {
        for (std::size_t index = 0; index < events.size(); ++index) {
            const Event& event = events[index];
            const Call& call = *placements[index].call;
            const TimeSpan span{to_seconds(event.start), to_seconds(event.start + event.duration)};
            threads_[event.thread].cover(span);
            if (event.file == Catalogue::no_file || call.operation == Operation::none) {
                continue;
            }
            if (call.layer == EventLayer::mpiio) {
                Tally& tally = tally_of(event.thread, event.file);
                tally.mpiio_seconds += span.length();
                tally.access.is_collective |= call.is_collective && is_transfer(call.operation);
            } else if (is_storage(call.layer)) {
                count(event, placements[index], span);
            }
        }
    }

    void finish() override {
        const std::lock_guard lock(gathered_.mutex);
        gathered_.parts[part_] = std::move(tallies_);
        gathered_.renames.insert(gathered_.renames.end(), renames_.begin(), renames_.end());
        for (const auto& [thread, span] : threads_) {
            gathered_.threads[thread].cover(span);
        }
    }

private:
    Tally& tally_of(std::uint32_t thread, std::uint32_t file) {
        const std::uint32_t place = places_.insert(std::uint64_t{thread} << 32U | file);
        if (place == tallies_.size()) {
            tallies_.push_back({thread, file});
        }
        return tallies_[place];
    }

    void count(const Event& event, const Placement& placement, TimeSpan span) {
        const Operation operation = placement.call->operation;
        Tally& tally = tally_of(event.thread, event.file);
        FileAccess& access = tally.access;
        access.seconds += span.length();
        access.exists |=
            !event.failed && (operation == Operation::open || operation == Operation::remove || is_transfer(operation));
        access.appends |= event.appends;
        if (is_transfer(operation)) {
            count_transfer(event, placement, span, tally);
        } else if (operation != Operation::sync && operation != Operation::flush) {
            access.metadata_seconds += span.length();
            access.metadata_calls += event.count;
        }
        if (operation == Operation::rename && !event.failed && event.target != Catalogue::no_file) {
            follow_rename(event);
        }
    }

    static void count_transfer(const Event& event, const Placement& placement, TimeSpan span, Tally& tally) {
        FileAccess& access = tally.access;
        const bool is_stream = placement.call->layer == EventLayer::stdio;
        const double size = event.failed ? 0 : static_cast<double>(event.size);
        (is_stream ? tally.stream_calls : access.requests) += event.count;
        tally.stream_bytes += is_stream ? size : 0;
        if (size > 0) {
            const bool reads = placement.call->operation == Operation::read;
            double& extent = reads ? access.read_extent : access.write_extent;
            (reads ? access.bytes_read : access.bytes_written) += size;
            (reads ? access.reading : access.writing).cover(span);
            extent = placement.offset == unknown_offset
                         ? extent
                         : std::max(extent, static_cast<double>(placement.offset) + size);
        }
    }

    void follow_rename(const Event& event) {
        if (tally_of(event.thread, event.file).access.bytes_written == 0) {
            renames_.push_back({to_seconds(event.start), event.file, event.target});
            return;
        }
        const Tally draft = std::exchange(tally_of(event.thread, event.file), {event.thread, event.file});
        Tally& target = tally_of(event.thread, event.target);
        target.access.add(draft.access);
        target.stream_calls += draft.stream_calls;
        target.stream_bytes += draft.stream_bytes;
        target.mpiio_seconds += draft.mpiio_seconds;
    }

    Gathered& gathered_;
    std::size_t part_;
    IdIndex places_;
    std::vector<Tally> tallies_;
    std::vector<Rename> renames_;
    std::map<std::uint32_t, TimeSpan> threads_;
};

void follow_renames(Gathered& gathered) {
    std::unordered_map<std::uint32_t, std::vector<Tally*>> writers;
    for (auto& [part, tallies] : gathered.parts) {
        for (Tally& tally : tallies) {
            if (tally.access.bytes_written > 0 && !gathered.renames.empty()) {
                writers[tally.file].push_back(&tally);
            }
        }
    }
    std::ranges::sort(gathered.renames, {}, &Rename::time);
    for (const Rename& rename : gathered.renames) {
        for (Tally* tally : std::exchange(writers[rename.from], {})) {
            tally->file = tally->access.writing.last <= rename.time ? rename.to : rename.from;
            writers[tally->file].push_back(tally);
        }
    }
}

} // namespace

TracedAccesses read_accesses(const Trace& trace, unsigned threads) {
    Gathered gathered;
    const auto observer = [&](std::size_t part, const Catalogue& /*catalogue*/) {
        return std::make_unique<AccessObserver>(gathered, part);
    };
    TracedAccesses traced{.scanned = scan(trace, {observer}, threads)};
    const Catalogue::Entries& names = traced.scanned.names;
    follow_renames(gathered);
    traced.of_process.resize(names.processes.size());
    traced.spans.resize(names.processes.size());
    for (const auto& [thread, span] : gathered.threads) {
        traced.spans[names.threads[thread].process].cover(span);
    }
    for (auto& [part, tallies] : gathered.parts) {
        for (Tally& tally : tallies) {
            if (FileAccess& access = tally.access; is_data_file(names.files[tally.file])) {
                access.path = names.files[tally.file];
                access.worker = tally.thread;
                access.requests += requests_of_stream(tally.stream_calls, tally.stream_bytes);
                access.seconds = std::max(access.seconds, tally.mpiio_seconds);
                traced.of_process[names.threads[tally.thread].process].push_back(std::move(access));
            }
        }
    }
    for (std::vector<FileAccess>& accesses : traced.of_process) {
        std::ranges::stable_sort(accesses, {}, &FileAccess::path);
    }
    return traced;
}

} // namespace iosage::workflow
