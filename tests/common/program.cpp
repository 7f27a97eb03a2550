#include "common/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>

#include "base/environment.h"
#include "base/input_file.h"
#include "common/files.h"
#include "common/places.h"

namespace iosage::testing {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (std::string& word : words) {
        pointers.push_back(word.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

} // namespace

std::string program_path() {
    return built_program;
}

Outcome run_command(const std::vector<std::string>& words, const Invocation& invocation) {
    TempFolder streams;
    std::vector<std::string> environment = invocation.environment;
    const auto set_default = [&](const std::string& start, const std::string& value) {
        if (std::none_of(environment.begin(), environment.end(),
                         [&](const std::string& set) { return set.starts_with(start); })) {
            environment.push_back(start + value);
        }
    };
    set_default("PATH=", environment_variable("PATH").value_or("/usr/bin:/bin"));
    set_default("LD_LIBRARY_PATH=", environment_variable("LD_LIBRARY_PATH").value_or(""));
    set_default("HOME=", streams.path());
    set_default("IOSAGE_SITE=", streams.write("site.toml", ""));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 0, streams.write("in", invocation.input).c_str(), O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 1, streams.write("out", "").c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 2, streams.write("err", "").c_str(), O_WRONLY, 0);
    std::vector<std::string> arguments = words;
    if (!invocation.folder.empty()) {
        arguments.insert(arguments.begin(), {"env", "-C", invocation.folder});
    }
    pid_t child = 0;
    const int failure = posix_spawnp(&child, arguments[0].c_str(), &actions, nullptr, pointers_to(arguments).data(),
                                     pointers_to(environment).data());
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) {
        throw system_error(words[0], "start", failure);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(streams / "out"),
            read_file(streams / "err")};
}

Outcome run_iosage(std::vector<std::string> arguments, const Invocation& invocation) {
    arguments.insert(arguments.begin(), program_path());
    return run_command(arguments, invocation);
}

} // namespace iosage::testing
