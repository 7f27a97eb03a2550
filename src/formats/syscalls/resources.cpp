#include <algorithm>
#include <cmath>

#include "base/units.h"
#include "formats/resource_bins.h"
#include "formats/syscalls/samples.h"

namespace iosage::syscalls {
namespace {

struct Quantity {
    std::string_view name;
    ResourceUnit unit;
    std::string_view key;
    double scale = 1;
};

using enum ResourceUnit;
constexpr auto quantities = std::to_array<Quantity>({
    {"CPU in programs", share, "usr", 0.01},
    {"CPU in the kernel", share, "sys", 0.01},
    {"CPU waiting for I/O", share, "wai", 0.01},
    {"Memory used", bytes, "used"},
    {"Page cache", bytes, "cach"},
    {"Disk reads", bytes_per_second, "dsk_read"},
    {"Disk writes", bytes_per_second, "dsk_writ"},
    {"Network in", bytes_per_second, "net_recv"},
    {"Network out", bytes_per_second, "net_send"},
    {"InfiniBand in", bytes_per_second, "ib_recv"},
    {"InfiniBand out", bytes_per_second, "ib_send"},
    {"Paged in from swap", bytes_per_second, "paging_in"},
    {"Paged out to swap", bytes_per_second, "paging_out"},
    {"GPU busy", share, "utilization_gpu", 0.01},
    {"GPU memory", bytes, "memory_used_mib", MiB},
});

} // namespace

std::vector<ResourceUse> resource_use(const std::vector<TraceFile>& files, Nanoseconds origin, Nanoseconds runtime) {
    // The GPUs of one poll come a few milliseconds apart, and all stand for the time since the poll before.
    constexpr double one_poll = 0.1;
    std::vector<formats::ResourceBins> bins;
    bins.reserve(quantities.size());
    for (const Quantity& quantity : quantities) {
        bins.emplace_back(quantity.name, quantity.unit, to_seconds(runtime));
    }
    for (const TraceFile& file : files) {
        double from = NAN;
        double poll = NAN;
        read_samples(file, [&](const Sample& sample) {
            const double time = to_seconds(sample.time - origin);
            if (std::isnan(poll) || time - poll > one_poll) {
                from = std::isnan(poll) ? time - 1 : poll;
                poll = time;
            }
            for (std::size_t index = 0; index < quantities.size() && !sample.is_since_boot; ++index) {
                bins[index].add(from, poll, sample.value(quantities[index].key) * quantities[index].scale);
            }
        });
        std::ranges::for_each(bins, &formats::ResourceBins::finish_node);
    }
    return formats::uses_of(std::move(bins));
}

} // namespace iosage::syscalls
