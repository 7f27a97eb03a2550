#include "guard/sandbox/launchers.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/environment.h"
#include "base/text.h"
#include "guard/check/marks.h"
#include "guard/check/programs.h"
#include "guard/sandbox/new_files.h"
#include "support/jobfiles/commands.h"
#include "trace/launch/kernel_files.h"

namespace iosage::sandbox {
namespace {

using guard::Launcher;

/// ssh takes its options before and after the host, and hands the rest to the user's shell as one line.
std::optional<Words> through_remote_shell(const std::string& program, Words words, const guard::Policy& policy) {
    constexpr std::string_view with_value = "BbcDEeFIiJLlmOoPpQRSWw";
    constexpr std::string_view without_command = "GNOQVW";
    std::string letters;
    std::string host;
    std::size_t at = 1;
    for (bool takes_options = true; at < words.size(); ++at) {
        const std::string& word = words[at];
        if (takes_options && word.size() > 1 && word[0] == '-') {
            const std::size_t valued = word.find_first_of(with_value);
            letters += word.substr(0, valued == std::string::npos ? valued : valued + 1);
            at += valued + 1 == word.size() ? 1 : 0;
            takes_options = word != "--";
        } else if (host.empty()) {
            host = word;
        } else {
            break;
        }
    }
    if (host.empty() || letters.find_first_of(without_command) != std::string::npos) {
        return words;
    }
    if (contains(letters, "s")) {
        return refuse(policy, program, fmt::format("it starts a subsystem on {}, as scp and sftp do", host));
    }
    guard::record(policy, guard::Refusal::hindrance, program,
                  fmt::format("needs IOSage and the copy at the same paths on {}", host));
    const std::string command = join(std::span(words).subspan(at), " ");
    words.resize(at);
    words.push_back(fmt::format("exec {} \"$SHELL\"{}", jobfiles::shell_line(helper_words(policy)),
                                command.empty() ? "" : " -c " + jobfiles::shell_quote(command)));
    return words;
}

/// PBS and LSF start ranks through daemons of their own.
bool spans_nodes_of_other_scheduler() {
    const std::string list = launch::read_kernel_file(environment_variable("PBS_NODEFILE").value_or(""));
    const std::vector<std::string_view> nodes = split_words(list);
    return std::ranges::adjacent_find(nodes, std::not_equal_to()) != nodes.end() ||
           split_words(environment_variable("LSB_MCPU_HOSTS").value_or("")).size() > 2;
}

} // namespace

std::nullopt_t refuse(const guard::Policy& policy, std::string_view program, std::string_view cause) {
    guard::record(policy, guard::Refusal::program, program, cause);
    return std::nullopt;
}

Words helper_words(const guard::Policy& policy, std::string_view more_policy) {
    return {std::string(policy[guard::Field::helper]), "node", fmt::format("{}{}", policy.text(), more_policy)};
}

std::optional<Words> with_guard_passed_on(const std::string& program, Words words, const guard::Policy& policy) {
    // A program of the job's own may well be called flux.
    std::error_code ignored;
    const bool is_own = !policy.own_folder_of(std::filesystem::canonical(program, ignored).native()).empty();
    const Launcher launcher = is_own ? Launcher::none : guard::launcher_named(program);
    // A site's script of the launcher's name may have come this way already.
    const bool is_passed_on = std::ranges::any_of(words, [&](const std::string& word) {
        return contains(word, policy[guard::Field::node_folder]) ||
               word.starts_with(policy[guard::Field::state_folder]);
    });
    if (launcher == Launcher::none || is_passed_on ||
        (launcher == Launcher::mpi && !spans_nodes_of_other_scheduler())) {
        return words;
    }
    share_marks(policy);
    if (policy.may_run_unguarded(program)) {
        return words;
    }
    switch (launcher) {
    case Launcher::srun:
        return through_srun(std::move(words), policy);
    case Launcher::sbatch:
        return through_sbatch(std::move(words), policy);
    case Launcher::sbcast:
        return through_sbcast(std::move(words), policy);
    case Launcher::remote_shell:
        return through_remote_shell(program, std::move(words), policy);
    default:
        return refuse(policy, program, "it has a daemon start its programs");
    }
}

} // namespace iosage::sandbox
