#pragma once

#include <array>

#include "core/record.h"

namespace iosage::detect {

/// A request's fixed cost, as the bytes that take as long. It splits a file's time where only the sum is known.
inline constexpr double request_cost_bytes = 64 * 1024;

struct Traffic {
    double requests = 0;
    double bytes = 0;

    /// In proportion to the time that it takes.
    [[nodiscard]] double effort() const { return bytes + requests * request_cost_bytes; }

    Traffic& operator+=(Traffic other) {
        requests += other.requests;
        bytes += other.bytes;
        return *this;
    }
};

/// Requests and their bytes by size class. Darshan counts only the requests per bin; their bytes follow
/// from the most common sizes and from the total.
class RequestSizes {
public:
    /// `bins` is the first of the read bins, which the write bins follow. `common_sizes` is the first of
    /// the four common sizes, which their counts follow; 0 if those are not to be trusted.
    static RequestSizes from_histogram(Record record, std::size_t bins, std::size_t common_sizes, double bytes);

    /// For STDIO, which has no histogram: every request is taken to have the mean size.
    void add_equal(Traffic traffic);
    RequestSizes& operator+=(const RequestSizes& other);

    /// Requests of at most 100 KiB.
    [[nodiscard]] Traffic small() const;
    [[nodiscard]] Traffic below_one_mebibyte() const;
    /// The least that this many of the requests can have moved.
    [[nodiscard]] Traffic smallest(double requests) const;

private:
    /// Darshan's bins, except that requests of exactly 1 MiB are moved up from the fifth to the sixth.
    std::array<Traffic, size_bin_count> classes_{};
};

} // namespace iosage::detect
