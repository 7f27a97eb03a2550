#include "forecast/call_baselines.h"

#include <algorithm>
#include <numeric>

namespace iosage::forecast {

FollowerTable::FollowerTable(const CallModel& model)
    : width_(model.names.size() + 1), shares_(width_ * longest_horizon * width_) {
    std::vector<float> overall(width_);
    for (const Piece& piece : model.pieces) {
        for (std::size_t place = 0; place < piece.size(); ++place) {
            const Code later = piece[place].code;
            if (later == unseen_call) {
                continue;
            }
            ++overall[later];
            for (std::size_t step = 1; step <= std::min(place, longest_horizon); ++step) {
                ++shares_[row_of(piece[place - step].code, step) + later];
            }
        }
    }
    for (std::size_t start = 0; start < shares_.size(); start += width_) {
        const std::span row = std::span(shares_).subspan(start, width_);
        if (*std::max_element(row.begin(), row.end()) == 0) {
            std::copy(overall.begin(), overall.end(), row.begin());
        }
        const float sum = std::max(std::accumulate(row.begin(), row.end(), 0.0F), 1.0F);
        for (float& share : row) {
            share /= sum;
        }
    }
}

std::size_t FollowerTable::row_of(Code current, std::size_t step) const {
    return ((current < width_ ? current : no_call) * longest_horizon + step - 1) * width_;
}

std::span<const float> FollowerTable::shares(Code current, std::size_t step) const {
    return std::span(shares_).subspan(row_of(current, step), width_);
}

Code FollowerTable::likeliest(Code current, std::size_t step) const {
    const auto row = shares(current, step);
    return static_cast<Code>(std::max_element(row.begin(), row.end()) - row.begin());
}

} // namespace iosage::forecast
