#include "install/installs.h"

#include <filesystem>

namespace iosage::testing {

namespace fs = std::filesystem;

std::string build_folder() {
    return fs::path(program_path()).parent_path().parent_path();
}

void install(const std::string& prefix, const std::string& component) {
    const Words words{"cmake", "--install", build_folder(), "--prefix", prefix};
    const Outcome outcome = run_command(component.empty() ? words : words + Words{"--component", component});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
}

std::string write_script(TempFolder& folder, const std::string& name, const std::string& body) {
    std::string path = folder.write(name, "#!/bin/bash\n" + body + '\n');
    fs::permissions(path, static_cast<fs::perms>(0755));
    return path;
}

std::string completed(const std::string& shell, const std::string& prefix, const std::string& line,
                      const std::string& folder) {
    const Outcome outcome = run_command(
        {shell, source_path("tests/install/press_tab." + shell), prefix + "/share", line}, {.folder = folder});
    EXPECT_EQ(outcome.err, "");
    std::string word(trim(outcome.out));
    // Only some shells leave the slash on a folder.
    return word.ends_with('/') ? word.substr(0, word.size() - 1) : word;
}

} // namespace iosage::testing
