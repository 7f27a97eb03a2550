#pragma once

#include "forecast/call_model.h"

namespace iosage::forecast {

/// The most frequent training call.
inline constexpr Code most_frequent_call = 1;

/// How often each call came so many steps after each other in training.
class FollowerTable {
public:
    explicit FollowerTable(const CallModel& model);

    /// The share of each of the model's codes, from 0. After an unknown call, their shares among all calls.
    [[nodiscard]] std::span<const float> shares(Code current, std::size_t step) const;
    /// The "order 1" baseline.
    [[nodiscard]] Code likeliest(Code current, std::size_t step) const;

private:
    [[nodiscard]] std::size_t row_of(Code current, std::size_t step) const;

    std::size_t width_;
    std::vector<float> shares_;
};

} // namespace iosage::forecast
