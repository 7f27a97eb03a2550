#include "fuzz/targets.h"

#include <algorithm>
#include <array>

#include "fuzz/checks.h"

namespace iosage::fuzz {
namespace {

/// Formats are recognised by content, so some targets differ only in their seeds and their mutator.
constexpr auto all = std::to_array<Target>({
    {"darshan-log", Shape::darshan_log, read_log},
    {"darshan-text", Shape::text, read_log},
    {"iotrace", Shape::frames, read_log},
    {"dftracer", Shape::text, read_dftracer},
    {"recorder", Shape::blocks, read_trace_folder},
    {"system-calls", Shape::text, read_trace_folder},
    {"job-files", Shape::text, read_job_files},
    {"condition", Shape::text, read_condition},
    {"rule-files", Shape::text, read_rule_files},
    {"detector-model", Shape::text, read_detector_model},
    {"forecast-model", Shape::text, read_forecast_model},
    {"journal", Shape::text, read_journal},
    {"model-reply", Shape::text, read_model_reply},
    {"secrets", Shape::text, read_secrets},
    {"dashboard", Shape::text, read_dashboard},
    {"workflow", Shape::text, read_workflow},
    {"table", Shape::text, read_table},
});

} // namespace

bool Target::run(std::string_view input) const {
    return is_accepted([&] { read(input); });
}

std::span<const Target> targets() {
    return all;
}

const Target& target_named(std::string_view name) {
    const auto* found = std::ranges::find(all, name, &Target::name);
    if (found == all.end()) {
        throw std::invalid_argument("there is no fuzz target \"" + std::string(name) + '"');
    }
    return *found;
}

} // namespace iosage::fuzz
