#include "train/counterexamples.h"

#include <algorithm>

#include "base/statistics.h"
#include "base/units.h"

namespace iosage {
namespace {

constexpr double miniature_calls = 40;
constexpr auto miniature_bytes = static_cast<double>(2 * MiB);
constexpr double dilution = 20;
constexpr auto large_file_bytes = static_cast<double>(256 * MiB);
constexpr auto stream_request_bytes = static_cast<double>(16 * MiB);

} // namespace

Behaviour miniature(const Behaviour& run) {
    const double calls = run.amounts[Amount::requests] + run.amounts[Amount::metadata_calls];
    Behaviour result = run;
    result.amounts *= std::min(miniature_calls / std::max(calls, miniature_calls),
                               miniature_bytes / std::max(run.amounts[Amount::bytes], miniature_bytes));
    return result;
}

Behaviour diluted(const Behaviour& run) {
    const double stream = std::max({(dilution - 1) * run.amounts[Amount::bytes],
                                    stream_request_bytes * run.amounts[Amount::metadata_calls],
                                    large_file_bytes * run.amounts[Amount::data_files]});
    Behaviour result = run;
    result.amounts[Amount::bytes] += stream;
    result.amounts[Amount::requests] += stream / stream_request_bytes;
    if (run.concentration) {
        result.concentration = *run.concentration * share_of(run.amounts[Amount::bytes], result.amounts[Amount::bytes]);
    }
    return result;
}

} // namespace iosage
