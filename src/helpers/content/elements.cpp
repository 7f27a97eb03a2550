#include "helpers/content/elements.h"

#include "base/hash.h"

namespace iosage::content {
namespace {

std::uint64_t tiles_along(const Axis& axis, std::uint64_t tile) {
    return axis.extent / tile + (axis.extent % tile == 0 ? 0 : 1);
}

/// Elements that are neighbours in a block and lie inside the array.
struct Run {
    std::uint64_t position = 0;
    std::uint64_t index = 0;
    std::uint64_t count = 1;
    std::uint64_t stride = 0;
};

template <class Visit> void for_each_run(std::span<const Axis> axes, const Visit& visit, Run run = {}) {
    if (axes.empty()) {
        visit(run);
        return;
    }
    const Axis& axis = axes.front();
    run.position *= axis.extent;
    run.index += axis.start * axis.stride;
    if (axes.size() == 1) {
        visit(Run{run.position, run.index, axis.inside(), axis.stride});
        return;
    }
    for (std::uint64_t step = 0; step < axis.inside(); ++step) {
        for_each_run(axes.subspan(1), visit, {run.position + step, run.index + step * axis.stride});
    }
}

template <class Visit> void for_each_element(const Block& block, const Visit& visit) {
    for_each_run(block, [&](const Run& run) {
        for (std::uint64_t step = 0; step < run.count; ++step) {
            visit(run.position + step, run.index + step * run.stride);
        }
    });
}

/// The index is mixed first, or a change of it could cancel a change of the value.
std::uint64_t element_hash(std::uint64_t index, std::uint64_t value) {
    return mix(mix(0, index), value);
}

} // namespace

std::uint64_t times(std::uint64_t a, std::uint64_t b) {
    std::uint64_t product = 0;
    if (__builtin_mul_overflow(a, b, &product)) {
        refuse("an array is too large to count");
    }
    return product;
}

std::uint64_t element_count(const Block& block) {
    return tile_count(block, Shape(block.size(), 1));
}

Block whole_array(const Shape& shape) {
    Block block(shape.size());
    std::uint64_t stride = 1;
    for (std::size_t at = shape.size(); at-- > 0;) {
        block[at] = {0, shape[at], shape[at], stride};
        stride = times(stride, shape[at]);
    }
    return block;
}

std::uint64_t tile_count(const Block& block, const Shape& tile) {
    std::uint64_t count = 1;
    for (std::size_t at = 0; at < block.size(); ++at) {
        count = times(count, tiles_along(block[at], tile[at]));
    }
    return count;
}

Block tile_of(Block block, const Shape& tile, std::uint64_t number) {
    for (std::size_t at = block.size(); at-- > 0;) {
        const std::uint64_t along = tiles_along(block[at], tile[at]);
        block[at].start += number % along * tile[at];
        block[at].extent = tile[at];
        number /= along;
    }
    return block;
}

template <class Word> void ElementSum::add_words(const Block& block, const char* values) {
    const bool has_fill = fill_.has_value();
    const Word fill = has_fill ? load<Word>(fill_->data()) : 0;
    for_each_run(block, [&](const Run& run) {
        std::uint64_t sum = 0;
        for (std::uint64_t step = 0; step < run.count; ++step) {
            const Word word = load<Word>(values + (run.position + step) * sizeof(Word));
            sum += has_fill && word == fill ? 0 : element_hash(run.index + step * run.stride, word);
        }
        sum_ += sum;
        count_ += run.count;
        bytes_ += run.count * sizeof(Word);
    });
}

void ElementSum::add_element(std::uint64_t index, std::string_view value) {
    ++count_;
    bytes_ += value.size();
    if (fill_ != value) {
        Digest digest;
        digest.append(value);
        sum_ += element_hash(index, digest.value());
    }
}

void ElementSum::add(const Block& block, const char* values, std::size_t size) {
    switch (size) {
    case 1:
        return add_words<std::uint8_t>(block, values);
    case 2:
        return add_words<std::uint16_t>(block, values);
    case 4:
        return add_words<std::uint32_t>(block, values);
    case 8:
        return add_words<std::uint64_t>(block, values);
    default:
        for_each_element(block, [&](std::uint64_t position, std::uint64_t index) {
            add_element(index, {values + position * size, size});
        });
    }
}

void ElementSum::add(const Block& block, std::span<const std::string_view> values) {
    for_each_element(block, [&](std::uint64_t position, std::uint64_t index) { add_element(index, values[position]); });
}

Summary ElementSum::summary(const Block& array) const {
    Digest digest;
    for (const Axis& axis : array) {
        digest.number(axis.length);
    }
    digest.number(sum_);
    return {bytes_ + times(element_count(array) - count_, fill_ ? fill_->size() : 0), digest.value()};
}

} // namespace iosage::content
