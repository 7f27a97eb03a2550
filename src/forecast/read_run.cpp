#include <algorithm>
#include <bit>
#include <map>

#include "base/unicode.h"
#include "core/summarise/scan.h"
#include "forecast/run.h"

namespace iosage::forecast {
namespace {

constexpr unsigned largest_size_class = 63;
constexpr unsigned failed_trait = 64;
constexpr unsigned same_file_trait = 128;

/// With the catalogue's numbers.
struct SeenCall {
    Nanoseconds time;
    std::uint32_t count;
    std::uint32_t call;
    std::uint32_t file;
    std::uint8_t traits;
};

struct Part {
    bool has_storage_calls = false;
    std::map<std::uint32_t, std::vector<SeenCall>> by_thread;
};

class Collector final : public PartObserver {
public:
    explicit Collector(Part& part) : part_(part) {}

    void see(std::span<const Event> events, std::span<const Placement> placements) override {
        for (std::size_t index = 0; index < events.size(); ++index) {
            const bool stores = is_storage(placements[index].call->layer);
            if (stores && !part_.has_storage_calls) {
                part_ = {true, {}};
            }
            if (stores == part_.has_storage_calls) {
                add(events[index]);
            }
        }
    }
    void finish() override {}

private:
    void add(const Event& event) {
        const std::uint32_t count = std::max(event.count, 1U);
        const auto size = static_cast<std::uint64_t>(std::max<std::int64_t>(event.size, 0)) / count;
        const unsigned traits = std::min(static_cast<unsigned>(std::bit_width(size)), largest_size_class) |
                                (event.failed ? failed_trait : 0);
        part_.by_thread[event.thread].push_back(
            {event.start, count, event.call, event.file, static_cast<std::uint8_t>(traits)});
    }

    Part& part_;
};

/// By thread id and then by part, which settles the order of calls at the same time.
using Threads = std::multimap<std::int64_t, std::vector<SeenCall>>;
using Processes = std::map<std::pair<std::string, std::int64_t>, Threads>;

Processes group_by_process(std::vector<Part> parts, const Catalogue::Entries& entries) {
    const bool has_storage_calls = std::ranges::any_of(parts, &Part::has_storage_calls);
    std::erase_if(parts, [&](const Part& part) { return part.has_storage_calls != has_storage_calls; });
    Processes processes;
    for (Part& part : parts) {
        for (auto& [number, calls] : part.by_thread) {
            const Thread& thread = entries.threads[number];
            const Process& process = entries.processes[thread.process];
            processes[{process.node, process.id}].emplace(thread.id, std::move(calls));
        }
    }
    return processes;
}

/// Fills `names` in alphabetical order, and returns the place there of each of the catalogue's calls.
std::vector<std::uint16_t> number_names(const Processes& processes, const std::vector<Call>& calls,
                                        std::vector<std::string>& names) {
    std::vector<bool> is_used(calls.size());
    for (const auto& [process, threads] : processes) {
        for (const auto& [id, seen] : threads) {
            for (const SeenCall& call : seen) {
                is_used[call.call] = true;
            }
        }
    }
    // Printable names survive a model file unchanged.
    for (std::size_t call = 0; call < calls.size(); ++call) {
        if (is_used[call]) {
            names.push_back(printable(calls[call].name));
        }
    }
    std::sort(names.begin(), names.end());
    names.erase(std::unique(names.begin(), names.end()), names.end());
    std::vector<std::uint16_t> numbers;
    for (const Call& call : calls) {
        const auto place = std::lower_bound(names.begin(), names.end(), printable(call.name)) - names.begin();
        numbers.push_back(static_cast<std::uint16_t>(std::min<std::ptrdiff_t>(place, UINT16_MAX)));
    }
    if (names.size() > UINT16_MAX) {
        names.resize(UINT16_MAX);
        names.emplace_back("(other)");
    }
    return numbers;
}

std::vector<TimedCall> merge_threads(Threads threads, const std::vector<std::uint16_t>& names) {
    std::vector<SeenCall> seen = std::move(threads.extract(threads.begin()).mapped());
    for (const auto& [id, calls] : threads) {
        seen.insert(seen.end(), calls.begin(), calls.end());
    }
    threads.clear();
    const auto by_time = [](const SeenCall& a, const SeenCall& b) { return a.time < b.time; };
    if (!std::is_sorted(seen.begin(), seen.end(), by_time)) {
        std::stable_sort(seen.begin(), seen.end(), by_time);
    }
    std::vector<TimedCall> calls;
    calls.reserve(seen.size());
    std::uint32_t last_file = Catalogue::no_file;
    for (const SeenCall& call : seen) {
        const unsigned traits = call.traits | (call.file == last_file ? same_file_trait : 0);
        calls.push_back({call.time, call.count, names[call.call], static_cast<std::uint8_t>(traits)});
        last_file = call.file;
    }
    return calls;
}

} // namespace

ReadRun read_run(const Trace& trace, unsigned threads) {
    std::vector<Part> parts(trace.part_count());
    const ObserverSource source = [&](std::size_t part, const Catalogue&) {
        return std::make_unique<Collector>(parts[part]);
    };
    ScanResult scanned = scan(trace, {source}, threads);
    Processes processes = group_by_process(std::move(parts), scanned.names);

    Run run;
    const std::vector<std::uint16_t> names = number_names(processes, scanned.names.calls, run.names);
    Nanoseconds first = INT64_MAX;
    for (auto& [process, own] : processes) {
        run.streams.push_back({process.first, process.second, merge_threads(std::move(own), names)});
        first = std::min(first, run.streams.back().calls.front().time);
    }
    for (CallStream& stream : run.streams) {
        for (TimedCall& call : stream.calls) {
            call.time -= first;
        }
    }
    return {std::move(run), std::move(scanned.warnings)};
}

} // namespace iosage::forecast
