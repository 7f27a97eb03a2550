#include "base/parallel.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace iosage {

void run_in_order(std::size_t count, unsigned threads, const std::function<Completion(std::size_t)>& work) {
    if (count <= 1 || threads == 1) {
        for (std::size_t item = 0; item < count; ++item) {
            work(item)();
        }
        return;
    }
    const int cores = tbb::info::default_concurrency();
    const int concurrency = threads == 0 ? cores : std::min(static_cast<int>(threads), cores);
    // Enough that one large log does not leave the other threads idle behind it.
    const std::size_t in_flight = static_cast<std::size_t>(concurrency) * 64;
    std::size_t next = 0;
    const auto hand_out = [&](tbb::flow_control& control) {
        if (next == count) {
            control.stop();
        }
        return next++;
    };
    const auto complete = [](const Completion& completion) { completion(); };
    tbb::task_arena(concurrency).execute([&] {
        tbb::parallel_pipeline(in_flight,
                               tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, hand_out) &
                                   tbb::make_filter<std::size_t, Completion>(tbb::filter_mode::parallel, work) &
                                   tbb::make_filter<Completion, void>(tbb::filter_mode::serial_in_order, complete));
    });
}

} // namespace iosage
