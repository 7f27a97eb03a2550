#include "process.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "function.h"
#include "kernel.h"
#include "launcher.h"
#include "recorder.h"
#include "streams.h"

namespace iosage::tracer {
namespace {

using iotrace::FrameKind;

/// Serves until the settings are read, and for good if the variable is unset.
constinit Process first_process{};

/// The keeper is a grandchild, and the child ends without a signal, so the program never meets either.
void start_keeper() {
    Dl_info library{};
    const char* slash = ::dladdr(&settings, &library) == 0 ? nullptr : std::strrchr(library.dli_fname, '/');
    if (slash == nullptr) {
        return;
    }
    Text<1024> program;
    program << std::string_view(library.dli_fname, slash) << "/iosage-node";
    const char* arguments[] = {program.c_str(), settings.trace.c_str(), nullptr};
    const char* environment[3] = {};
    std::size_t kept = 0;
    for (char** variable = environ; *variable != nullptr && kept < 2; ++variable) {
        if (const std::string_view text = *variable;
            text.starts_with("PATH=") || text.starts_with("LD_LIBRARY_PATH=")) {
            environment[kept++] = *variable;
        }
    }
    const long child = kernel(SYS_clone, 0, 0, 0, 0, 0);
    if (child == 0) {
        kernel(SYS_setsid);
        if (kernel(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) {
            kernel(SYS_execve, program.c_str(), &arguments[0], &environment[0]);
        }
        kernel(SYS_exit_group, 0);
    }
    while (child > 0 && kernel(SYS_wait4, child, 0, __WALL, 0) == -EINTR) {
    }
}

/// The second number in the scheduler's statistics. On a crowded node it tells computing from sleeping.
std::int64_t time_without_core() {
    char text[64];
    const BriefFile statistics("/proc/self/schedstat", O_RDONLY);
    const long length = kernel(SYS_read, statistics.fd(), &text[0], sizeof text);
    const char* end = text + std::max(0L, length);
    std::int64_t time = 0;
    for (const char* at = std::find<const char*>(text, end, ' '); end - at > 1 && at[1] != ' '; ++at) {
        time = time * 10 + (at[1] - '0');
    }
    return time;
}

int announce_process() {
    Text<3072> fields;
    describe_node(fields).field("parent", kernel(SYS_getppid));
    if (const char* rank = launcher_rank()) {
        fields.field("rank", rank);
    }
    char text[1024];
    const auto filled = [&](long length) {
        return std::string_view(text, static_cast<std::size_t>(std::max(0L, length)));
    };
    fields.field("program", filled(kernel(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", &text[0], sizeof text)));
    const BriefFile arguments("/proc/self/cmdline", O_RDONLY);
    const std::string_view command = filled(kernel(SYS_read, arguments.fd(), &text[0], sizeof text) - 1);
    std::replace(text, text + command.size(), '\0', ' ');
    fields.field("command", command);
    return append_fields(settings.trace.c_str(), FrameKind::process, this_process->pid, fields.view());
}

/// Returns whether this program is to be traced.
bool read_settings() {
    const char* prefix = std::getenv(trace_variable);
    auto* process = prefix == nullptr ? nullptr : static_cast<Process*>(map_memory(sizeof(Process)));
    if (process == nullptr) {
        return false;
    }
    settings.trace = trace_of_this_node(prefix);
    settings.lanes = lane_folder(settings.trace);
    settings.samples_stacks = std::getenv(no_stacks_variable) == nullptr;
    settings.clock_cost = INT64_MAX;
    for (int trial = 0; trial < 16; ++trial) {
        const std::int64_t start = now();
        settings.clock_cost = std::min(settings.clock_cost, now() - start);
    }
    constexpr int wipe_on_fork = 18; // MADV_WIPEONFORK, which old headers lack.
    kernel(SYS_madvise, process, sizeof(Process), wipe_on_fork);
    process->phase = Phase::starting;
    this_process = process;
    return true;
}

void forget_parent() {
    if (this_process != &first_process) {
        this_process->pid = own_pid();
        this_process->recorders = nullptr;
        this_process->has_exited = false;
        this_process->phase = Phase::fresh;
    }
}

__attribute__((constructor)) void load() {
    const KeptErrno kept;
    resolve_functions();
    if (is_tracing()) {
        ::pthread_atfork(nullptr, nullptr, forget_parent);
        // Unlike a destructor, this runs after those of all libraries, the Fortran runtime's last writes included.
        ::on_exit([](int status, void* /*unused*/) { finish_program(false, status); }, nullptr);
        Recorder::watch_threads();
    }
}

} // namespace

constinit Process* this_process = &first_process;
constinit Settings settings;

bool start_tracing() {
    Phase phase = this_process->phase.load();
    if (phase != Phase::fresh || environ == nullptr || !owns_its_memory() ||
        !this_process->phase.compare_exchange_strong(phase, Phase::starting)) {
        return false;
    }
    const KeptErrno kept;
    const bool is_new_program = this_process == &first_process;
    if (is_new_program && !read_settings()) {
        first_process.phase = Phase::stopped;
        return false;
    }
    this_process->pid = own_pid();
    forget_characters();
    if (announce_process() != 0) {
        this_process->phase = Phase::stopped;
        return false;
    }
    const bool needs_keeper = is_new_program && kernel(SYS_mkdirat, AT_FDCWD, settings.lanes.c_str(), 0700) == 0;
    Recorder::prepare();
    if (needs_keeper) {
        start_keeper();
    }
    this_process->phase = Phase::tracing;
    return true;
}

bool owns_its_memory() {
    return this_process->pid == 0 || this_process->pid == own_pid();
}

void finish_program(bool execs, int status) {
    if (this_process->phase != Phase::tracing || !owns_its_memory()) {
        return;
    }
    settle_all_streams();
    Text<128> fields;
    fields.field(execs ? "exec" : "status", execs ? 1 : status);
    if (!execs) {
        fields.field("cpu", now(CLOCK_PROCESS_CPUTIME_ID)).field("ready", time_without_core());
    }
    this_process->has_exited = !execs;
    if (const int failure = Recorder::save_all(fields.view()); failure != 0) {
        stop_tracing(failure);
        return;
    }
    if (!execs) {
        // The last one out succeeds. A scheduler may kill the keeper before that could clean up.
        kernel(SYS_unlinkat, AT_FDCWD, settings.lanes.c_str(), AT_REMOVEDIR);
    }
}

void note(std::string_view kind, std::string_view subject) {
    Text<1024> fields;
    fields.field("kind", kind).field("subject", subject);
    append_fields(settings.trace.c_str(), FrameKind::note, own_pid(), fields.view());
}

void stop_tracing(int error) {
    if (this_process->phase.exchange(Phase::stopped) == Phase::tracing) {
        note(error == ENOSPC || error == EDQUOT || error == EFBIG ? "full" : "unwritable", "");
    }
}

} // namespace iosage::tracer
