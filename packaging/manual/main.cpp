// Writes the man pages and the shells' completions, as a step of the build:
//   iosage-manual FOLDER_OF_SCRIPTS SHARE_FOLDER

#include <fmt/format.h>

#include <filesystem>

#include "base/input_file.h"
#include "base/output_file.h"
#include "manual.h"

namespace iosage::manual {
namespace {

namespace fs = std::filesystem;

void write_below(const fs::path& folder, const std::string& name, const std::string& content) {
    fs::create_directories(folder);
    write_file(folder / name, content);
}

std::string filled(const fs::path& script, const std::string& tables) {
    constexpr std::string_view mark = "# The build puts the tables here.\n";
    std::string text = read_file(script);
    return text.replace(text.find(mark), mark.size(), tables);
}

void write_all(const fs::path& scripts, const fs::path& share) {
    const ProgramOutline program = cli::outline_of(cli::all_commands());
    const fs::path pages = share / "man/man1";
    // A command may have been renamed.
    fs::remove_all(pages);
    for (const CommandOutline& command : program.commands) {
        write_below(pages, page_name(command) + ".1", man_page(program, command));
    }
    write_below(share / "bash-completion/completions", "iosage", filled(scripts / "iosage.bash", bash_tables(program)));
    write_below(share / "zsh/site-functions", "_iosage", filled(scripts / "iosage.zsh", zsh_tables(program)));
    write_below(share / "fish/vendor_completions.d", "iosage.fish",
                filled(scripts / "iosage.fish", fish_tables(program)));
    // Last, since the build takes it for the sign that all is written.
    write_below(pages, "iosage.1", man_page(program));
}

} // namespace
} // namespace iosage::manual

int main(int argc, char** argv) {
    try {
        const std::vector<std::string> words(argv, argv + argc);
        iosage::manual::write_all(words.at(1), words.at(2));
        return 0;
    } catch (const std::exception& error) {
        static_cast<void>(std::fprintf(stderr, "iosage-manual: %s\n", error.what()));
        return 1;
    }
}
