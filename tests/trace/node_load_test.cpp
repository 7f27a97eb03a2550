#include <cmath>
#include <filesystem>

#include "base/environment.h"
#include "trace/launch/node_sampler.h"
#include "trace/tracing.h"

namespace iosage::testing::node_load_test {
namespace {

using ::testing::Pair;

TEST(NodeLoad, EachByteCountsOnce) {
    TempFolder root;
    root.write("proc/stat", "cpu  10 1 5 100 7 0 2 0 9 9\ncpu0 1 1 1 1\n");
    root.write("proc/meminfo", "MemTotal: 1000 kB\nMemAvailable: 600 kB\nBuffers: 10 kB\nCached: 90 kB\n");
    root.write("proc/vmstat", "pswpin 0\npswpout 0\npgmajfault 12\n");
    root.write("proc/net/dev",
               "Inter-| Receive\n lo: 9 0 0 0 0 0 0 0 9\nbond0:300 0 0 0 0 0 0 0 40\n eth0: 300 0 0 0 0 0 0 0 40\n");
    root.write("sys/class/net/eth0/master", "");
    root.write("sys/block/sda/device", "");
    for (const std::string disk : {"sda", "dm-0"}) {
        root.write("sys/block/" + disk + "/stat", "  1 0 8 0 1 0 16 0 0 0 0\n");
    }
    root.write("sys/class/infiniband/mlx5_0/ports/1/counters/port_rcv_data", "25\n");
    root.write("sys/class/infiniband/mlx5_0/ports/1/counters/port_xmit_data", "50\n");
    EXPECT_EQ(launch::read_node(root.path()), (launch::Readings{{"cpu_all", 125},
                                                                {"cpu_busy", 18},
                                                                {"cpu_waiting", 7},
                                                                {"memory_used", 409600},
                                                                {"memory_cached", 102400},
                                                                {"swapped_in", 0},
                                                                {"swapped_out", 0},
                                                                {"major_faults", 12},
                                                                {"network_received", 300},
                                                                {"network_sent", 40},
                                                                {"disk_read", 4096},
                                                                {"disk_written", 8192},
                                                                {"infiniband_received", 100},
                                                                {"infiniband_sent", 200}}));
    EXPECT_THAT(launch::read_node(root / "nothing"), IsEmpty());
}

TEST_F(Tracing, TheNodeAndItsGpusAreSampled) {
    const std::string tool =
        tools.write("nvidia-smi", "#!/bin/sh\necho '20, 1024'; echo '60, 2048'; echo '[N/A], [N/A]'\n");
    std::filesystem::permissions(tool, std::filesystem::perms::owner_all);
    trace({"sh", "-c",
           "for i in $(seq 200); do test $(cat $0/* | grep -ao 'gpu_percent=[0-9]' | wc -l) -gt 1 && break; sleep .05; "
           "done",
           traces()},
          {}, {"PATH=" + tools.path() + ':' + environment_variable("PATH").value_or("")});
    const formats::Source source = formats::Source::open(traces());
    std::map<std::string, double> peaks;
    for (const ResourceUse& use : source.trace()->info().resources) {
        for (const double value : use.mean) {
            peaks[use.name] = std::fmax(peaks[use.name], value);
        }
    }
    EXPECT_THAT(peaks, ::testing::IsSupersetOf({Pair("GPU busy", ::testing::DoubleNear(0.4, 1e-9)),
                                                Pair("GPU memory", ::testing::DoubleNear(3.0 * GiB, 1))}));
    EXPECT_GT(peaks["Memory used"], 0);
    EXPECT_GT(peaks["CPU busy"], 0);
}

} // namespace
} // namespace iosage::testing::node_load_test
