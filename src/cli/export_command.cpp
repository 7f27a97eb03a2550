#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/folders.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/search_options.h"
#include "cli/terminal.h"
#include "export/records.h"
#include "export/writer.h"
#include "formats/inputs/inputs.h"
#include "formats/inputs/study_runs.h"

namespace iosage::cli {
namespace {

namespace fs = std::filesystem;
using namespace exporting;

struct ExportOptions {
    std::vector<std::string> inputs;
    std::string output;
    std::string format;
    Content samples;
    SearchOptions search;
    Settings settings;
};

bool writes_folder(const ExportOptions& options) {
    const fs::path path = options.output;
    const bool is_new_without_extension = !path.empty() && path != "-" && !path.has_extension() && !path_exists(path);
    return is_folder(path) || options.output.ends_with('/') ||
           (is_new_without_extension && !options.samples && (options.format.empty() || options.format == "json"));
}

/// As given, or as the output's name suggests.
std::string format_of(const ExportOptions& options) {
    if (!options.format.empty()) {
        return options.format;
    }
    const std::string name = lower_case(options.output);
    if (name.ends_with(".trace.json") || name.ends_with(".chrome.json") || name.ends_with(".perfetto.json")) {
        return "chrome";
    }
    for (const std::string_view format : {"jsonl", "csv", "parquet"}) {
        if (name.ends_with(fmt::format(".{}", format))) {
            return std::string(format);
        }
    }
    for (const std::string_view extension : {".tsv", ".txt", ".md", ".html", ".xlsx", ".db", ".sqlite"}) {
        if (name.ends_with(extension)) {
            throw usage_error(fmt::format("export cannot write a {} file", extension),
                              "end the name in .json, .jsonl, .csv or .parquet, or set --format");
        }
    }
    return name.ends_with(".ndjson") ? "jsonl" : "json";
}

/// A sampler's file by itself has nothing but samples.
Content content_of(const ExportOptions& options, const Trace& first) {
    return options.samples || first.part_count() > 0 || sample_files_of(first).empty()
               ? options.samples
               : syscalls::sample_kind_of(sample_files_of(first)[0].kind);
}

class FileExport {
public:
    FileExport(const ExportOptions& options, const Settings& settings, std::size_t runs)
        : options_(options), format_(format_of(options)), runs_(runs) {
        if (options.samples && (writes_folder(options) || format_ == "chrome")) {
            throw usage_error("--samples picks what a table or a JSON file holds",
                              "leave it out: this output has the samples too");
        }
        if (options.output.ends_with(".gz")) {
            throw usage_error("the output is not compressed", "leave out -o, and pipe it through gzip");
        }
        if (writes_folder(options) && format_ != "json") {
            throw usage_error(fmt::format("a folder gets JSON, not {}", format_), "name a file with -o");
        }
        if (writes_folder(options)) {
            writer_ = json_folder_writer(options.output, settings.threads.value_or(0));
        } else if (out_.emplace(options.output).is_terminal() && format_ == "parquet") {
            throw usage_error("Parquet is not for a terminal", "name a file with -o");
        }
    }

    void add(const Trace& trace, const formats::StudyRun& run) {
        for (const std::string& file : trace.files()) {
            note_input(file);
        }
        refuse_to_replace_input(options_.output);
        if (!writer_ && out_) {
            writer_ = writer_for(*out_, content_of(options_, trace));
        }
        const Writer::Written written = writer_->write(trace, run.label);
        if (!sessions_.insert(run.label.session()).second) {
            print_warning(run.path, fmt::format("another run has the session_name {} too", run.label.session()));
        }
        for (const std::string& warning : written.warnings) {
            if (warnings_.insert(warning).second) {
                print_warning(run.path, warning);
            }
        }
        calls_ += static_cast<double>(written.calls);
        samples_ += static_cast<double>(written.samples);
        leaves_samples_ = leaves_samples_ || (written.calls > 0 && written.samples == 0 &&
                                              !sample_files_of(trace).empty() && format_ != "chrome");
    }

    void finish() {
        if (!writer_) {
            return;
        }
        writer_->finish();
        if (out_) {
            out_->commit();
        }
        if (!options_.output.empty() && options_.output != "-") {
            print_note(fmt::format("{}: {} and {}{}", options_.output, format_count(calls_, "call"),
                                   format_count(samples_, "sample"),
                                   leaves_samples_ ? "; --samples writes the nodes' samples" : ""));
        }
    }

private:
    std::unique_ptr<Writer> writer_for(OutputFile& out, Content content) const {
        if (format_ == "json" || format_ == "jsonl") {
            return format_ == "json" ? json_writer(out, content, runs_ > 1) : json_lines_writer(out, content);
        }
        return format_ == "chrome"
                   ? chrome_writer(out)
                   : event_table_writer(out, format_ == "csv" ? render::Format::csv : render::Format::parquet, content);
    }

    const ExportOptions& options_;
    std::string format_;
    std::size_t runs_;
    std::optional<OutputFile> out_;
    std::unique_ptr<Writer> writer_;
    std::set<std::string> sessions_;
    std::set<std::string> warnings_;
    double calls_ = 0;
    double samples_ = 0;
    bool leaves_samples_ = false;
};

/// The output is then a report of the load.
ExitStatus run_search(const ExportOptions& options, const Settings& settings) {
    if (options.samples || (!options.format.empty() && options.format != "json" && options.format != "text")) {
        throw usage_error("a search server gets all calls and samples, and the output is a report of the load",
                          "leave out --samples, and use --format text or json");
    }
    OutputOptions report{options.output, {}, {render::Format::text, render::Format::json}};
    if (!options.format.empty()) {
        report.requested = options.format == "json" ? render::Format::json : render::Format::text;
    }
    protect_inputs(options.output, options.inputs, settings);
    return run_search_export(options.search,
                             options.inputs.empty() ? formats::StudyRuns() : formats::find_runs(options.inputs), report,
                             settings);
}

ExitStatus export_main(const ExportOptions& options) {
    const Settings settings = resolve_settings(options.settings);
    if (options.search.is_wanted()) {
        return run_search(options, settings);
    }
    if (options.format == "text") {
        throw usage_error("--format cannot be \"text\" without --to", "use json, jsonl, csv, parquet or chrome");
    }
    if (options.inputs.empty()) {
        throw usage_error("there is no input", "name a trace, or a folder of runs");
    }
    protect_inputs(options.output, options.inputs, settings);
    const formats::StudyRuns found = formats::find_runs(options.inputs);
    FileExport files(options, settings, found.runs.size());
    std::ranges::for_each(found.errors, print_error);
    bool has_failed = !found.errors.empty();
    for (const formats::StudyRun& study_run : found.runs) {
        std::shared_ptr<const Trace> trace;
        try {
            trace = study_run.open();
        } catch (...) {
            print_error(formats::current_input_error(study_run.path));
            has_failed = true;
            continue;
        }
        // A failure from here on would leave a run in half, so it ends the export.
        files.add(*trace, study_run);
    }
    files.finish();
    return has_failed ? ExitStatus::failed : ExitStatus::done;
}

} // namespace

Action declare_export(Command& command) {
    const auto options = std::make_shared<ExportOptions>();
    const auto set_format = [&format = options->format](const std::string& text) {
        format = lower_case(text) == "perfetto" ? "chrome" : lower_case(text);
        if (!is_among(format, "json jsonl csv parquet chrome text")) {
            throw bad_value("--format", text, "use json, jsonl, csv, parquet or chrome");
        }
    };
    const auto set_samples = [&samples = options->samples](const std::string& text) {
        if (text != "dstat" && text != "nvidia") {
            throw bad_value("--samples", text, "use dstat or nvidia");
        }
        samples = text == "dstat" ? syscalls::SampleKind::dstat : syscalls::SampleKind::nvidia;
    };
    command.arguments("INPUT", options->inputs, "Traces, Darshan logs with DXT, or folders of runs");
    command.option("-o,--output", "PATH", output_to(options->output),
                   "A file, or a folder for a JSON file per process (default: standard output)");
    command.option(
        "-f,--format", "FORMAT", set_format,
        "json, jsonl, csv, parquet or chrome (default: by the file's name, else json); with --to, text or json");
    command.option("--samples", "KIND", set_samples, "Write samples instead of the calls: dstat or nvidia");
    add_search_options(command, options->search);
    add_threads_option(command, options->settings);
    command.examples(R"(  iosage export results -o converted_results/     a JSON file for each process and sampler
  iosage export traces -o calls.parquet
  iosage export traces -f chrome -o job.json       for ui.perfetto.dev
  iosage export results --to http://localhost:9200 --dashboards http://localhost:5601)");
    return [options] { return export_main(*options); };
}

} // namespace iosage::cli
