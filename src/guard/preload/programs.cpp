// Every program that a guarded one starts is guarded too, whatever has become of the environment.
#include <algorithm>
#include <cstdarg>
#include <cstdlib>

#include "guard/check/programs.h"
#include "guard/preload/wrap.h"
#include "trace/preload/exec_list.h"
#include "trace/preload/shield.h"

namespace iosage::guard {
namespace {

using Words = char* const*;
using Path = const char*;

constexpr std::string_view preload_variable = "LD_PRELOAD=";

std::size_t count_of(Words words) {
    std::size_t count = 0;
    for (; words != nullptr && words[count] != nullptr; ++count) {
    }
    return count;
}

/// The value of the last variable that starts so, as the loader takes that.
std::string_view value_in(Words environment, std::string_view start) {
    std::string_view value;
    for (; environment != nullptr && *environment != nullptr; ++environment) {
        value = std::string_view(*environment).starts_with(start) ? *environment + start.size() : value;
    }
    return value;
}

/// Calls `use` with the environment, to which the library and the policy are added if it lacks them.
template <class Use> auto with_guard_in(Words environment, const Use& use) {
    const Process& process = this_process();
    const std::string_view preloaded = value_in(environment, preload_variable);
    const bool has_policy = !value_in(environment, {process.variable, sizeof policy_variable}).empty();
    const bool has_library = preloaded.find(library_name) != std::string_view::npos;
    if (has_policy && has_library) {
        return use(environment);
    }
    const std::string_view library = has_library ? "" : process.policy[Field::preload];
    const std::string_view colon = has_library || preloaded.empty() ? "" : ":";
    return with_joined({preload_variable, preloaded, colon, library}, [&](char* preload) {
        const std::size_t count = count_of(environment);
        auto** const variables = static_cast<char**>(alloca((count + 3) * sizeof(char*)));
        char** end = variables;
        *end++ = preload;
        if (!has_policy) {
            *end++ = process.variable;
        }
        for (const std::string_view variable : std::span(environment, count)) {
            if (!variable.starts_with(preload_variable) &&
                (has_policy || !variable.starts_with({process.variable, sizeof policy_variable}))) {
                *end++ = const_cast<char*>(variable.data());
            }
        }
        *end = nullptr;
        return use(variables);
    });
}

bool is_runnable(Path path) {
    struct stat status{};
    return kernel(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0 && S_ISREG(status.st_mode) &&
           kernel(SYS_faccessat, AT_FDCWD, path, X_OK) == 0;
}

bool needs_helper(Path path) {
    if (!is_runnable(path)) {
        return false;
    }
    const char* obstacle = "unreadable";
    trace::with_own_descriptors([&] { obstacle = obstacle_in(path); });
    return (obstacle != nullptr && !(this_process().is_filtered && suits_filter(obstacle))) ||
           launcher_named(path) != Launcher::none;
}

/// Has `run` start a program, or the helper in its place where the library alone would lose hold of it.
template <class Run> int start(Path path, Words words, Words environment, const Run& run) {
    const Process& process = this_process();
    if (process.variable == nullptr || path == nullptr) {
        return run(path, words, environment);
    }
    return with_guard_in(environment, [&](Words guarded) {
        if (!needs_helper(path)) {
            return run(path, words, guarded);
        }
        return with_joined({process.policy[Field::helper]}, [&](const char* helper) {
            const std::size_t count = count_of(words);
            const Path first[] = {helper, "program", process.policy.text().data(), path};
            auto** const all = static_cast<char**>(alloca(sizeof first + (count + 1) * sizeof(char*)));
            std::memcpy(static_cast<void*>(all), static_cast<const void*>(first), sizeof first);
            *std::copy_n(words, count, all + std::size(first)) = nullptr;
            return run(helper, all, guarded);
        });
    });
}

/// The same for a name that is looked up in PATH. `run` must do such a search too.
template <class Run> int search_and_start(Path name, Words words, Words environment, const Run& run) {
    if (this_process().variable != nullptr && name != nullptr && std::strchr(name, '/') == nullptr) {
        const std::string_view folders = value_in(environ, "PATH=");
        for (Path folder = folders.data() == nullptr ? "/bin:/usr/bin" : folders.data();; ++folder) {
            const std::size_t length = std::strcspn(folder, ":");
            const std::string_view start_of_path = length == 0 ? "." : std::string_view(folder, length);
            if (with_joined({start_of_path, "/", name}, is_runnable)) {
                return with_joined({start_of_path, "/", name},
                                   [&](Path path) { return start(path, words, environment, run); });
            }
            if (*(folder += length) == '\0') {
                break;
            }
        }
    }
    return start(name, words, environment, run);
}

template <class Signature> auto executing(const Wrapped<Signature>& call) {
    return [&call](Path path, Words words, Words environment) { return call.next(path, words, environment); };
}

template <class Signature> auto spawning(const Wrapped<Signature>& call, pid_t* child, void* actions, void* options) {
    return [=](Path path, Words words, Words environment) {
        return call.next(child, path, actions, options, words, environment);
    };
}

} // namespace

// clang-format off
IOSAGE_GUARD(int, execve, (Path path, Words words, Words env), start(path, words, env, executing(call)))
IOSAGE_GUARD(int, execvpe, (Path name, Words words, Words env), search_and_start(name, words, env, executing(call)))
IOSAGE_GUARD(int, posix_spawn, (pid_t* child, Path path, void* actions, void* options, Words words, Words env), start(path, words, env, spawning(call, child, actions, options)))
IOSAGE_GUARD(int, posix_spawnp, (pid_t* child, Path name, void* actions, void* options, Words words, Words env), search_and_start(name, words, env, spawning(call, child, actions, options)))
// clang-format on

namespace {

// Calls of our own exports would go to the tracer's.
int execute(Path program, bool searches, Words words, Words environment) {
    const Wrapped<int(Path, Words, Words)> call{searches ? function_execvpe : function_execve};
    return searches ? search_and_start(program, words, environment, executing(call))
                    : start(program, words, environment, executing(call));
}

/// For a program given by a descriptor, which `run` takes with the environment.
template <class Run> int execute_at(int folder, Path path, Words words, Words environment, const Run& run) {
    const Process& process = this_process();
    if (process.variable == nullptr) {
        return run(environment);
    }
    int result = 0;
    bool is_started = false;
    with_real_path({process.policy}, {folder, path}, [&](const RealPath& program) {
        if ((is_started = needs_helper(program.reachable()))) {
            result = execute(program.reachable(), false, words, environment);
        }
        return 0;
    });
    return is_started ? result : with_guard_in(environment, run);
}

int execute_list(Path program, bool searches, bool has_environment, char* first, va_list rest) {
    return trace::with_exec_list(has_environment, first, rest, [&](Words words, Words environment) {
        return execute(program, searches, words, environment);
    });
}

/// system and popen start their shell with the process's own environment.
void restore_environment() {
    if (this_process().variable != nullptr) {
        with_guard_in(environ, [](Words guarded) {
            return guarded != environ && ::setenv("LD_PRELOAD", guarded[0] + preload_variable.size(), 1) == 0 &&
                   ::setenv(policy_variable, this_process().policy.text().data(), 1) == 0;
        });
    }
}

} // namespace

#define IOSAGE_GUARD_LIST(name, searches, has_environment)                                                             \
    IOSAGE_GUARD_DEFINE(int, name, (Path program, char* first, ...)) {                                                 \
        va_list rest;                                                                                                  \
        va_start(rest, first);                                                                                         \
        const int result = execute_list(program, searches, has_environment, first, rest);                              \
        va_end(rest);                                                                                                  \
        return result;                                                                                                 \
    }

// clang-format off
IOSAGE_GUARD_LIST(execl, false, false)
IOSAGE_GUARD_LIST(execle, false, true)
IOSAGE_GUARD_LIST(execlp, true, false)
IOSAGE_GUARD_DEFINE(int, execv, (Path path, Words words)) { return execute(path, false, words, environ); }
IOSAGE_GUARD_DEFINE(int, execvp, (Path name, Words words)) { return execute(name, true, words, environ); }
IOSAGE_GUARD(int, fexecve, (int fd, Words words, Words env), execute_at(fd, "", words, env, [&](Words guarded) { return call.next(fd, words, guarded); }))
IOSAGE_GUARD(int, execveat, (int at, Path path, Words words, Words env, int flags), execute_at(at, path, words, env, [&](Words guarded) { return call.next(at, path, words, guarded, flags); }))
IOSAGE_GUARD(int, system, (const char* command), (restore_environment(), call.next(command)))
IOSAGE_GUARD(FILE*, popen, (const char* command, const char* mode), (restore_environment(), call.next(command, mode)))
// clang-format on

} // namespace iosage::guard
