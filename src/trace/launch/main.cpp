// iosage-node TRACE: the keeper of a trace on one node. It saves what the processes have recorded, so that they
// need no descriptor for it and a kill loses nothing, and samples the node's load and the processes' stacks. It ends
// with the last traced process.

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "base/folders.h"
#include "trace/launch/kernel_files.h"
#include "trace/launch/node_pool.h"
#include "trace/launch/node_sampler.h"
#include "trace/preload/kernel.h"
#include "trace/sampler/sampler.h"

namespace {

using namespace iosage;
using namespace iosage::launch;

/// It holds on to nothing of the job's: no pipe that a reader waits on, and no folder.
void leave_the_job() {
    close_all_but({});
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
        ::open("/dev/null", O_RDWR);
    }
    std::error_code ignored;
    std::filesystem::current_path("/", ignored);
    // A scheduler signals all of a job's processes, and the others then need their keeper most.
    for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU}) {
        static_cast<void>(std::signal(signal, SIG_IGN));
    }
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
    sigset_t none;
    ::sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    // It works for all ranks, and must not take that time from the core of the one that started it.
    cpu_set_t all;
    std::memset(&all, -1, sizeof all);
    ::sched_setaffinity(0, sizeof all, &all);
    // The sampler needs a few descriptors for each process.
    if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        ::setrlimit(RLIMIT_NOFILE, &files);
    }
}

/// The nodes of a run share its budget on the disk.
std::int64_t count_other_nodes(const std::filesystem::path& trace) {
    const std::string name = trace.filename();
    const std::string run = name.substr(0, name.find('.') + 1);
    return std::ranges::count_if(list_folder(trace.parent_path()), [&](const FolderEntry& other) {
        return other.name() != name && other.name().starts_with(run);
    });
}

void keep(const std::string& trace) {
    // Shorter pauses lose less if the node dies, and write more often. Those of the spool are ten times as long.
    constexpr std::int64_t shortest_pause = 100'000'000;
    constexpr std::int64_t longest_pause = 1'000'000'000;
    NodePool node(trace::pool_path(trace::TracePath() << trace).c_str());
    if (node.get() == nullptr) {
        return;
    }
    GpuSampler gpus;
    sampler::Sampler stacks(node.mapping());
    const std::int64_t start = trace::now();
    std::int64_t next_sample = start;
    std::int64_t next_count = start;
    std::int64_t next_flush = start + 10 * shortest_pause;
    while (!node.try_to_close()) {
        trace::Pool& pool = *node.get();
        const std::int64_t time = trace::now();
        if (time >= next_count) {
            pool.trace.other_nodes = count_other_nodes(trace);
            next_count = time + std::max(time - start, longest_pause);
        }
        if (time >= next_sample && pool.trace.detail <= trace::Detail::sums_by_file) {
            Readings readings = read_node();
            gpus.add_to(readings);
            append_sample(pool.trace, readings);
            // A day's run gets some thousand samples.
            next_sample = time + (time - start) / 600;
        }
        const std::int64_t next_save = time + std::clamp((time - start) / 50, shortest_pause, longest_pause);
        for (std::int64_t left = 1; left > 0 && !pool.is_closed();) {
            const std::uint32_t heard = pool.wakeups;
            node.serve();
            if (const std::uint32_t wanted = pool.samples_wanted; wanted != pool.samples_saved) {
                stacks.save(true);
                pool.samples_saved = wanted;
            }
            stacks.sample();
            const std::int64_t present = trace::now();
            left = next_save - present;
            pool.wait_for_wakeup(heard, std::max<std::int64_t>(std::min(left, stacks.next_round() - present), 0));
        }
        stacks.save(pool.is_closed());
        node.save();
        if (const std::int64_t present = trace::now(); present >= next_flush) {
            pool.trace.flush();
            next_flush = present + 10 * std::clamp((present - start) / 200, shortest_pause, longest_pause);
        }
    }
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 2) {
        return 2;
    }
    try {
        leave_the_job();
        keep(argv[1]);
    } catch (const std::exception&) {
        return 1;
    }
    return 0;
}
