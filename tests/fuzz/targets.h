#pragma once

#include <span>
#include <string_view>

/// Each target reads any bytes as one kind of input, and passes what is accepted on to the analyses.
namespace iosage::fuzz {

/// Tells the mutator how to keep an input readable.
enum class Shape { text, darshan_log, frames, blocks };

struct Target {
    std::string_view name;
    Shape shape;
    void (*read)(std::string_view input);

    /// Whether the input was accepted. All that it throws is a find.
    [[nodiscard]] bool run(std::string_view input) const;
};

std::span<const Target> targets();
/// Throws if there is none of that name.
const Target& target_named(std::string_view name);

void read_log(std::string_view input);
void read_dftracer(std::string_view input);
void read_trace_folder(std::string_view input);
void read_job_files(std::string_view input);
void read_condition(std::string_view input);
void read_rule_files(std::string_view input);
void read_detector_model(std::string_view input);
void read_forecast_model(std::string_view input);
void read_journal(std::string_view input);
void read_model_reply(std::string_view input);
void read_secrets(std::string_view input);
void read_dashboard(std::string_view input);
void read_workflow(std::string_view input);
void read_table(std::string_view input);

} // namespace iosage::fuzz
