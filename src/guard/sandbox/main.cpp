// iosage-guard: starts a program under the guard.
//   job POLICY WORD...           for iosage, which ends all of the job's processes itself
//   node POLICY WORD...          for a launcher, on any node
//   program POLICY PATH WORD...  for the library, in place of a program that it cannot follow alone
//   clear POLICY                 clears up after an iosage that is killed
#include <fmt/format.h>

#include <thread>

#include "base/child_process.h"
#include "base/environment.h"
#include "base/files.h"
#include "base/text.h"
#include "guard/check/programs.h"
#include "guard/sandbox/launchers.h"
#include "guard/sandbox/new_files.h"
#include "guard/sandbox/supervisor.h"
#include "trace/launch/supervisor.h"

namespace iosage::sandbox {
namespace {

using guard::Field;
using launch::cannot_run;
using launch::not_found;

int report_failure(std::string_view subject, std::string_view cause, int status) {
    fmt::print(stderr, "{}: {}: {}\n", guard::helper_name, subject, cause);
    return status;
}

void append_to_variable(const char* name, std::string_view item) {
    if (const std::string before = environment_variable(name).value_or(""); !contains(before, item)) {
        ::setenv(name, fmt::format("{}{}{}", before, before.empty() ? "" : ":", item).c_str(), 1);
    }
}

/// `obstacle` is null if the library can enter the program, or if the user lets it run without.
int become(const std::string& path, Words words, const char* obstacle, const guard::Policy& policy) {
    if (obstacle != nullptr) {
        if (!guard::is_filtered(policy)) {
            refuse(policy, path, fmt::format("it is {}, and the kernel gives no help here", obstacle));
            return report_failure(path, "not run, as it cannot be guarded", cannot_run);
        }
        if (!guard::suits_filter(obstacle)) {
            guard::record(policy, guard::Refusal::hindrance, path,
                          fmt::format("is {}, and gains no privileges under the guard", obstacle));
        }
    }
    // Coming last, it leaves the calls to the tracer and to Darshan as the program makes them.
    append_to_variable("LD_PRELOAD", policy[Field::preload]);
    // A program built with AddressSanitizer would refuse to start behind another library.
    append_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
    ::setenv(guard::policy_variable, policy.text().data(), 1);
    ::execvp(path.c_str(), pointers_to(words).data());
    return report_failure(path, std::generic_category().message(errno), errno == ENOENT ? not_found : cannot_run);
}

int start(std::string_view role, const guard::Policy& policy, Words words) {
    std::string path = contains(words.at(0), "/") ? words[0] : locate_program(words[0]);
    if (path.empty() && role == "node") {
        // Launchers also look in the working folder.
        path = locate_program("./" + words[0]).empty() ? "" : "./" + words[0];
    }
    if (path.empty()) {
        return report_failure(words[0], "there is no such program", not_found);
    }
    words.erase(words.begin(), words.begin() + (role == "program" ? 1 : 0));
    if (::access(shared_marks_of(policy).c_str(), W_OK) != 0) {
        return report_failure(policy[Field::state_folder],
                              "this node cannot reach it; name a shared folder with --work-dir", cannot_run);
    }
    const auto passed_on = with_guard_passed_on(path, std::move(words), policy);
    if (!passed_on) {
        return report_failure(path, "not run, as it could change files that exist", cannot_run);
    }
    const char* obstacle = policy.may_run_unguarded(path) ? nullptr : guard::obstacle_in(path.c_str());
    // No program can leave the filter, so once one may run unguarded, only those get it that the library cannot enter.
    const bool wants_filter =
        !guard::is_filtered(policy) && (obstacle != nullptr || (role != "program" && policy[Field::unguarded].empty()));
    const auto run = [&] {
        if (role == "node") {
            mark_slurm_logs(policy);
        }
        return become(path, *passed_on, obstacle, policy);
    };
    if (!wants_filter && role != "node") {
        return run();
    }
    return launch::pass_on(supervise(policy, {wants_filter, role != "job", role == "node"}, run));
}

/// Its input ends without a byte only if iosage dies.
int clear_after_death(const guard::Policy& policy) {
    if (char word = 0; ::read(STDIN_FILENO, &word, 1) != 1) {
        // By then the job has been killed too.
        std::this_thread::sleep_for(std::chrono::milliseconds(1200));
        const std::string node_folder(policy[Field::node_folder]);
        clear_new_files({node_folder, shared_marks_of(policy)}, policy);
        remove_tree(node_folder);
        remove_tree(std::string(policy[Field::state_folder]));
    }
    return 0;
}

} // namespace
} // namespace iosage::sandbox

#ifdef __SANITIZE_ADDRESS__
/// A job may start us behind the guard's library with an environment of its own.
extern "C" const char* __asan_default_options() {
    return "verify_asan_link_order=0";
}
#endif

int main(int count, char** arguments) {
    using namespace iosage;
    using namespace iosage::sandbox;
    const std::string_view role = count > 2 ? arguments[1] : "";
    if (role != "clear" && count < 4) {
        return report_failure("usage", "only iosage runs this program", 2);
    }
    try {
        const std::string text = arguments[2] + (role == "node" ? field_for_pmix() : "");
        const guard::Policy policy(text);
        return role == "clear" ? clear_after_death(policy) : start(role, policy, {arguments + 3, arguments + count});
    } catch (const std::exception& error) {
        return report_failure("error", error.what(), cannot_run);
    }
}
