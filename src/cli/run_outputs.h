#pragma once

#include <optional>

#include "cli/diagnose_run.h"
#include "tune/process/file_stamp.h"

namespace iosage::cli {

/// Keeps the report and the patch of `iosage run` from replacing a file of the traced command.
class RunOutputs {
public:
    /// Throws if an output is the command's program, its standard input, or a file that its words name.
    RunOutputs(DiagnoseOptions& options, const std::vector<std::string>& words);

    /// After the run: gives another name to an output that the command has turned out to read, run or write.
    void avoid_files_of(const formats::InputList& trace);

private:
    struct Output {
        std::string* path;
        std::optional<process::FileStamp> before;
    };

    std::vector<Output> outputs_;
};

} // namespace iosage::cli
