#include "trace/preload/process.h"

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "trace/preload/function.h"
#include "trace/preload/hooks.h"
#include "trace/preload/kernel.h"
#include "trace/preload/launcher.h"
#include "trace/preload/objects.h"
#include "trace/preload/recorder.h"
#include "trace/preload/streams.h"

namespace iosage::trace {
namespace {

using iotrace::FrameKind;

/// Serves until the settings are read, and for good if the variable is unset.
constinit Process first_process{};
/// The fields of the process frame that a child shares with its parent.
constinit Text<3200> program_fields;
constinit Text<1024> keeper_path;
constinit std::int64_t namespace_of_program = 0;

constinit thread_local bool is_starting_thread = false;

/// The keeper is a grandchild, and the child ends without a signal, so the program never meets either.
void start_keeper() {
    // An orphan would come back to this process, which might wait for it forever.
    if (int adopts = 0; own_pid() == 1 || (kernel(SYS_prctl, PR_GET_CHILD_SUBREAPER, &adopts) == 0 && adopts != 0)) {
        node.pool->has_keeper = false;
        return;
    }
    const char* arguments[] = {keeper_path.c_str(), settings.trace.c_str(), nullptr};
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
        const long keeper = kernel(SYS_clone, SIGCHLD, 0, 0, 0, 0);
        if (keeper < 0 || (keeper == 0 && kernel(SYS_execve, arguments[0], &arguments[0], &environment[0]) < 0)) {
            node.pool->has_keeper = false;
        }
        node.pool->keeper = static_cast<int>(std::max(keeper, 0L));
        kernel(SYS_exit_group, 0);
    }
    if (child < 0) {
        node.pool->has_keeper = false;
    }
    while (child > 0 && kernel(SYS_wait4, child, 0, __WALL, 0) == -EINTR) {
    }
}

/// The second number in the scheduler's statistics. On a crowded node it tells computing from sleeping.
std::int64_t time_without_core() {
    char text[64];
    long length = 0;
    with_own_descriptors(
        [&] { length = kernel(SYS_read, BriefFile("/proc/self/schedstat", O_RDONLY).fd(), &text[0], sizeof text); });
    const char* end = text + std::max(0L, length);
    std::int64_t time = 0;
    for (const char* at = std::find<const char*>(text, end, ' '); end - at > 1 && at[1] != ' '; ++at) {
        time = time * 10 + (at[1] - '0');
    }
    return time;
}

void describe_program() {
    char text[1024];
    const auto filled = [&](long length) {
        return std::string_view(text, static_cast<std::size_t>(std::max(0L, length)));
    };
    program_fields.field("program", filled(kernel(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", &text[0], sizeof text)));
    const BriefFile arguments("/proc/self/cmdline", O_RDONLY);
    const std::string_view command = filled(kernel(SYS_read, arguments.fd(), &text[0], sizeof text) - 1);
    std::replace(text, text + command.size(), '\0', ' ');
    program_fields.field("command", command);
    program_fields.field("folder", filled(kernel(SYS_getcwd, &text[0], sizeof text) - 1));
}

int announce_process() {
    Text<3968> fields;
    describe_node(fields).field("parent", kernel(SYS_getppid));
    if (const LauncherPlace place = launcher_place(); place.rank != nullptr) {
        fields.field("rank", place.rank).field("ranks", place.ranks == nullptr ? "" : place.ranks);
    }
    fields << program_fields.view();
    return deliver(node.pool->trace, FieldsFrame(FrameKind::process, this_process->pid, fields.view()).frame());
}

/// Returns whether this program is to be traced.
bool read_settings() {
    // The guard's helper starts a job's programs, and is no part of the job.
    const bool is_guard = std::string_view(program_invocation_short_name) == "iosage-guard";
    const char* prefix = is_guard ? nullptr : std::getenv(trace_variable);
    auto* process = prefix == nullptr ? nullptr : static_cast<Process*>(map_memory(sizeof(Process)));
    if (process == nullptr) {
        return false;
    }
    settings.trace = trace_of_this_node(prefix);
    settings.budget = budget_in_environment();
    settings.samples_stacks = std::getenv(no_stacks_variable) == nullptr;
    settings.clock_cost = INT64_MAX;
    for (int trial = 0; trial < 16; ++trial) {
        const std::int64_t start = now();
        settings.clock_cost = std::min(settings.clock_cost, now() - start);
    }
    for_each_object([](const dl_phdr_info& info) {
        const bool is_tracer = LoadedObject(info).is_tracer();
        if (const std::string_view path = info.dlpi_name; is_tracer) {
            keeper_path << std::string_view(path.data(), path.rfind('/') + 1) << "iosage-node";
        }
        return is_tracer;
    });
    constexpr int wipe_on_fork = 18; // MADV_WIPEONFORK, which old headers lack.
    kernel(SYS_madvise, process, sizeof(Process), wipe_on_fork);
    process->phase = Phase::starting;
    this_process = process;
    return true;
}

/// A child keeps its parent's pool, unless that has closed since. Returns false if there is no memory for one.
bool join_pool() {
    node.is_new = false;
    const std::int64_t numbering = process_namespace();
    namespace_of_program = node.pool == nullptr ? numbering : namespace_of_program;
    if (numbering != 0 && numbering != namespace_of_program) {
        // The keeper would take this process's number for another's.
        node = PoolMapping::own(settings.trace, settings.budget);
        return node.pool != nullptr;
    }
    if (node.pool != nullptr && node.pool->is_shared() && !node.pool->is_closed()) {
        return true;
    }
    PoolMapping joined;
    with_own_descriptors([&] {
        if (program_fields.view().empty()) {
            describe_program();
        }
        joined = PoolMapping::join(settings.trace, settings.budget);
    });
    node = joined.pool != nullptr ? joined : PoolMapping::own(settings.trace, settings.budget);
    return node.pool != nullptr;
}

bool begin_process() {
    if (this_process == &first_process && !read_settings()) {
        return false;
    }
    this_process->pid = own_pid();
    forget_characters();
    if (!join_pool()) {
        return false;
    }
    // Only a lane keeps the pool open, and it may have closed just before we took one.
    if (!Recorder::claim_first_lane() && node.pool->is_shared() && node.pool->is_closed()) {
        if (!join_pool()) {
            return false;
        }
        Recorder::claim_first_lane();
    }
    this_process->is_announced = node.pool->trace.detail != Detail::none && announce_process() == 0;
    Recorder::expect_exit();
    if (node.is_new) {
        start_keeper();
    }
    // Some systems let a process read the memory of its descendants alone, unless it is named so.
    if (const int keeper = node.pool->keeper; keeper > 0 && settings.samples_stacks) {
        kernel(SYS_prctl, PR_SET_PTRACER, keeper, 0, 0, 0);
    }
    return true;
}

__attribute__((constructor)) void load(int count, char** arguments) {
    const KeptErrno kept;
    make_open_mpi_pass_on(count, arguments);
    resolve_functions();
    if (is_tracing()) {
        hook_new_libraries();
        ::pthread_atfork(ForkDelay::before_fork, ForkDelay::in_parent, forget_parent);
        // Unlike a destructor, this runs after those of all libraries, the Fortran runtime's last writes included.
        ::on_exit([](int status, void* /*unused*/) { finish_program(false, status); }, nullptr);
    }
}

void write_exit(bool execs, int status) {
    Text<128> fields;
    fields.field(execs ? "exec" : "status", execs ? 1 : status);
    if (!execs) {
        fields.field("cpu", now(CLOCK_PROCESS_CPUTIME_ID)).field("ready", time_without_core());
    }
    if (this_process->is_announced) {
        // When a task that it has started ends, a scheduler may kill all else on the node, the keeper too.
        const bool is_task = !execs && node.pool->trace.spool.state == Spool::State::on &&
                             !node.pool->knows(static_cast<int>(kernel(SYS_getppid)));
        deliver(node.pool->trace, FieldsFrame(FrameKind::exit, this_process->pid, fields.view()).frame(is_task));
    }
}

} // namespace

constinit Process* this_process = &first_process;
constinit Settings settings;
constinit PoolMapping node;

bool start_tracing() {
    if (this_process->phase == Phase::stopped || is_starting_thread || environ == nullptr || !owns_its_memory()) {
        return false;
    }
    shielded([] {
        if (Phase fresh = Phase::fresh; this_process->phase.compare_exchange_strong(fresh, Phase::starting)) {
            const KeptErrno kept;
            is_starting_thread = true;
            const bool has_begun = begin_process();
            this_process->phase = has_begun ? Phase::tracing : Phase::stopped;
            is_starting_thread = false;
        }
    });
    // The threads of a new child may all come here at once.
    for (int waits = 0; this_process->phase == Phase::starting && waits < 100'000; ++waits) {
        sleep_for(100'000);
    }
    return this_process->phase == Phase::tracing;
}

bool owns_its_memory() {
    return this_process->pid == 0 || this_process->pid == own_pid();
}

void forget_parent() {
    ForkDelay::in_child();
    if (this_process != &first_process) {
        Recorder::leave_parent();
        this_process->pid = own_pid();
        this_process->recorders = nullptr;
        this_process->first_lane = nullptr;
        this_process->has_private_lanes = false;
        this_process->endings = 0;
        this_process->phase = Phase::fresh;
    }
}

bool finish_program(bool execs, int status) {
    if (this_process->phase != Phase::tracing || !owns_its_memory()) {
        return false;
    }
    shielded([&] {
        const KeptErrno kept;
        settle_all_streams();
        Recorder::finish_all(execs, [&] { write_exit(execs, status); });
        // The last one out succeeds. A scheduler may kill the keeper before that could clean up.
        if (execs ? node.pool->is_closed() : node.pool->try_to_close(deliver)) {
            node.pool->note_losses(deliver);
        }
    });
    return true;
}

void resume_program() {
    shielded([] {
        if (--this_process->endings == 0) {
            Recorder::claim_first_lane();
            Recorder::expect_exit();
        }
    });
}

} // namespace iosage::trace
