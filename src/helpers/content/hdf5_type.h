#pragma once

#include <functional>
#include <string>
#include <vector>

#include "helpers/content/hdf5_handle.h"

namespace iosage::content {

/// Gives the path of the object that a reference points to.
using ReferenceResolver = std::function<const std::string&(hobj_ref_t)>;

/// What an HDF5 type means, apart from its padding, and where its values lie in memory.
class Hdf5Type {
public:
    /// Refuses a type that it does not understand.
    explicit Hdf5Type(hid_t type);

    [[nodiscard]] std::uint64_t digest() const { return description_.value(); }
    [[nodiscard]] std::size_t size() const { return size_; }
    /// Whether a value is just its bytes. Compounds never are, so that packed and padded ones agree.
    [[nodiscard]] bool is_plain() const { return form_ == Form::bytes && count_ == size_; }

    /// Appends a value without padding, pointers or addresses. Returns the number of its bytes that are data.
    std::uint64_t flatten(const char* value, const ReferenceResolver& resolve, std::string& out) const;

private:
    enum class Form { bytes, string, reference, compound, array, sequence };

    template <class... Numbers> void describe(Numbers... numbers) {
        (description_.number(static_cast<std::uint64_t>(numbers)), ...);
    }
    void describe_number(hid_t type, H5T_class_t kind);
    void describe_enum(hid_t type);
    void describe_compound(hid_t type);
    void describe_array(hid_t type);
    void add_part(hid_t type, std::size_t offset);
    std::uint64_t flatten_items(const char* items, std::size_t count, const ReferenceResolver& resolve,
                                std::string& out) const;

    Form form_ = Form::bytes;
    std::size_t size_;
    /// The bytes that matter, or an array's items.
    std::size_t count_;
    /// Within its compound.
    std::size_t offset_ = 0;
    std::vector<Hdf5Type> parts_;
    Digest description_;
};

} // namespace iosage::content
