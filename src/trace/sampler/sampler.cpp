#include "trace/sampler/sampler.h"

#include <sched.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "trace/preload/kernel.h"

namespace iosage::sampler {
namespace {

constexpr std::int64_t shortest_interval = 5'000'000;
/// So many rounds for each e-fold of the run keep any share within 2% of the whole, and a day's trace small.
constexpr std::int64_t rounds_per_e_fold = 600;
/// Where the job uses all cores, our time is taken from one of its ranks, for which the others wait.
constexpr std::int64_t run_time_per_cost = 100;
constexpr std::int64_t run_time_per_cost_on_idle_core = 20;
/// A library's tables are read only once, which must not thin out the samples that follow.
constexpr std::int64_t most_cost_per_process = 300'000;

} // namespace

bool Sampler::has_own_core() const {
    // "0.52 0.58 0.59 3/612 4711": the threads that run or are ready to, we among them.
    std::array<char, 128> bytes{};
    const std::string_view text(bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(
                                                  0, ::pread(load_.get(), bytes.data(), bytes.size(), 0))));
    const std::string_view before = text.substr(0, text.find('/'));
    return parse_integer(before.substr(before.rfind(' ') + 1)).value_or(INT64_MAX) <= cores_;
}

Sampler::Sampler(const trace::PoolMapping& node)
    : node_(node), parts_{SampleWriter(node.pool->trace)}, start_(trace::now()), last_round_(start_),
      next_round_(start_ + shortest_interval), jitter_(static_cast<std::uint32_t>(start_)),
      load_(::open("/proc/loadavg", O_RDONLY | O_CLOEXEC)) {
    if (cpu_set_t allowed; ::sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        cores_ = CPU_COUNT(&allowed);
    }
}

void Sampler::take_round(std::int64_t weight) {
    std::map<int, OpenCalls> present;
    for (std::uint32_t index = 0; index < node_.lane_count; ++index) {
        const int owner = node_.pool->owners[index];
        if (const trace::Lane& lane = node_.lanes[index];
            owner > 0 && node_.pool->is_backed[index] && lane.sampled_thread != 0) {
            OpenCalls& calls = present[owner];
            if (const iotrace::OpenCall call = lane.open_call; call != iotrace::OpenCall::none) {
                calls[lane.sampled_thread] = call;
            }
        }
    }
    for (auto& [number, process] : processes_) {
        if (!present.contains(number)) {
            process.finish();
        }
    }
    std::erase_if(processes_, [&](const auto& entry) { return !present.contains(entry.first); });
    for (const auto& [number, calls] : present) {
        processes_.try_emplace(number, number, parts_).first->second.sample(weight, calls);
    }
}

void Sampler::give_up(std::string_view cause) {
    processes_.clear();
    parts_.writer.note("no_samples", cause);
    next_round_ = INT64_MAX;
}

void Sampler::sample() {
    const std::int64_t time = trace::now();
    if (time < next_round_) {
        return;
    }
    if (node_.pool->trace.detail > trace::Detail::sums_by_file) {
        give_up("the trace reached its budget");
        return;
    }
    const std::int64_t cpu_before = trace::now(CLOCK_THREAD_CPUTIME_ID);
    try {
        take_round(time - std::exchange(last_round_, time));
    } catch (const std::exception& failure) {
        // Saving the calls matters more.
        give_up(failure.what());
        return;
    }
    const auto processes = std::max<std::int64_t>(1, std::ssize(processes_));
    cost_ +=
        (std::min(trace::now(CLOCK_THREAD_CPUTIME_ID) - cpu_before, processes * most_cost_per_process) - cost_) / 8;
    const std::int64_t interval =
        std::max({shortest_interval, (time - start_) / rounds_per_e_fold * ((processes + 7) / 8),
                  cost_ * (has_own_core() ? run_time_per_cost_on_idle_core : run_time_per_cost)});
    // Even intervals would keep meeting the same step of a loop.
    next_round_ = time + std::uniform_int_distribution(interval / 2, interval * 3 / 2)(jitter_);
}

void Sampler::save(bool all) {
    try {
        for (auto& [number, process] : processes_) {
            if (all) {
                process.finish();
            }
        }
    } catch (const std::exception& failure) {
        give_up(failure.what());
    }
    parts_.writer.save();
}

} // namespace iosage::sampler
