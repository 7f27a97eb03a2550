#include "detect/request_sizes.h"

#include <algorithm>

#include "base/statistics.h"

namespace iosage::detect {
namespace {

constexpr double kib = 1024;
constexpr double mib = 1024 * kib;
constexpr std::array<double, size_bin_count + 1> edges{0,       100,      kib,       10 * kib,   100 * kib, mib,
                                                       4 * mib, 10 * mib, 100 * mib, 1024 * mib, 1e19};
/// About the geometric middle of each bin.
constexpr std::array<double, size_bin_count> typical{32,      320,     3.2 * kib, 32 * kib,  320 * kib,
                                                     2 * mib, 6 * mib, 32 * mib,  320 * mib, 2048 * mib};
constexpr std::size_t small_bins = 4;
constexpr std::size_t mebibyte_bin = 4;

std::size_t bin_of(double size) {
    std::size_t bin = 0;
    while (bin + 1 < size_bin_count && size > edges[bin + 1]) {
        ++bin;
    }
    return bin;
}

std::size_t class_of(std::size_t bin, double size) {
    // Within rounding, since the size can be an estimated mean.
    return bin == mebibyte_bin && size > 0.99 * mib ? bin + 1 : bin;
}

} // namespace

RequestSizes RequestSizes::from_histogram(Record record, std::size_t bins, std::size_t common_sizes, double bytes) {
    RequestSizes sizes;
    std::array<double, size_bin_count> unexplained{};
    double requests_left = 0;
    for (std::size_t bin = 0; bin < size_bin_count; ++bin) {
        if ((record.word(bins + bin) | record.word(bins + size_bin_count + bin)) != 0) {
            unexplained[bin] = record.amount(bins + bin) + record.amount(bins + size_bin_count + bin);
            requests_left += unexplained[bin];
        }
    }
    for (std::size_t slot = 0; common_sizes != 0 && requests_left > 0 && slot < common_value_count; ++slot) {
        const double size = record.amount(common_sizes + slot);
        if (size > 0) {
            const std::size_t bin = bin_of(size);
            const double count =
                std::min({record.amount(common_sizes + common_value_count + slot), unexplained[bin], bytes / size});
            sizes.classes_[class_of(bin, size)] += {count, count * size};
            unexplained[bin] -= count;
            requests_left -= count;
            bytes -= count * size;
        }
    }
    if (requests_left <= 0) {
        return sizes;
    }
    // The bytes left go to the other requests in proportion to their bins' typical sizes, largest bin
    // first, so that what a bin's edges refuse passes to the smaller ones.
    double expected = 0;
    for (std::size_t bin = 0; bin < size_bin_count; ++bin) {
        expected += unexplained[bin] * typical[bin];
    }
    for (std::size_t bin = size_bin_count; bin-- > 0;) {
        if (unexplained[bin] > 0) {
            const double size = std::clamp(typical[bin] * share_of(bytes, expected), edges[bin], edges[bin + 1]);
            const double moved = std::clamp(bytes, 0.0, unexplained[bin] * size);
            sizes.classes_[class_of(bin, size)] += {unexplained[bin], moved};
            bytes -= moved;
            expected -= unexplained[bin] * typical[bin];
        }
    }
    return sizes;
}

void RequestSizes::add_equal(Traffic traffic) {
    if (traffic.requests > 0) {
        const double size = traffic.bytes / traffic.requests;
        classes_[class_of(bin_of(size), size)] += traffic;
    }
}

RequestSizes& RequestSizes::operator+=(const RequestSizes& other) {
    for (std::size_t index = 0; index < classes_.size(); ++index) {
        classes_[index] += other.classes_[index];
    }
    return *this;
}

Traffic RequestSizes::small() const {
    Traffic sum;
    for (std::size_t index = 0; index < small_bins; ++index) {
        sum += classes_[index];
    }
    return sum;
}

Traffic RequestSizes::below_one_mebibyte() const {
    return small() += classes_[mebibyte_bin];
}

Traffic RequestSizes::smallest(double requests) const {
    Traffic sum;
    for (const Traffic& size_class : classes_) {
        if (sum.requests >= requests) {
            break;
        }
        const double taken = std::min(size_class.requests, requests - sum.requests);
        sum += {taken, size_class.bytes * share_of(taken, size_class.requests)};
    }
    return sum;
}

} // namespace iosage::detect
