#include "advise/chunks.h"

#include <algorithm>
#include <cmath>

namespace iosage::advise {

std::vector<std::int64_t> better_chunks(detect::DataSet set, const Facts& facts, ChunkAims aims) {
    if (set.shape.size() != set.chunk.size() || set.accessed.size() != set.chunk.size()) {
        return {};
    }
    const double goal = 1024 * facts.number("chunk_kibibytes").value_or(0);
    const std::vector<std::int64_t>& most = aims.fits_calls ? set.accessed : set.shape;
    for (std::size_t axis = 0; aims.fits_calls && axis < set.chunk.size(); ++axis) {
        set.chunk[axis] = std::max<std::int64_t>(1, std::min(set.chunk[axis], most[axis]));
    }
    // The last axes grow first, as their elements lie side by side.
    for (std::size_t axis = set.chunk.size(); axis-- > 0;) {
        const auto length = static_cast<double>(set.chunk[axis]);
        const double room = std::max(1.0, std::floor(goal / std::max(1.0, set.chunk_bytes().value_or(goal))));
        const double whole = std::max(static_cast<double>(most[axis]), length);
        set.chunk[axis] =
            std::llround(aims.in_multiples ? length * std::min(room, std::ceil(whole / length))
                                           : std::min(length * std::exp2(std::floor(std::log2(room))), whole));
    }
    return set.chunk;
}

} // namespace iosage::advise
