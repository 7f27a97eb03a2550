#include "train/counterexamples.h"

#include <algorithm>

#include "base/statistics.h"
#include "base/units.h"

namespace iosage::train {
namespace {

/// Chosen to lie clearly on the healthy side: too little I/O to matter, or a small part of a sound stream.
constexpr double miniature_calls = 40;
constexpr auto miniature_bytes = static_cast<double>(2 * MiB);
constexpr double dilution = 20;
constexpr auto large_file_bytes = static_cast<double>(256 * MiB);
constexpr auto stream_request_bytes = static_cast<double>(16 * MiB);

} // namespace

detect::Behaviour miniature(const detect::Behaviour& run) {
    const double calls = run.amounts[detect::Amount::requests] + run.amounts[detect::Amount::metadata_calls];
    detect::Behaviour result = run;
    result.amounts *= std::min(miniature_calls / std::max(calls, miniature_calls),
                               miniature_bytes / std::max(run.amounts[detect::Amount::bytes], miniature_bytes));
    return result;
}

detect::Behaviour diluted(const detect::Behaviour& run) {
    const double stream = std::max({(dilution - 1) * run.amounts[detect::Amount::bytes],
                                    stream_request_bytes * run.amounts[detect::Amount::metadata_calls],
                                    large_file_bytes * run.amounts[detect::Amount::data_files]});
    detect::Behaviour result = run;
    result.amounts[detect::Amount::bytes] += stream;
    result.amounts[detect::Amount::requests] += stream / stream_request_bytes;
    if (run.concentration) {
        result.concentration =
            *run.concentration * share_of(run.amounts[detect::Amount::bytes], result.amounts[detect::Amount::bytes]);
    }
    return result;
}

} // namespace iosage::train
