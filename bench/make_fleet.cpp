// Writes a fleet of Darshan logs with planted groups and causes of slowness. Usage: make_fleet FOLDER JOBS [SEED]

#include <fmt/format.h>

#include <charconv>
#include <cstdio>
#include <optional>
#include <string_view>

#include "common/fleet_builder.h"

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
    if (argc > 4 || !jobs || !seed) {
        fmt::print(stderr, "usage: make_fleet FOLDER JOBS [SEED]\n");
        return 2;
    }
    iosage::testing::write_fleet(argv[1], *jobs, *seed);
    return 0;
} catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
    return 1;
}
