#include <alloca.h>

#include "calls/wrap.h"
#include "executable.h"

namespace iosage::tracer {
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
    const Executable executable = examine_program(program, search);
    if (executable.obstacle != nullptr) {
        note(executable.obstacle, program);
    } else if (executable.exists && !keeps_tracer(environment)) {
        note("environment", program);
    }
    return executable.exists;
}

void before_exec(const char* program, bool search, Words environment) {
    // After an exec that fails, the program goes on, and so must its trace.
    if (note_if_untraceable(program, search, environment)) {
        finish_program(true, 0);
    }
}

/// Gathers the words of execl and its kin. Only execle has an environment after them.
template <class Signature>
int exec_list(Wrapped<Signature>& call, const char* program, bool search, bool has_environment, char* first,
              va_list rest) {
    va_list counted;
    va_copy(counted, rest);
    std::size_t count = 1;
    for (const char* word = first; word != nullptr; word = va_arg(counted, char*)) {
        ++count;
    }
    va_end(counted);
    auto** words = static_cast<char**>(alloca(count * sizeof(char*)));
    words[0] = first;
    for (std::size_t index = 1; index < count; ++index) {
        words[index] = va_arg(rest, char*);
    }
    const Words environment = has_environment ? va_arg(rest, Words) : environ;
    before_exec(program, search, environment);
    return call.untimed(program, words, environment);
}

/// Says once that some I/O goes where we cannot follow.
void note_queue(const char* kind) {
    static std::atomic<const char*> last_noted;
    if (is_tracing() && last_noted.exchange(kind) != kind) {
        note(kind, program_invocation_short_name);
    }
}

using Path = const char*;

} // namespace

// clang-format off
IOSAGE_WRAP(no_file, int, execve, (Path path, Words words, Words env), (before_exec(path, false, env), call.untimed(path, words, env)))
IOSAGE_WRAP(no_file, int, execv, (Path path, Words words), (before_exec(path, false, environ), call.untimed(path, words)))
IOSAGE_WRAP(no_file, int, execvp, (Path name, Words words), (before_exec(name, true, environ), call.untimed(name, words)))
IOSAGE_WRAP(no_file, int, execvpe, (Path name, Words words, Words env), (before_exec(name, true, env), call.untimed(name, words, env)))
IOSAGE_WRAP(no_file, int, fexecve, (int fd, Words words, Words env), (before_exec(nullptr, false, env), call.untimed(fd, words, env)))
IOSAGE_WRAP(no_file, int, execveat, (int at, Path path, Words words, Words env, int flags), (before_exec(nullptr, false, env), call.untimed(at, path, words, env, flags)))
IOSAGE_WRAP_VARIADIC(no_file, execl, (Path path, char* first, ...), first, execve, (Path, Words, Words), exec_list(call, path, false, false, first, rest))
IOSAGE_WRAP_VARIADIC(no_file, execle, (Path path, char* first, ...), first, execve, (Path, Words, Words), exec_list(call, path, false, true, first, rest))
IOSAGE_WRAP_VARIADIC(no_file, execlp, (Path name, char* first, ...), first, execvpe, (Path, Words, Words), exec_list(call, name, true, false, first, rest))
IOSAGE_WRAP(no_file, int, posix_spawn, (pid_t* child, Path path, void* actions, void* options, Words words, Words env), (note_if_untraceable(path, false, env), call.untimed(child, path, actions, options, words, env)))
IOSAGE_WRAP(no_file, int, posix_spawnp, (pid_t* child, Path name, void* actions, void* options, Words words, Words env), (note_if_untraceable(name, true, env), call.untimed(child, name, actions, options, words, env)))

IOSAGE_WRAP(no_file, void, _exit, (int status), (finish_program(false, status), call.untimed(status)))
IOSAGE_WRAP(no_file, void, _Exit, (int status), (finish_program(false, status), call.untimed(status)))
IOSAGE_WRAP_64(no_file, int, lio_listio, (int mode, void* list, int count, void* signal), (note_queue("lio_listio"), call.untimed(mode, list, count, signal)))

// These libraries may have been loaded into a scope of their own.
#define IOSAGE_WRAP_QUEUE(kind, name, parameters, ...) \
    IOSAGE_WRAP(no_file, int, name, parameters, (note_queue(kind), call.function->find_next(__builtin_return_address(0)), call.untimed(__VA_ARGS__)))
IOSAGE_WRAP_QUEUE("libaio", io_setup, (int depth, void* out), depth, out)
IOSAGE_WRAP_QUEUE("libaio", io_queue_init, (int depth, void* out), depth, out)
IOSAGE_WRAP_QUEUE("io_uring", io_uring_queue_init, (unsigned depth, void* out, unsigned flags), depth, out, flags)
IOSAGE_WRAP_QUEUE("io_uring", io_uring_queue_init_params, (unsigned depth, void* out, void* options), depth, out, options)
// clang-format on

// On other machines `kernel` goes through this very function.
#ifdef __x86_64__
IOSAGE_DEFINE(no_file, long, syscall, (long number, long a, long b, long c, long d, long e, long f), syscall) {
    constexpr long io_uring_setup = 425;
    if (number == SYS_io_setup || number == io_uring_setup) {
        note_queue(number == SYS_io_setup ? "libaio" : "io_uring");
    } else if (number == SYS_close) {
        bind_descriptor(static_cast<int>(a), nullptr);
    }
    // A tail call, so that a clone or a vfork finds the stack as it would without us.
    return reinterpret_cast<decltype(&wrap_syscall)>(function_syscall.find_next())(number, a, b, c, d, e, f);
}
#endif

} // namespace iosage::tracer
