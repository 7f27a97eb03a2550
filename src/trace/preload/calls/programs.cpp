#include "trace/preload/calls/wrap.h"
#include "trace/preload/exec_list.h"
#include "trace/preload/executable.h"
#include "trace/preload/hooks.h"

namespace iosage::trace {
namespace {

using Words = char* const*;

bool keeps_tracer(Words environment) {
    bool has_library = false;
    bool has_trace = false;
    for (; environment != nullptr && *environment != nullptr; ++environment) {
        const std::string_view variable = *environment;
        has_library =
            has_library || (variable.starts_with("LD_PRELOAD=") && std::strstr(*environment, "libiosage") != nullptr);
        has_trace = has_trace || (variable.starts_with(trace_variable) && variable[sizeof trace_variable - 1] == '=');
    }
    return has_library && has_trace;
}

/// Returns whether the program exists.
bool note_if_untraceable(const char* program, bool search, Words environment) {
    const KeptErrno kept;
    if (this_process->phase == Phase::stopped || program == nullptr) {
        return true;
    }
    Executable executable{true, nullptr};
    with_own_descriptors([&] { executable = examine_program(program, search); });
    if (executable.obstacle != nullptr) {
        note(executable.obstacle, program);
    } else if (executable.exists && !keeps_tracer(environment)) {
        note("environment", program);
    }
    return executable.exists;
}

template <class Signature, class... Arguments>
int on_exec(Wrapped<Signature>& call, const char* program, bool search, Words environment, Arguments... arguments) {
    const bool has_finished = note_if_untraceable(program, search, environment) && finish_program(true, 0);
    const int result = call.untimed(arguments...);
    // After an exec that fails, the program goes on, and so must its trace.
    if (has_finished) {
        resume_program();
    }
    return result;
}

template <class Signature>
int exec_list(Wrapped<Signature>& call, const char* program, bool search, bool has_environment, char* first,
              va_list rest) {
    return with_exec_list(has_environment, first, rest, [&](Words words, Words environment) {
        return on_exec(call, program, search, environment, program, words, environment);
    });
}

/// The child gets no handlers of pthread_atfork.
pid_t after_bare_fork(pid_t child) {
    if (child == 0) {
        forget_parent();
    }
    return child;
}

using Path = const char*;

} // namespace

// clang-format off
IOSAGE_WRAP(no_file, int, execve, (Path path, Words words, Words env), on_exec(call, path, false, env, path, words, env))
IOSAGE_WRAP(no_file, int, execv, (Path path, Words words), on_exec(call, path, false, environ, path, words))
IOSAGE_WRAP(no_file, int, execvp, (Path name, Words words), on_exec(call, name, true, environ, name, words))
IOSAGE_WRAP(no_file, int, execvpe, (Path name, Words words, Words env), on_exec(call, name, true, env, name, words, env))
IOSAGE_WRAP(no_file, int, fexecve, (int fd, Words words, Words env), on_exec(call, nullptr, false, env, fd, words, env))
IOSAGE_HOOK(no_file, int, execveat, (int at, Path path, Words words, Words env, int flags), on_exec(call, nullptr, false, env, at, path, words, env, flags))
IOSAGE_WRAP_VARIADIC(no_file, execl, (Path path, char* first, ...), first, execve, (Path, Words, Words), exec_list(call, path, false, false, first, rest))
IOSAGE_WRAP_VARIADIC(no_file, execle, (Path path, char* first, ...), first, execve, (Path, Words, Words), exec_list(call, path, false, true, first, rest))
IOSAGE_WRAP_VARIADIC(no_file, execlp, (Path name, char* first, ...), first, execvpe, (Path, Words, Words), exec_list(call, name, true, false, first, rest))
IOSAGE_HOOK(no_file, int, posix_spawn, (pid_t* child, Path path, void* actions, void* options, Words words, Words env), (note_if_untraceable(path, false, env), call.untimed(child, path, actions, options, words, env)))
IOSAGE_HOOK(no_file, int, posix_spawnp, (pid_t* child, Path name, void* actions, void* options, Words words, Words env), (note_if_untraceable(name, true, env), call.untimed(child, name, actions, options, words, env)))

IOSAGE_WRAP(no_file, void, _exit, (int status), (finish_program(false, status), call.untimed(status)))
IOSAGE_WRAP(no_file, void, _Exit, (int status), (finish_program(false, status), call.untimed(status)))
IOSAGE_HOOK_64(no_file, int, lio_listio, (int mode, void* list, int count, void* signal), (note_queue("lio_listio"), call.untimed(mode, list, count, signal)))

IOSAGE_HOOK(no_file, pid_t, _Fork, (), after_bare_fork(call.untimed()))

// Another library may have a function of such a name, with any parameters.
#define IOSAGE_HOOK_QUEUE(kind, name) \
    IOSAGE_HOOK(no_file, long, name, (long a, long b, long c, long d, long e, long f), (note_queue(kind), call.untimed(a, b, c, d, e, f)))
IOSAGE_HOOK_QUEUE("libaio", io_setup)
IOSAGE_HOOK_QUEUE("libaio", io_queue_init)
IOSAGE_HOOK_QUEUE("io_uring", io_uring_queue_init)
IOSAGE_HOOK_QUEUE("io_uring", io_uring_queue_init_params)

// The loader goes by its caller's address, so these must end in a tail call, which other machines do not make.
#if defined(__x86_64__) || defined(__aarch64__)
#define IOSAGE_HOOK_LOADER(name, parameters, before, ...) \
    IOSAGE_DEFINE_HOOKED(no_file, void*, name, parameters, name) { \
        before; \
        return reinterpret_cast<decltype(&wrap_##name)>(function_##name.find_next())(__VA_ARGS__); \
    }
IOSAGE_HOOK_LOADER(dlopen, (Path path, int flags), (hook_before_lookup(), expect_new_libraries()), path, flags)
IOSAGE_HOOK_LOADER(dlsym, (void* handle, Path name), hook_before_lookup(), handle, name)
IOSAGE_HOOK_LOADER(dlvsym, (void* handle, Path name, Path version), hook_before_lookup(), handle, name, version)
#endif
// clang-format on

void note_queue(const char* kind) {
    static std::atomic<const char*> last_noted;
    if (is_tracing() && last_noted.exchange(kind) != kind) {
        note(kind, program_invocation_short_name);
    }
}

} // namespace iosage::trace
