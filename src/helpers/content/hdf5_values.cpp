#include "helpers/content/hdf5_values.h"

#include <algorithm>
#include <memory_resource>

#include "base/units.h"
#include "helpers/content/elements.h"

namespace iosage::content {
namespace {

/// What one read takes, unless a single chunk is larger. HDF5 keeps kilobytes for each chunk of a read.
constexpr std::uint64_t read_bytes = 2 * MiB;
constexpr std::uint64_t read_chunks = 256;
/// A read whose variable-length values take more is split.
constexpr std::uint64_t variable_bytes = 64 * MiB;

Shape extents_of(hid_t space) {
    std::vector<hsize_t> shape(static_cast<std::size_t>(checked(H5Sget_simple_extent_ndims(space))));
    checked(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
    // A null space has no element, whereas a scalar has one.
    return H5Sget_simple_extent_type(space) == H5S_NULL ? Shape{0} : Shape(shape.begin(), shape.end());
}

/// The values of a data set or an attribute, as they are read.
class Hdf5Values {
public:
    Hdf5Values(hid_t type, hid_t space, const ReferenceResolver& resolve)
        : type_(type), space_kind_(H5Sget_simple_extent_type(space)), array_(whole_array(extents_of(space))),
          resolve_(resolve) {}

    [[nodiscard]] const Block& array() const { return array_; }
    [[nodiscard]] std::size_t element_size() const { return type_.size(); }

    /// Zeroed, because HDF5 leaves out what was never written if it has no fill value.
    char* room_for(const Block& block) {
        buffer_.assign(times(element_count(block), type_.size()), '\0');
        return buffer_.data();
    }

    /// Adds what was read into that room.
    void add(const Block& block) {
        if (type_.is_plain()) {
            sum_.add(block, buffer_.data(), type_.size());
            bytes_ += buffer_.size();
            return;
        }
        std::vector<std::uint64_t> digests;
        std::string flat;
        for (std::size_t at = 0; at < buffer_.size(); at += type_.size()) {
            flat.clear();
            bytes_ += type_.flatten(&buffer_[at], resolve_, flat);
            Digest digest;
            digest.append(flat);
            digests.push_back(digest.value());
        }
        sum_.add(block, reinterpret_cast<const char*>(digests.data()), sizeof(std::uint64_t));
    }

    [[nodiscard]] Summary summary() const {
        Digest digest;
        digest.number(type_.digest());
        digest.number(static_cast<std::uint64_t>(space_kind_));
        digest.number(sum_.summary(array_).digest);
        return {bytes_, digest.value()};
    }

private:
    Hdf5Type type_;
    H5S_class_t space_kind_;
    Block array_;
    const ReferenceResolver& resolve_;
    std::vector<char> buffer_;
    ElementSum sum_;
    std::uint64_t bytes_ = 0;
};

/// The memory for the variable-length values of one read. Their size is not known before it.
struct VariableMemory {
    std::uint64_t left = 0;
    bool is_exhausted = false;
    std::pmr::monotonic_buffer_resource pool;

    static void* allocate(std::size_t size, void* own) {
        auto& memory = *static_cast<VariableMemory*>(own);
        memory.is_exhausted = memory.is_exhausted || size > memory.left;
        if (memory.is_exhausted) {
            return nullptr;
        }
        memory.left -= size;
        try {
            return memory.pool.allocate(std::max<std::size_t>(size, 1));
        } catch (const std::bad_alloc&) {
            return nullptr;
        }
    }
};

/// False if the block has to be read in smaller parts.
bool try_to_read(hid_t data_set, hid_t type, const Block& block, Hdf5Values& values) {
    std::vector<hsize_t> start;
    std::vector<hsize_t> count;
    for (const Axis& axis : block) {
        start.push_back(axis.start);
        count.push_back(axis.extent);
    }
    const Handle in_file(H5Dget_space(data_set));
    const Handle in_memory(block.empty() ? H5Screate(H5S_SCALAR)
                                         : H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
    if (!block.empty()) {
        checked(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
    }
    VariableMemory memory{element_count(block) == 1 ? ~std::uint64_t{0} : variable_bytes};
    const Handle transfer(H5Pcreate(H5P_DATASET_XFER));
    checked(H5Pset_vlen_mem_manager(transfer, VariableMemory::allocate, &memory, [](void*, void*) {}, nullptr));
    const herr_t status = H5Dread(data_set, type, in_memory, in_file, transfer, values.room_for(block));
    if (memory.is_exhausted) {
        return false;
    }
    checked(status);
    values.add(block);
    return true;
}

void read_block(hid_t data_set, hid_t type, Block block, Hdf5Values& values) {
    if (try_to_read(data_set, type, block, values)) {
        return;
    }
    Axis& longest = *std::ranges::max_element(block, {}, &Axis::extent);
    const std::uint64_t extent = longest.extent;
    longest.extent /= 2;
    read_block(data_set, type, block, values);
    longest.start += longest.extent;
    longest.extent = extent - longest.extent;
    read_block(data_set, type, block, values);
}

/// Whole chunks, so that none is decompressed twice.
Shape shape_of_reads(hid_t properties, const Hdf5Values& values) {
    const Block& array = values.array();
    std::vector<hsize_t> chunk(array.size(), 1);
    const bool is_chunked = H5Pget_layout(properties) == H5D_CHUNKED;
    if (is_chunked) {
        checked(H5Pget_chunk(properties, static_cast<int>(chunk.size()), chunk.data()));
    }
    Shape shape(chunk.begin(), chunk.end());
    const std::uint64_t chunk_bytes = times(element_count(whole_array(shape)), values.element_size());
    if (chunk_bytes == 0) {
        refuse("an HDF5 data set has empty chunks");
    }
    std::uint64_t room = std::clamp<std::uint64_t>(read_bytes / chunk_bytes, 1, is_chunked ? read_chunks : read_bytes);
    for (std::size_t at = shape.size(); at-- > 0;) {
        const std::uint64_t chunks = std::min(room, (array[at].length - 1) / shape[at] + 1);
        shape[at] *= chunks;
        room /= chunks;
    }
    return shape;
}

} // namespace

Summary digest_data_set(hid_t data_set, const ReferenceResolver& resolve) {
    const Handle properties(H5Dget_create_plist(data_set));
    if (checked(H5Pget_layout(properties)) == H5D_VIRTUAL || checked(H5Pget_external_count(properties)) > 0) {
        refuse("an HDF5 data set is virtual or keeps its values in other files");
    }
    const Handle type(H5Dget_type(data_set));
    Hdf5Values values(type, Handle(H5Dget_space(data_set)), resolve);
    if (element_count(values.array()) == 0) {
        return values.summary();
    }
    const Shape shape = shape_of_reads(properties, values);
    const std::uint64_t reads = tile_count(values.array(), shape);
    for (std::uint64_t number = 0; number < reads; ++number) {
        Block block = tile_of(values.array(), shape, number);
        for (Axis& axis : block) {
            axis.extent = axis.inside();
        }
        read_block(data_set, type, block, values);
    }
    return values.summary();
}

Summary digest_attribute(hid_t attribute, const ReferenceResolver& resolve) {
    const Handle type(H5Aget_type(attribute));
    const Handle space(H5Aget_space(attribute));
    Hdf5Values values(type, space, resolve);
    if (element_count(values.array()) > 0) {
        char* room = values.room_for(values.array());
        checked(H5Aread(attribute, type, room));
        values.add(values.array());
#if H5_VERSION_GE(1, 12, 0)
        H5Treclaim(type, space, H5P_DEFAULT, room);
#else
        H5Dvlen_reclaim(type, space, H5P_DEFAULT, room);
#endif
    }
    return values.summary();
}

} // namespace iosage::content
