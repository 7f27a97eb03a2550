#pragma once

#include "base/input_guard.h"
#include "cli/command_line.h"
#include "cli/terminal.h"
#include "diagnose/diagnoser.h"
#include "formats/inputs/inputs.h"
#include "render/format.h"
#include "train/training.h"

namespace iosage::cli {

/// What most commands can write.
inline const std::vector report_formats{render::Format::text, render::Format::json, render::Format::markdown};

struct OutputOptions {
    std::string path;
    std::optional<render::Format> requested;
    std::vector<render::Format> allowed;

    /// As requested, or as the output file's name suggests, or text.
    [[nodiscard]] render::Format format() const;

    /// Writes a result that is complete, with the function that renders it.
    template <class Result> void write(const Result& result, auto render) const {
        OutputFile out(path);
        out.write(render(result, format(), style_for(out)));
        out.commit();
    }
};

struct InputOptions {
    std::vector<std::string> paths;
    std::optional<std::string> job_id;
    bool last = false;
    bool merge = false;

    /// The named paths, or the logs that a search finds, or piped standard input.
    [[nodiscard]] formats::InputList resolve(const Settings& settings) const;
};

void add_output_options(Command& command, OutputOptions& output,
                        const std::vector<render::Format>& formats = report_formats,
                        const std::string& stream = "standard output");
void add_input_options(Command& command, InputOptions& input, Settings& settings);
void add_model_options(Command& command, Settings& settings);
void add_detector_options(Command& command, Settings& settings, advise::DetectorKind& kind);
void add_training_options(Command& command, train::TrainingRequest& request);
void add_threads_option(Command& command, Settings& settings);
void add_knowledge_option(Command& command, Settings& settings);
void add_anonymise_option(Command& command, bool& anonymise);

/// Refuses to write over a log, the model, or one of the inputs; a folder stands for its labels.csv.
void protect_inputs(const std::string& output, const std::vector<std::string>& inputs, const Settings& settings);

/// The setter of an option that names a file or folder to write. No input of the command is then replaced there.
template <class Text> Command::Setter output_to(Text& target) {
    return [&target](const std::string& path) {
        guard_output(path);
        target = path;
    };
}

} // namespace iosage::cli
