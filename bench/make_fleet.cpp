// Writes a fleet of Darshan logs with planted groups and causes of slowness. Usage: make_fleet FOLDER JOBS [SEED
// [KIND]] The KIND "events" is a facility with a regression and a bad afternoon, and "quiet" the same without them.

#include <fmt/format.h>

#include <charconv>
#include <cstdio>
#include <optional>
#include <string_view>

#include "common/facility_builder.h"

namespace {

std::optional<std::uint64_t> whole_number(std::string_view text) {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

} // namespace

int main(int argc, char** argv) try {
    const auto jobs = whole_number(argc > 2 ? argv[2] : "");
    const auto seed = whole_number(argc > 3 ? argv[3] : "1");
    const std::string_view kind = argc > 4 ? argv[4] : "";
    if (argc > 5 || !jobs || !seed || (argc > 4 && kind != "events" && kind != "quiet")) {
        fmt::print(stderr, "usage: make_fleet FOLDER JOBS [SEED [events|quiet]]\n");
        return 2;
    }
    if (kind.empty()) {
        iosage::testing::write_fleet(argv[1], *jobs, *seed);
        return 0;
    }
    for (const auto& saving : iosage::testing::write_facility(argv[1], *jobs, *seed, kind == "events").savings) {
        fmt::print("{} {} {} {:.3f}\n", saving.user, saving.application, saving.cause, saving.rank_hours);
    }
    return 0;
} catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
    return 1;
}
