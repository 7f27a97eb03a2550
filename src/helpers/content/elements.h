#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "helpers/content/digest.h"

/// Digests an array from blocks of any shape, which may come in any order.
namespace iosage::content {

using Shape = std::vector<std::uint64_t>;

/// A block's place along one dimension. It may reach beyond the array's end.
struct Axis {
    std::uint64_t start = 0;
    std::uint64_t extent = 0;
    /// The array's length, and the step of its row-major index.
    std::uint64_t length = 0;
    std::uint64_t stride = 0;

    [[nodiscard]] std::uint64_t inside() const { return start < length ? std::min(extent, length - start) : 0; }
};

/// The axes in the order in which the block is stored, the slowest first.
using Block = std::vector<Axis>;

/// These refuse a result that overflows.
std::uint64_t times(std::uint64_t a, std::uint64_t b);
std::uint64_t element_count(const Block& block);

Block whole_array(const Shape& shape);
/// How many tiles of this shape cover the block, and one of them by its row-major number.
std::uint64_t tile_count(const Block& block, const Shape& tile);
Block tile_of(Block block, const Shape& tile, std::uint64_t number);

/// A sum of the hashes of each element's index and value.
class ElementSum {
public:
    /// Elements that equal `fill` add nothing, so it does not matter whether they are stored.
    explicit ElementSum(std::optional<std::string> fill = std::nullopt) : fill_(std::move(fill)) {}

    /// `values` holds all of the block's elements, of `size` bytes each.
    void add(const Block& block, const char* values, std::size_t size);
    void add(const Block& block, std::span<const std::string_view> values);

    /// The elements of `array` that were not added count as fill values.
    [[nodiscard]] Summary summary(const Block& array) const;

private:
    template <class Word> void add_words(const Block& block, const char* values);
    void add_element(std::uint64_t index, std::string_view value);

    std::optional<std::string> fill_;
    std::uint64_t sum_ = 0;
    std::uint64_t count_ = 0;
    std::uint64_t bytes_ = 0;
};

} // namespace iosage::content
