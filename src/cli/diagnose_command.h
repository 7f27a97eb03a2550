#pragma once

#include "cli/advice_options.h"

namespace iosage::cli {

struct DiagnoseOptions {
    InputOptions input;
    OutputOptions output;
    Settings settings;
    advise::DetectorKind detector = advise::DetectorKind::model;
    std::vector<std::string> fail_on;
    AdviceOptions advice;
    /// A fleet store, to compare with.
    std::string store;
    /// A storage profile, to forecast the times on.
    std::string as_on{};
};

/// Throws what a diagnosis of one job would throw over its options, for use before a long run.
void check_options(const DiagnoseOptions& options, const Settings& settings);

/// Writes the reports, and the errors of single inputs.
ExitStatus diagnose_inputs(const DiagnoseOptions& options, const Settings& settings, formats::InputList inputs);

} // namespace iosage::cli
