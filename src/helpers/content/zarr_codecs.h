#pragma once

#include <memory>
#include <vector>

#include "base/input_file.h"
#include "helpers/content/elements.h"
#include "helpers/content/zarr_compressors.h"
#include "helpers/content/zarr_type.h"

namespace iosage::content {

Shape shape_of(const Json& list);
/// Refuses one of another rank, or with no elements.
Shape chunk_shape_of(const Json& list, std::size_t rank);

/// The steps from a chunk's stored bytes to its elements.
class ZarrCodecs {
public:
    static ZarrCodecs of_version_2(const Json& metadata, const ZarrType& type, std::size_t rank);
    static ZarrCodecs of_version_3(const Json& codecs, const ZarrType& type, std::size_t rank);

    /// Adds the elements of the chunk or shard that is stored in this range of the file.
    void add_chunk(const InputFile& file, std::uint64_t offset, std::uint64_t length, const Block& block,
                   ElementSum& sum);

private:
    struct Sharding;

    ZarrCodecs(ZarrType type, std::size_t rank);

    void add_transposition(const Shape& order);
    void set_serializer(const std::string& name, const Json& options);
    void add_decompressor(const std::string& name);

    /// The result is valid until the next call.
    std::string_view decode(const InputFile& file, std::uint64_t offset, std::uint64_t length);
    void add_shard(const InputFile& file, std::uint64_t offset, std::uint64_t length, const Block& block,
                   ElementSum& sum);

    struct Step {
        Decompressor undo;
        Buffer storage;
    };

    ZarrType type_;
    /// For each stored axis, the one of the chunk that it is.
    Shape order_;
    bool is_big_endian_ = false;
    std::shared_ptr<Sharding> sharding_;
    /// In the order of decoding.
    std::vector<Step> steps_;
    Buffer stored_;
    std::string swapped_;
};

} // namespace iosage::content
