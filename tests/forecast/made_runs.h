#pragma once

#include "forecast/run.h"

namespace iosage::testing {

inline std::string repeated(const std::string& text, std::size_t times) {
    std::string all;
    for (std::size_t time = 0; time < times; ++time) {
        all += text;
    }
    return all;
}

/// A process for each text, and a call each millisecond for each of its letters.
inline forecast::Run run_of(const std::vector<std::string>& processes) {
    forecast::Run run;
    for (char letter = 'a'; letter <= 'z'; ++letter) {
        run.names.emplace_back(1, letter);
    }
    for (const std::string& letters : processes) {
        forecast::CallStream stream{"node", static_cast<std::int64_t>(run.streams.size())};
        for (const char letter : letters) {
            stream.calls.push_back({static_cast<Nanoseconds>(stream.calls.size()) * 1'000'000, 1,
                                    static_cast<std::uint16_t>(letter - 'a')});
        }
        run.streams.push_back(std::move(stream));
    }
    return run;
}

/// So many calls in each second.
inline forecast::Run run_with_counts(const std::vector<std::uint32_t>& counts) {
    forecast::Run run{{"write"}, {{}}};
    for (std::size_t second = 0; second < counts.size(); ++second) {
        if (counts[second] > 0) {
            run.streams[0].calls.push_back({static_cast<Nanoseconds>(second) * nanoseconds_per_second, counts[second]});
        }
    }
    return run;
}

} // namespace iosage::testing
