#include "diagnose/probe/exercises.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "base/calendar.h"
#include "base/error.h"
#include "helpers/workloads/steps.h"

namespace iosage::probe {
namespace {

using workloads::Step;

/// Data that storage can neither compress nor find twice, aligned for O_DIRECT.
class Payload {
public:
    Payload() : pages_(large_request / small_request), random_(std::random_device()()) {
        for (Page& page : pages_) {
            std::ranges::generate(page.words, std::ref(random_));
        }
    }

    char* fresh(std::int64_t size) {
        const std::uint64_t stamp = random_();
        std::for_each_n(pages_.begin(), (size + small_request - 1) / small_request,
                        [&](Page& page) { page.words[0] = stamp; });
        return buffer();
    }
    char* buffer() { return reinterpret_cast<char*>(pages_.data()); }

private:
    struct alignas(small_request) Page {
        std::array<std::uint64_t, small_request / sizeof(std::uint64_t)> words;
    };

    std::vector<Page> pages_;
    std::mt19937_64 random_;
};

class RoundRunner {
public:
    RoundRunner(const std::string& folder, const Round& round)
        : folder_(folder), round_(round), place_{round.rank, round.ranks} {}

    double run() {
        using enum Exercise;
        switch (round_.exercise) {
        case prepare:
            workloads::prepare_small_files(on_names("open"), {});
            return 0;
        case create:
            workloads::prepare_small_files(on_names("create"), {});
            return time_names("create");
        case open:
            return time_names("open");
        case stat:
            return time_names("stat");
        case large_write:
            return write_file(on_data("write", large_request));
        case large_read:
            return revisit(on_data("read", large_request));
        case small_read:
            return revisit(on_data("read", small_request));
        case small_write:
            return revisit(on_data("write", small_request));
        case cached_write:
        case cached_read:
        case sync:
            return use_cache();
        case write_apart:
        case write_together:
            return write_file(on_data("write", shared_request));
        case clear:
            break;
        }
        std::error_code ignored;
        std::filesystem::remove(data_path_of({.name = folder_ + "/data"}, place_, 0), ignored);
        if (round_.rank == 0) {
            std::filesystem::remove(data_path_of({.name = folder_ + "/data", .layout = "interleaved"}, place_, 0),
                                    ignored);
        }
        return 0;
    }

private:
    static Payload& payload() {
        static Payload data;
        return data;
    }

    [[nodiscard]] Step on_names(const char* call) const {
        return {.kind = "metadata",
                .name = fmt::format("{}/names{}", folder_, round_.number),
                .call = call,
                .count = round_.count,
                .files = round_.count,
                .bypasses_cache = true};
    }

    [[nodiscard]] Step on_data(const char* kind, std::int64_t size) const {
        return {.kind = kind,
                .name = folder_ + "/data",
                .api = "positional",
                .layout = round_.exercise == Exercise::write_together ? "interleaved" : "own",
                .size = size,
                .count = round_.count};
    }

    double time_names(const char* call) const {
        const Step step = on_names(call);
        const Stopwatch clock;
        workloads::use_small_files(step, {});
        return clock.seconds();
    }

    [[nodiscard]] auto open_file(const Step& step) const { return open_with_libc(step, data_path_of(step, place_, 0)); }

    /// Through the cache, as programs write, and until all is on the storage.
    [[nodiscard]] double write_file(const Step& step) const {
        Payload& data = payload();
        const auto file = open_file(step);
        const Stopwatch clock;
        for (std::int64_t request = 0; request < step.count; ++request) {
            file->move(data.fresh(step.size), step.size, offset_of(step, place_, request));
        }
        file->sync();
        return clock.seconds();
    }

    /// Past the cache: large requests in order, and small ones anywhere.
    [[nodiscard]] double revisit(Step step) const {
        step.bypasses_cache = true;
        Payload& data = payload();
        const auto places =
            std::filesystem::file_size(data_path_of(step, place_, 0)) / static_cast<std::uint64_t>(step.size);
        std::mt19937_64 random(static_cast<std::uint64_t>(round_.number));
        const auto file = open_file(step);
        const Stopwatch clock;
        for (std::int64_t request = 0; request < step.count; ++request) {
            const std::uint64_t slot = step.size == large_request ? static_cast<std::uint64_t>(request) : random();
            file->move(step.kind == "write" ? data.fresh(step.size) : data.buffer(), step.size,
                       static_cast<std::int64_t>(slot % places) * step.size);
        }
        return clock.seconds();
    }

    /// Appends small requests to a new file, and times those, a sync after each, or reading them back.
    [[nodiscard]] double use_cache() const {
        Payload& data = payload();
        double seconds = 0;
        const auto pass = [&](const Step& step, bool syncs) {
            const auto file = open_file(step);
            const Stopwatch clock;
            for (std::int64_t request = 0; request < step.count; ++request) {
                file->move(data.fresh(step.size), step.size, request * step.size);
                if (syncs) {
                    const Stopwatch sync_clock;
                    file->sync();
                    seconds += sync_clock.seconds();
                }
            }
            seconds = syncs ? seconds : clock.seconds();
            // What is left in the cache would slow the next round.
            file->sync();
        };
        pass(on_data("write", small_request), round_.exercise == Exercise::sync);
        if (round_.exercise == Exercise::cached_read) {
            pass(on_data("read", small_request), false);
        }
        return seconds;
    }

    const std::string& folder_;
    const Round& round_;
    workloads::Place place_;
};

} // namespace

double run_round(const std::string& folder, const Round& round) {
    try {
        return RoundRunner(folder, round).run();
    } catch (const std::system_error& error) {
        throw system_error(folder, "probe", error.code().value());
    }
}

} // namespace iosage::probe
