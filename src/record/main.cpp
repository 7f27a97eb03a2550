// iosage-node TRACE: the keeper of a trace on one node. It saves what the processes have recorded, so that a kill
// loses nothing, and samples the node's load. It ends with the last traced process.

#include <algorithm>
#include <csignal>
#include <thread>

#include "base/text.h"
#include "record/kernel_files.h"
#include "record/lane_folder.h"
#include "record/node_sampler.h"
#include "tracer/kernel.h"

namespace {

using namespace iosage;
using namespace iosage::record;

/// It holds on to nothing of the job's: no pipe that a reader waits on, and no folder.
void leave_the_job() {
    for (const std::filesystem::path& link : entries_of("/proc/self/fd")) {
        ::close(static_cast<int>(parse_integer(link.filename().native()).value_or(-1)));
    }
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
}

void keep(const std::string& trace) {
    constexpr std::int64_t shortest_pause = 100'000'000;
    constexpr std::int64_t longest_pause = 1'000'000'000;
    LaneFolder lanes(tracer::lane_folder(tracer::TracePath() << trace).c_str());
    GpuSampler gpus;
    const std::int64_t start = tracer::now();
    for (std::int64_t next_sample = start; !lanes.try_to_remove();) {
        const std::int64_t time = tracer::now();
        const std::int64_t pause = std::clamp((time - start) / 50, shortest_pause, longest_pause);
        if (time >= next_sample) {
            Readings readings = read_node();
            gpus.add_to(readings);
            append_sample(trace, readings);
            // A day's run gets some thousand samples.
            next_sample = time + (time - start) / 600;
        }
        std::this_thread::sleep_for(std::chrono::nanoseconds(pause));
        lanes.save();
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
