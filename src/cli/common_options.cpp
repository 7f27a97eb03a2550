#include "cli/common_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "base/folders.h"
#include "base/text.h"
#include "fleet/store.h"
#include "formats/inputs/log_search.h"

namespace iosage::cli {
namespace {

std::string_view format_name(render::Format format) {
    return render::format_names[static_cast<std::size_t>(format)];
}

std::optional<render::Format> format_among(const std::vector<render::Format>& allowed, std::string_view name) {
    const auto found = std::ranges::find_if(allowed, [&](render::Format format) {
        return format_name(format) == name || (format == render::Format::markdown && name == "md") ||
               (format == render::Format::html && name == "htm") ||
               (format == render::Format::sqlite && (name == "db" || name == "sqlite3"));
    });
    return found == allowed.end() ? std::nullopt : std::optional(*found);
}

std::string extension_of(const std::string& path) {
    return lower_case(path.substr(path.rfind('.') + 1));
}

/// Plain text in a file named report.html would only be found out after the work.
void refuse_misleading_name(const OutputOptions& output, const std::string& choices) {
    const std::vector<render::Format> for_programs{render::Format::json,   render::Format::jsonl,
                                                   render::Format::csv,    render::Format::html,
                                                   render::Format::sqlite, render::Format::parquet};
    const auto named =
        contains(output.path, ".") ? format_among(for_programs, extension_of(output.path)) : std::nullopt;
    if (!output.requested && named && std::ranges::count(output.allowed, *named) == 0) {
        throw usage_error(fmt::format("this command cannot write {}, as {} asks", format_name(*named), output.path),
                          fmt::format("change the ending, or set --format to one of {}", choices));
    }
}

} // namespace

render::Format OutputOptions::format() const {
    return requested.value_or(format_among(allowed, extension_of(path)).value_or(render::Format::text));
}

formats::InputList InputOptions::resolve(const Settings& settings) const {
    if ((paths.empty() ? 0 : 1) + (job_id ? 1 : 0) + (last ? 1 : 0) > 1) {
        throw usage_error("files, --job and --last exclude each other", "give one of them");
    }
    if (job_id || last) {
        formats::InputList found{formats::find_logs({job_id, merge, settings.log_dir}), {}, false};
        found.is_plural = found.paths.size() > 1;
        print_note(found.is_plural ? fmt::format("reading the job's {} logs", found.paths.size())
                                   : "reading " + found.paths[0]);
        return found;
    }
    if (paths.empty()) {
        throw usage_error(
            "no log was named",
            "give a Darshan log, a folder of them, or - for standard input; or let --last or --job ID find it");
    }
    return formats::expand_inputs(paths);
}

void protect_inputs(const std::string& output, const std::vector<std::string>& inputs, const Settings& settings) {
    namespace fs = std::filesystem;
    refuse_to_replace_input(output);
    // The check above knows only the inputs that have been opened so far.
    std::error_code ignored;
    const auto is_output = [&](const std::string& input) {
        return fs::equivalent(input == "-" ? "/dev/stdin" : input, output, ignored) ||
               fs::equivalent(input + "/labels.csv", output, ignored);
    };
    if (output != "/dev/stderr" && is_file(output) &&
        (formats::has_log_name(output) || formats::is_trace_part(output) || is_output(settings.model.value_or("")) ||
         fleet::is_store(output) || std::ranges::any_of(inputs, is_output))) {
        throw replaces_input(output);
    }
}

void add_output_options(Command& command, OutputOptions& output, const std::vector<render::Format>& formats,
                        const std::string& stream) {
    output.allowed = formats;
    const std::string choices = fmt::to_string(fmt::join(std::views::transform(formats, format_name), ", "));
    const auto set = [&output, choices](const std::string& name) {
        output.requested = format_among(output.allowed, lower_case(name));
        if (!output.requested) {
            throw usage_error(fmt::format("--format cannot be \"{}\" here", name), "use one of " + choices);
        }
    };
    command.option("-f,--format", "FORMAT", set, choices + " (default: by the name of -o, else text)");
    // Options are set in the order of their declaration, so the format is known here.
    const auto set_path = [&output, choices](const std::string& path) {
        output_to(output.path)(path);
        refuse_misleading_name(output, choices);
    };
    command.option("-o,--output", "FILE", set_path, "Write here instead of to " + stream);
}

void add_input_options(Command& command, InputOptions& input, Settings& settings) {
    command.arguments("INPUT", input.paths,
                      "Darshan logs, darshan-parser text, traces (ours, DFTracer, Recorder), folders of them, or - for "
                      "standard input");
    command.option("--job", "ID", input.job_id, "Find this job's logs in the site's Darshan folder");
    command.flag("--last", input.last, "Find your newest log there");
    command.option("--log-dir", "FOLDER", settings.log_dir, "Where --job and --last search");
    command.flag("--merge", input.merge, "Treat the logs as the processes of one job");
}

void add_knowledge_option(Command& command, Settings& settings) {
    command.option("--knowledge", "FOLDER", settings.knowledge, "Files that add to or replace the built-in knowledge");
}

void add_anonymise_option(Command& command, bool& anonymise) {
    command.flag("--anonymize", anonymise, "Hide user and path names");
}

void add_model_options(Command& command, Settings& settings) {
    command.option("--model", "FILE", settings.model, "Use this model instead of the built-in one");
    add_knowledge_option(command, settings);
}

void add_detector_options(Command& command, Settings& settings, advise::DetectorKind& kind) {
    const auto set_kind = [&kind](const std::string& name) {
        kind = static_cast<advise::DetectorKind>(choice_option("--detector", name, advise::detector_kind_names));
    };
    command.number("--threshold", "P", settings.threshold, 0, 1,
                   "A pattern is detected above this probability (default: 0.3)");
    command.option("--detector", "KIND", set_kind, "model (default), or rules: Drishti's, as a baseline");
    add_model_options(command, settings);
}

void add_training_options(Command& command, train::TrainingRequest& request) {
    const auto set_seeds = [&request](const std::string& list) {
        for (const std::string& seed : split_lists({list})) {
            request.seeds.push_back(static_cast<int>(integer_option("--seeds", seed, 0, INT32_MAX)));
        }
    };
    command.repeated("--data", "PATH", request.data.labelled,
                     "A folder with labels.csv, a label file, or a feature table");
    command.repeated("--weak", "PATH", request.data.weak,
                     "Production logs or a fleet store, to be labelled by rules and weighted less");
    command.option("--label-map", "MAP", request.data.label_map,
                   "Translate the data's labels: tracebench, or a TOML file");
    command.option("--seeds,--seed", "N,...", set_seeds, "Instead of the recipe's; train uses the first");
    command.repeated("--set", "NAME=VALUE", request.overrides, "Change a parameter of the recipe");
}

void add_threads_option(Command& command, Settings& settings) {
    const auto set = [&settings](const std::string& text) {
        settings.threads = static_cast<unsigned>(integer_option("--threads", text, 0, most_threads));
    };
    command.option("-j,--threads", "N", set, "Use at most N threads (default: one per core)");
}

} // namespace iosage::cli
