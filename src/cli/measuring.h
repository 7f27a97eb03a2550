#pragma once

#include "cli/common_options.h"
#include "tune/validator.h"

namespace iosage::cli {

/// What `validate` and `tune` share.
struct MeasureOptions {
    tune::Protocol protocol;
    tune::RunRules rules;
    process::CopyOptions copy;
    std::optional<std::uint64_t> seed;
    std::string journal;
    bool restart = false;
    std::string plot;
    OutputOptions output;

    /// `patch` is a further file to be written.
    [[nodiscard]] tune::RunRules chosen_rules(const std::string& patch = "") const;
    /// Throws now what writing the results would throw after hours. `more` are further files to be written.
    void check_outputs(std::vector<std::string> more, const std::vector<std::string>& inputs) const;
};

void add_measure_options(Command& command, MeasureOptions& options);
/// Throws a usage Error that names the option.
double duration_option(std::string_view option, const std::string& text);

tune::Listener listener_on_terminal();
void announce(const process::FolderCopy& copy);

/// Calls `work` with the experiment's journal. One that the user has not named lasts only until that succeeds.
void with_journal(const MeasureOptions& options, const std::string& experiment, std::vector<std::string> inputs,
                  const std::function<void(tune::Journal&)>& work);

} // namespace iosage::cli
