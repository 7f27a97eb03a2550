#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "base/child_process.h"
#include "base/error.h"
#include "base/parts.h"
#include "cli/commands.h"
#include "cli/fleet_options.h"

namespace iosage::cli {
namespace {

/// Hands this process and its command line to the server.
[[noreturn]] void become_server() {
    const std::string program = component_path("iosage-serve");
    if (::access(program.c_str(), X_OK) != 0) {
        throw Error(ErrorKind::not_found, program, "the dashboard's server is not installed",
                    how_to_get(InstalledPart::server));
    }
    std::vector<std::string> words;
    std::ifstream command_line("/proc/self/cmdline");
    for (std::string word; std::getline(command_line, word, '\0');) {
        words.push_back(word);
    }
    words.at(0) = program;
    ::execv(program.c_str(), pointers_to(words).data());
    throw system_error(program, "run", errno);
}

} // namespace

void add_serve_options(Command& command, ServeOptions& options) {
    add_fleet_options(command, options.fleet);
    add_sacct_option(command, options.fleet);
    add_cluster_options(command, options.cluster);
    command.number("--epsilon", "DISTANCE", options.epsilon, 1, 1000,
                   "Open the largest clusters of this cut first (default: of the most stable)");
    command.integer("--port", options.port, 0, UINT16_MAX, "Listen on this port of 127.0.0.1 (default: a free one)");
    add_threads_option(command, options.settings);
    add_knowledge_option(command, options.settings);
    command.examples(R"(  iosage fleet serve fleet.db                         then open the address that it prints
  iosage fleet serve fleet.db --sacct sacct.txt --since 2026-01-01
  iosage fleet serve fleet.db --anonymize --port 8050)");
}

Action declare_fleet_serve(Command& command) {
    const auto options = std::make_shared<ServeOptions>();
    add_serve_options(command, *options);
    return [options]() -> ExitStatus { become_server(); };
}

} // namespace iosage::cli
