#include "formats/recorder/damage.h"

#include <fmt/format.h>

namespace iosage::recorder {
namespace {

constexpr std::string_view copy_again =
    "copy the whole trace again; if the original is no better, the job ended before MPI_Finalize or its disk was full";

} // namespace

Error damaged(std::string_view name, std::string_view cause) {
    return {ErrorKind::invalid, name, fmt::format("the trace is damaged: {}", cause), copy_again};
}

Error cut_short(std::string_view name, std::string_view what) {
    return {ErrorKind::truncated, name, fmt::format("the file ends within {}", what), copy_again};
}

Error missing(std::string_view trace, std::string_view what) {
    return {ErrorKind::truncated, trace, fmt::format("{} is missing", what), copy_again};
}

void note_damage(PartReport& report, const std::optional<Error>& damage) {
    if (damage) {
        report.is_cut_short = true;
        report.warnings.push_back(fmt::format("{}; {}", damage->what(), damage->help()));
    }
}

} // namespace iosage::recorder
