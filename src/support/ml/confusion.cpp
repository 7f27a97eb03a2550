#include "support/ml/confusion.h"

namespace iosage::ml {
namespace {

std::optional<double> ratio(double part, double whole) {
    return whole > 0 ? std::optional(part / whole) : std::nullopt;
}

} // namespace

void Confusion::count(bool truth, bool predicted) {
    hits += truth && predicted ? 1 : 0;
    false_alarms += !truth && predicted ? 1 : 0;
    misses += truth && !predicted ? 1 : 0;
}

Confusion& Confusion::operator+=(const Confusion& other) {
    hits += other.hits;
    false_alarms += other.false_alarms;
    misses += other.misses;
    return *this;
}

std::optional<double> Confusion::precision() const {
    return ratio(hits, hits + false_alarms);
}

std::optional<double> Confusion::recall() const {
    return ratio(hits, hits + misses);
}

std::optional<double> Confusion::f1() const {
    return ratio(2 * hits, 2 * hits + false_alarms + misses);
}

} // namespace iosage::ml
