#include "helpers/content/zarr_codecs.h"

#include <algorithm>
#include <numeric>

namespace iosage::content {

struct ZarrCodecs::Sharding {
    Shape chunk;
    ZarrCodecs chunk_codecs;
    ZarrCodecs index_codecs;
    bool has_index_first = false;
};

namespace {

std::string_view take_front(std::string_view& bytes, std::size_t count) {
    if (count > bytes.size()) {
        refuse("a zarr chunk is cut short");
    }
    const std::string_view front = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return front;
}

/// A count, and then each element after its length.
std::vector<std::string_view> variable_elements(std::string_view bytes, std::uint64_t count) {
    const auto take_number = [&] { return load<std::uint32_t>(take_front(bytes, 4).data()); };
    std::vector<std::string_view> elements;
    for (std::uint32_t left = take_number(); left > 0; --left) {
        const std::uint32_t length = take_number();
        elements.push_back(take_front(bytes, length));
    }
    if (elements.size() != count || !bytes.empty()) {
        refuse("a zarr chunk has the wrong number of elements");
    }
    return elements;
}

std::string codec_name(const Json& codec) {
    return (codec.is_text() ? codec : codec["name"]).text();
}

template <class Item> std::vector<Item> permuted(const std::vector<Item>& items, const Shape& order) {
    std::vector<Item> result;
    result.reserve(order.size());
    for (const std::uint64_t at : order) {
        result.push_back(items[at]);
    }
    return result;
}

} // namespace

Shape shape_of(const Json& list) {
    constexpr std::size_t most_dimensions = 64;
    Shape shape;
    for (const Json& item : list.items()) {
        shape.push_back(item.count());
    }
    if (list.is_null() || shape.size() > most_dimensions) {
        refuse("a zarr shape is missing or has too many dimensions");
    }
    return shape;
}

Shape chunk_shape_of(const Json& list, std::size_t rank) {
    Shape shape = shape_of(list);
    if (shape.size() != rank || std::ranges::count(shape, 0U) > 0) {
        refuse("a zarr chunk shape does not fit its array");
    }
    return shape;
}

ZarrCodecs::ZarrCodecs(ZarrType type, std::size_t rank) : type_(std::move(type)), order_(rank) {
    std::iota(order_.begin(), order_.end(), 0);
}

ZarrCodecs ZarrCodecs::of_version_2(const Json& metadata, const ZarrType& type, std::size_t rank) {
    ZarrCodecs codecs(type, rank);
    codecs.is_big_endian_ = type.name.starts_with('>');
    if (const std::string order = metadata["order"].text(); order == "F") {
        std::ranges::reverse(codecs.order_);
    } else if (order != "C") {
        refuse("the zarr order " + order + " is not supported");
    }
    if (const Json compressor = metadata["compressor"]; !compressor.is_null()) {
        codecs.add_decompressor(compressor["id"].text());
    }
    return codecs;
}

ZarrCodecs ZarrCodecs::of_version_3(const Json& codecs, const ZarrType& type, std::size_t rank) {
    ZarrCodecs result(type, rank);
    bool has_serializer = false;
    for (const Json& codec : codecs.items()) {
        const std::string name = codec_name(codec);
        const Json options = codec.is_text() ? Json() : codec["configuration"];
        if (has_serializer) {
            result.add_decompressor(name);
        } else if (name == "transpose") {
            result.add_transposition(shape_of(options["order"]));
        } else {
            result.set_serializer(name, options);
            has_serializer = true;
        }
    }
    if (!has_serializer) {
        refuse("a zarr array has no codec that makes bytes");
    }
    return result;
}

void ZarrCodecs::add_transposition(const Shape& order) {
    if (!std::ranges::is_permutation(order, order_)) {
        refuse("a zarr transposition does not fit its array");
    }
    order_ = permuted(order_, order);
}

void ZarrCodecs::set_serializer(const std::string& name, const Json& options) {
    if (name == "sharding_indexed") {
        options.allow_keys("chunk_shape codecs index_codecs index_location");
        const Json index_codecs = options["index_codecs"];
        for (const Json& codec : index_codecs.items()) {
            if (codec_name(codec) != "bytes" && codec_name(codec) != "crc32c") {
                refuse("the codec " + codec_name(codec) + " is not supported for the index of a zarr shard");
            }
        }
        sharding_ = std::make_shared<Sharding>(Sharding{chunk_shape_of(options["chunk_shape"], order_.size()),
                                                        of_version_3(options["codecs"], type_, order_.size()),
                                                        of_version_3(index_codecs, {"u8", 'u', 8}, 0),
                                                        options["index_location"].source() == "\"start\""});
    } else if (name == (type_.size == 0 ? type_.name : "bytes")) {
        options.allow_keys("endian");
        is_big_endian_ = options["endian"].source() == "\"big\"";
    } else {
        refuse("the zarr codec " + name + " is not supported");
    }
}

void ZarrCodecs::add_decompressor(const std::string& name) {
    steps_.insert(steps_.begin(), {decompressor_named(name), {}});
}

std::string_view ZarrCodecs::decode(const InputFile& file, std::uint64_t offset, std::uint64_t length) {
    check_chunk_size(length);
    std::string_view bytes = file.range(offset, length, stored_);
    for (Step& step : steps_) {
        step.storage.truncate(0);
        bytes = step.undo(bytes, step.storage);
    }
    if (!is_big_endian_) {
        return bytes;
    }
    swapped_ = bytes;
    const std::size_t word = type_.word_size();
    for (std::size_t at = 0; at + word <= swapped_.size(); at += word) {
        std::ranges::reverse(std::span(swapped_).subspan(at, word));
    }
    return swapped_;
}

void ZarrCodecs::add_chunk(const InputFile& file, std::uint64_t offset, std::uint64_t length, const Block& block,
                           ElementSum& sum) {
    const Block stored = permuted(block, order_);
    if (sharding_ && steps_.empty()) {
        add_shard(file, offset, length, stored, sum);
        return;
    }
    const std::string_view bytes = decode(file, offset, length);
    if (sharding_) {
        add_shard(InputFile::from_bytes(file.name(), bytes), 0, bytes.size(), stored, sum);
    } else if (type_.size == 0) {
        sum.add(stored, variable_elements(bytes, element_count(stored)));
    } else if (bytes.size() == times(element_count(stored), type_.size)) {
        sum.add(stored, bytes.data(), type_.size);
    } else {
        refuse("a zarr chunk has the wrong length");
    }
}

void ZarrCodecs::add_shard(const InputFile& file, std::uint64_t offset, std::uint64_t length, const Block& block,
                           ElementSum& sum) {
    constexpr std::uint64_t entry_bytes = 16;
    constexpr std::uint64_t absent = ~std::uint64_t{0};
    Sharding& sharding = *sharding_;
    const std::uint64_t chunks = tile_count(block, sharding.chunk);
    if (times(chunks, element_count(whole_array(sharding.chunk))) != element_count(block)) {
        refuse("a zarr shard is not a whole number of chunks");
    }
    // Each of the index's steps is a checksum of four bytes.
    const std::uint64_t index_bytes = times(chunks, entry_bytes) + 4 * sharding.index_codecs.steps_.size();
    if (index_bytes > length) {
        refuse("a zarr shard is cut short");
    }
    std::string_view index =
        sharding.index_codecs.decode(file, offset + (sharding.has_index_first ? 0 : length - index_bytes), index_bytes);
    for (std::uint64_t number = 0; number < chunks; ++number) {
        const auto start = load<std::uint64_t>(take_front(index, 8).data());
        const auto size = load<std::uint64_t>(take_front(index, 8).data());
        if (start == absent && size == absent) {
            continue;
        }
        if (start > length || size > length - start) {
            refuse("the index of a zarr shard points beyond its end");
        }
        sharding.chunk_codecs.add_chunk(file, offset + start, size, tile_of(block, sharding.chunk, number), sum);
    }
}

} // namespace iosage::content
