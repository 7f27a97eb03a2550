#include "detect/behaviour_features.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/statistics.h"
#include "base/units.h"

namespace iosage::detect {
namespace {

using enum Amount;

constexpr double unknown = NAN;
/// The model tells volumes apart by their difference below this, and by their ratio above it.
constexpr auto volume_scale = static_cast<double>(4 * MiB);
/// A file per rank is an ordinary layout until there are thousands, so files beyond the reference ranks
/// still count this much.
constexpr double least_file_focus = 1.0 / 64;

double byte_share(const Behaviour& b, Amount part) {
    return std::min(1.0, share_of(b.amounts[part], b.amounts[bytes]));
}

double unless_hidden(const Behaviour& b, Amount hidden, double value) {
    return byte_share(b, hidden) > 0.5 ? unknown : value;
}

double on_reference_ranks(const Behaviour& b, Amount count) {
    return b.amounts[count] * b.request_focus;
}

double mean_size(const Behaviour& b, Amount volume, Amount count) {
    return share_of(b.amounts[volume], b.amounts[count]);
}

std::string plain_count(double count) {
    return format_count(count);
}

std::string_view request_noun(const Behaviour& b) {
    const double written = share_of(b.amounts[writes], b.amounts[requests]);
    if (written > 0.95) {
        return "write";
    }
    return written < 0.05 ? "read" : "request";
}

std::string describe_concentration(const Behaviour& b) {
    return fmt::format("rank {} moved {} of the bytes, where an even share among {} is {}", b.busiest_rank,
                       format_share(b.busiest_rank_share), format_count(b.processes, "rank"),
                       format_share(1 / b.processes));
}

std::string describe_waste(const Behaviour& b) {
    const bool repeated = b.amounts[repeated_bytes] >= b.amounts[one_stripe_bytes];
    return repeated ? fmt::format("{} of the bytes had already been moved twice",
                                  format_share(byte_share(b, repeated_bytes)))
                    : fmt::format("{} of the bytes are in large shared files on a single storage target",
                                  format_share(byte_share(b, one_stripe_bytes)));
}

double repeated_or_on_one_stripe(const Behaviour& b) {
    return std::max(b.amounts[repeated_bytes], b.amounts[one_stripe_bytes]);
}

double misaligned_share(const Behaviour& b) {
    return unless_hidden(b, bytes_of_unknown_order, share_of(b.amounts[misaligned_requests], b.amounts[requests]));
}

/// A pattern is there if it holds much of the bytes or much of the time.
double share_by_cost(const Behaviour& b, Amount volume, Amount time) {
    return std::max(byte_share(b, volume), share_of(b.amounts[time], b.amounts[seconds]));
}

/// Calls on the reference ranks, of which a slow one counts once for each millisecond that it takes.
double load_of(const Behaviour& b, Amount count, Amount time, double focus) {
    constexpr double usual_seconds = 1e-3;
    // One stall is no pattern, but one on each of many ranks is.
    constexpr double most_per_call = 30;
    return std::max(b.amounts[count] * focus,
                    std::min(b.amounts[time] * focus / usual_seconds, most_per_call * b.amounts[count]));
}

std::string describe_share(const Behaviour& b, Amount volume, Amount time, std::string_view requests) {
    const double of_time = share_of(b.amounts[time], b.amounts[seconds]);
    return of_time > 1.25 * byte_share(b, volume)
               ? fmt::format("{} hold {} of the bytes and, by estimate, {} of the time", requests,
                             format_share(byte_share(b, volume)), format_share(of_time))
               : fmt::format("{} of the bytes moved in {}", format_share(byte_share(b, volume)), requests);
}

/// Empty unless the calls are slow enough to count more than once.
std::string slowness(const Behaviour& b, Amount count, Amount time) {
    const double each = share_of(b.amounts[time], b.amounts[count]);
    return each > 1e-3 ? fmt::format(", which take about {} each", format_seconds(each)) : "";
}

std::string describe_small(const Behaviour& b) {
    return fmt::format("{} of {} on average", format_count(b.amounts[small_requests], request_noun(b)),
                       format_bytes(mean_size(b, small_bytes, small_requests)));
}

std::string describe_metadata(const Behaviour& b) {
    return fmt::format("{} opens, stats and other calls on names", format_count(b.amounts[metadata_calls]));
}

std::string describe_bytes_per_metadata_call(const Behaviour& b) {
    return fmt::format("{} moved per open or stat", format_bytes(mean_size(b, bytes, metadata_calls)));
}

std::string describe_shared(const Behaviour& b) {
    return fmt::format("{} from {} were not collective", format_count(b.amounts[shared_requests], request_noun(b)),
                       format_count(b.active_ranks, "rank"));
}

bool is_order_guessed(const Behaviour& b) {
    return b.amounts[jumps_from_seeks] > b.amounts[jumps] / 2;
}

const std::array<BehaviourFeature, 25> feature_table{{
    {"small_byte_share", "bytes in requests of at most 100 KiB",
     [](const Behaviour& b) { return byte_share(b, small_bytes); }, 0, format_share,
     [](const Behaviour& b) {
         return fmt::format("{} of the bytes moved in requests of at most 100 KiB",
                            format_share(byte_share(b, small_bytes)));
     }},
    {"small_requests", "such requests on the 8 busiest ranks",
     [](const Behaviour& b) { return on_reference_ranks(b, small_requests); }, 1000, plain_count, describe_small},
    {"metadata_calls", "opens, stats and other calls on names, on the 8 busiest ranks",
     [](const Behaviour& b) { return b.amounts[metadata_calls] * b.metadata_focus; }, 1000, plain_count,
     describe_metadata},
    {"bytes_per_metadata_call", "bytes moved per such call",
     [](const Behaviour& b) { return b.amounts[bytes] / std::max(1.0, b.amounts[metadata_calls]); }, 1024, format_bytes,
     describe_bytes_per_metadata_call},
    {"metadata_time_share", "time in metadata calls",
     [](const Behaviour& b) { return share_of(b.amounts[metadata_seconds], b.amounts[seconds]); }, 0, format_share,
     [](const Behaviour& b) {
         return fmt::format("{} of the I/O time went to opening, closing, seeking and probing",
                            format_share(share_of(b.amounts[metadata_seconds], b.amounts[seconds])));
     }},
    {"rank_concentration", "unevenness of the bytes over ranks (100%: all on one)",
     [](const Behaviour& b) { return unless_hidden(b, bytes_of_unknown_ranks, b.concentration.value_or(unknown)); }, 0,
     format_share, describe_concentration},
    {"volume", "bytes moved", [](const Behaviour& b) { return b.amounts[bytes]; }, volume_scale, format_bytes,
     [](const Behaviour& b) { return fmt::format("{} moved in all", format_bytes(b.amounts[bytes])); }},
    {"jump_byte_share", "bytes in requests that jump backward (random order gives 50%)",
     [](const Behaviour& b) { return unless_hidden(b, bytes_of_unknown_order, byte_share(b, jump_bytes)); }, 0,
     format_share,
     [](const Behaviour& b) {
         if (is_order_guessed(b)) {
             return std::string("a stream's record does not say where its seeks go, so the order is a guess");
         }
         return fmt::format("{} of the bytes moved after a jump backward, where random order gives 50%",
                            format_share(byte_share(b, jump_bytes)));
     }},
    {"jumps", "such requests on the 8 busiest ranks", [](const Behaviour& b) { return on_reference_ranks(b, jumps); },
     100, plain_count,
     [](const Behaviour& b) {
         if (is_order_guessed(b)) {
             return fmt::format("about {} of the {} follow a seek",
                                format_share(std::min(1.0, share_of(2 * b.amounts[jumps], b.amounts[requests]))),
                                format_count(b.amounts[requests], request_noun(b)));
         }
         return fmt::format("{} of {} went backward", format_count(b.amounts[jumps]),
                            format_count(b.amounts[requests], request_noun(b)));
     }},
    {"shared_byte_share", "traffic in independent requests below 1 MiB to shared files",
     [](const Behaviour& b) { return unless_hidden(b, bytes_of_unknown_sharing, byte_share(b, shared_bytes)); }, 0,
     format_share,
     [](const Behaviour& b) {
         return fmt::format("{} of the traffic is small independent requests to shared files",
                            format_share(byte_share(b, shared_bytes)));
     }},
    {"shared_requests", "such requests on the 8 busiest ranks",
     [](const Behaviour& b) { return on_reference_ranks(b, shared_requests); }, 1000, plain_count, describe_shared},
    {"data_files", "files with data on the 8 busiest ranks",
     [](const Behaviour& b) {
         return unless_hidden(b, bytes_of_unknown_files,
                              b.amounts[data_files] * std::max(b.file_focus, least_file_focus));
     },
     100, plain_count,
     [](const Behaviour& b) { return fmt::format("{} with data", format_count(b.amounts[data_files], "file")); }},
    {"bytes_per_file", "bytes moved per file", [](const Behaviour& b) { return mean_size(b, bytes, data_files); },
     volume_scale, format_bytes,
     [](const Behaviour& b) {
         return fmt::format("{} moved per file", format_bytes(mean_size(b, bytes, data_files)));
     }},
    {"synced_byte_share", "bytes written with frequent syncs",
     [](const Behaviour& b) { return byte_share(b, synced_bytes); }, 0, format_share,
     [](const Behaviour& b) {
         return fmt::format("{} of the bytes were written with frequent syncs",
                            format_share(byte_share(b, synced_bytes)));
     }},
    {"syncs", "such syncs on the 8 busiest ranks", [](const Behaviour& b) { return on_reference_ranks(b, syncs); }, 100,
     plain_count,
     [](const Behaviour& b) {
         return fmt::format("{} for {}, not counting those that end a large file",
                            format_count(b.amounts[syncs], "sync"), format_count(b.amounts[writes], "write"));
     }},
    {"wasted_byte_share", "bytes moved beyond a second pass, or in a large shared file on one stripe",
     [](const Behaviour& b) {
         return unless_hidden(b, bytes_of_unknown_files, share_of(repeated_or_on_one_stripe(b), b.amounts[bytes]));
     },
     0, format_share, describe_waste},
    {"wasted_bytes", "such bytes", repeated_or_on_one_stripe, volume_scale, format_bytes,
     [](const Behaviour& b) {
         return fmt::format(
             "{} of the {} moved {}", format_bytes(repeated_or_on_one_stripe(b)), format_bytes(b.amounts[bytes]),
             b.amounts[repeated_bytes] >= b.amounts[one_stripe_bytes] ? "were repeats beyond a second pass"
                                                                      : "went through one target");
     }},
    {"misaligned_share", "requests that start within a block", misaligned_share, 0, format_share,
     [](const Behaviour& b) {
         return fmt::format("{} of the requests start within a block", format_share(misaligned_share(b)));
     }},
    {"misaligned_requests", "such requests on the 8 busiest ranks",
     [](const Behaviour& b) { return on_reference_ranks(b, misaligned_requests); }, 100, plain_count,
     [](const Behaviour& b) {
         return fmt::format("{} of {} are misaligned", format_count(b.amounts[misaligned_requests]),
                            format_count(b.amounts[requests], request_noun(b)));
     }},
    {"small_cost_share", "bytes or time in requests of at most 100 KiB, whichever is more",
     [](const Behaviour& b) { return share_by_cost(b, small_bytes, small_seconds); }, 0, format_share,
     [](const Behaviour& b) { return describe_share(b, small_bytes, small_seconds, "requests of at most 100 KiB"); }},
    {"small_load", "such requests on the 8 busiest ranks, or their milliseconds",
     [](const Behaviour& b) { return load_of(b, small_requests, small_seconds, b.request_focus); }, 1000, plain_count,
     [](const Behaviour& b) { return describe_small(b) + slowness(b, small_requests, small_seconds); }},
    {"metadata_load", "opens, stats and other calls on names on the 8 busiest ranks, or their milliseconds",
     [](const Behaviour& b) { return load_of(b, metadata_calls, metadata_seconds, b.metadata_focus); }, 1000,
     plain_count,
     [](const Behaviour& b) { return describe_metadata(b) + slowness(b, metadata_calls, metadata_seconds); }},
    {"bytes_per_metadata_load", "bytes moved per such call, or per millisecond in them",
     [](const Behaviour& b) {
         // Slow calls count more only as far as they hold the time.
         const double load = std::lerp(b.amounts[metadata_calls], load_of(b, metadata_calls, metadata_seconds, 1),
                                       share_of(b.amounts[metadata_seconds], b.amounts[seconds]));
         return b.amounts[bytes] / std::max(1.0, load);
     },
     1024, format_bytes, describe_bytes_per_metadata_call},
    {"shared_cost_share", "bytes or time in independent requests below 1 MiB to shared files, whichever is more",
     [](const Behaviour& b) {
         return unless_hidden(b, bytes_of_unknown_sharing, share_by_cost(b, shared_bytes, shared_seconds));
     },
     0, format_share,
     [](const Behaviour& b) {
         return fmt::format("{} of the traffic is small independent requests to shared files",
                            format_share(share_by_cost(b, shared_bytes, shared_seconds)));
     }},
    {"shared_load", "such requests on the 8 busiest ranks, or their milliseconds",
     [](const Behaviour& b) { return load_of(b, shared_requests, shared_seconds, b.request_focus); }, 1000, plain_count,
     describe_shared},
}};

} // namespace

float BehaviourFeature::encode(double quantity) const {
    return static_cast<float>(scale == 0 || quantity == 0 ? quantity : std::log10(1 + quantity / scale));
}

double BehaviourFeature::decode(double value) const {
    return scale == 0 ? value : (std::pow(10, value) - 1) * scale;
}

std::span<const BehaviourFeature> behaviour_features() {
    return feature_table;
}

std::vector<float> encode_behaviour(const Behaviour& behaviour) {
    std::vector<float> values(feature_table.size());
    std::ranges::transform(feature_table, values.begin(),
                           [&](const BehaviourFeature& feature) { return feature.encode(feature.measure(behaviour)); });
    return values;
}

} // namespace iosage::detect
