#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "formats/source.h"

namespace iosage::formats {

struct InputList {
    std::vector<std::string> paths;
    /// Folders that could not be listed or hold no logs.
    std::vector<Error> errors;
    /// More than one input was named, or a folder.
    bool is_plural = false;
    /// The trace files that an entry of `paths` stands for, if several were named.
    std::map<std::string, std::vector<std::string>> trace_parts{};
    /// The names of the runs that `separate_runs` found in one folder with others, by their entries of `paths`.
    std::map<std::string, std::string> run_names{};

    [[nodiscard]] Source open(std::size_t index) const;
};

/// Replaces each folder with the logs and traces below it, sorted. Parser text counts only in a folder without
/// those, where it cannot be a copy of one. The trace files of one folder are one input.
InputList expand_inputs(const std::vector<std::string>& arguments);

/// As `expand_inputs`, whose folder stands for the newest run in it. Here each run is an input, and only once.
InputList separate_runs(const std::vector<std::string>& arguments);

struct MergedInputs {
    /// Empty if no input could be read.
    std::optional<Profile> profile;
    std::vector<Error> errors;
};

/// Reads all the inputs as the processes of one job. One that cannot be read is left out, with a warning.
MergedInputs read_merged(const InputList& inputs, ModuleSet wanted, unsigned threads);

/// The DXT of the logs that one job's processes left, as one trace. Each log's ranks follow those of the logs that
/// started before it, as when their counters are merged.
std::unique_ptr<Trace> open_log_set(const std::vector<std::string>& paths, const std::string& source);

/// The error that stands for the exception being handled, for failures that concern one input alone.
Error current_input_error(const std::string& path);

} // namespace iosage::formats
