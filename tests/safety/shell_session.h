#pragma once

#include "base/input_file.h"
#include "common/checks.h"
#include "common/program.h"

namespace iosage::testing {

/// Shell commands in a folder of their own, with `iosage`, and with $SOURCE for the repository.
class ShellSession : public ::testing::Test {
protected:
    [[nodiscard]] Outcome shell(const std::string& commands) const {
        return run_command({"bash", "-c", "iosage() { \"$0\" \"$@\"; }\n" + commands, program_path()},
                           {.environment = {"SOURCE=" + source_path(""), "LOG=" + example("many-files"),
                                            "XDG_CACHE_HOME=" + folder / "cache", "TMPDIR=" + folder.path()},
                            .folder = folder.path()});
    }
    [[nodiscard]] std::string content(const std::string& name) const { return read_file(folder / name); }

    TempFolder folder;
};

} // namespace iosage::testing
