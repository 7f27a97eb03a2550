#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace iosage::detect {

// clang-format off
#define IOSAGE_AMOUNTS(X) \
    X(files) \
    X(data_files)       /* files in which data moved */ \
    X(bytes) X(bytes_written) X(requests) X(writes) \
    X(small_bytes) X(small_requests)    /* requests of at most 100 KiB */ \
    X(jump_bytes) X(jumps)              /* requests that move backward, rewinds and first requests aside */ \
    X(shared_bytes) X(shared_requests)  /* independent requests below 1 MiB to a file of several ranks */ \
    X(misaligned_requests)              /* those that start within a block of the file system */ \
    X(metadata_calls)   /* opens, stats and renames; in a trace also removals, mkdirs and listings */ \
    X(synced_bytes) X(syncs)            /* written with frequent syncs; a sync that ends a large file is free */ \
    X(repeated_bytes)   /* moved beyond a second pass */ \
    X(one_stripe_bytes) /* in large shared files on one storage target */ \
    X(wasted_bytes)     /* any of the last three */ \
    X(seconds) X(metadata_seconds)      /* at the lowest layer, summed over ranks */ \
    X(top_layer_seconds)                /* no less than the slowest rank's time */ \
    X(bytes_of_unknown_order) X(bytes_of_unknown_ranks) X(bytes_of_unknown_sharing) X(bytes_of_unknown_files) \
    X(small_seconds) X(shared_seconds)  /* estimates of the time in those requests */ \
    X(jumps_from_seeks) /* of the jumps, those that only a stream's seeks suggest */ \
    X(rewrite_reads) X(rewrite_bytes) X(rewrite_seconds) /* what a layer moves beyond the writes that it was given */ \
    X(mpiio_calls) X(mpiio_bytes)
// clang-format on

#define IOSAGE_AMOUNT_ENUMERATOR(name) name,
#define IOSAGE_AMOUNT_NAME(name) std::string_view(#name),

/// The I/O on a set of files, in quantities that add up over files.
enum class Amount { IOSAGE_AMOUNTS(IOSAGE_AMOUNT_ENUMERATOR) };
inline constexpr std::array amount_names{IOSAGE_AMOUNTS(IOSAGE_AMOUNT_NAME)};

/// Tables of the first version end before this one.
inline constexpr Amount first_optional_amount = Amount::small_seconds;

constexpr std::optional<Amount> amount_named(std::string_view name) {
    for (std::size_t index = 0; index < amount_names.size(); ++index) {
        if (amount_names[index] == name) {
            return static_cast<Amount>(index);
        }
    }
    return std::nullopt;
}

class Amounts {
public:
    double operator[](Amount amount) const { return values_[static_cast<std::size_t>(amount)]; }
    double& operator[](Amount amount) { return values_[static_cast<std::size_t>(amount)]; }

    Amounts& operator+=(const Amounts& other) {
        for (std::size_t index = 0; index < values_.size(); ++index) {
            values_[index] += other.values_[index];
        }
        return *this;
    }
    Amounts& operator*=(double factor) {
        for (double& value : values_) {
            value *= factor;
        }
        return *this;
    }

private:
    std::array<double, amount_names.size()> values_{};
};

} // namespace iosage::detect
