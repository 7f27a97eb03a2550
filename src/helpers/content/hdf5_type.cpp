#include "helpers/content/hdf5_type.h"

#include <array>
#include <map>

#include "helpers/content/elements.h"

namespace iosage::content {
namespace {

/// Copies and frees a text that HDF5 has allocated.
std::string taken_text(char* text) {
    if (text == nullptr) {
        refuse_hdf5();
    }
    std::string copy = text;
    H5free_memory(text);
    return copy;
}

unsigned member_count(hid_t type) {
    return static_cast<unsigned>(checked(H5Tget_nmembers(type)));
}

void append_counted(std::string_view bytes, std::string& out) {
    out += bytes_of(bytes.size());
    out += bytes;
}

} // namespace

Hdf5Type::Hdf5Type(hid_t type) : size_(H5Tget_size(type)), count_(size_) {
    const H5T_class_t kind = checked(H5Tget_class(type));
    if (size_ == 0) {
        refuse_hdf5();
    }
    describe(kind);
    switch (kind) {
    case H5T_INTEGER:
    case H5T_FLOAT:
    case H5T_BITFIELD:
        describe_number(type, kind);
        break;
    case H5T_STRING:
        form_ = checked(H5Tis_variable_str(type)) > 0 ? Form::string : Form::bytes;
        describe(form_, size_, H5Tget_cset(type), H5Tget_strpad(type));
        break;
    case H5T_OPAQUE:
        describe(size_);
        description_.field(taken_text(H5Tget_tag(type)));
        break;
    case H5T_ENUM:
        describe_enum(type);
        break;
    case H5T_COMPOUND:
        describe_compound(type);
        break;
    case H5T_ARRAY:
        describe_array(type);
        break;
    case H5T_VLEN:
        form_ = Form::sequence;
        add_part(Handle(H5Tget_super(type)), 0);
        break;
    case H5T_REFERENCE:
        if (checked(H5Tequal(type, H5T_STD_REF_OBJ)) == 0) {
            refuse("it holds HDF5 references other than plain object references");
        }
        form_ = Form::reference;
        break;
#if H5_VERSION_GE(2, 0, 0)
    case H5T_COMPLEX:
        add_part(Handle(H5Tget_super(type)), 0);
        break;
#endif
    default:
        refuse("it holds an HDF5 type that is not supported");
    }
}

void Hdf5Type::describe_number(hid_t type, H5T_class_t kind) {
    const std::size_t precision = H5Tget_precision(type);
    describe(size_, precision, H5Tget_order(type), H5Tget_offset(type));
    if (kind == H5T_INTEGER) {
        describe(H5Tget_sign(type));
    } else if (kind == H5T_FLOAT) {
        std::array<std::size_t, 5> at{};
        checked(H5Tget_fields(type, at.data(), &at[1], &at[2], &at[3], &at[4]));
        describe(at[0], at[1], at[2], at[3], at[4], H5Tget_ebias(type), H5Tget_norm(type));
    }
    // The last six bytes of an x86 long double are whatever was in the writer's memory.
    if (H5Tget_order(type) == H5T_ORDER_LE && H5Tget_offset(type) == 0) {
        count_ = std::min(size_, (precision + 7) / 8);
    }
}

void Hdf5Type::describe_enum(hid_t type) {
    add_part(Handle(H5Tget_super(type)), 0);
    std::map<std::string, std::string> values;
    for (unsigned member = 0; member < member_count(type); ++member) {
        std::string& value = values[taken_text(H5Tget_member_name(type, member))];
        value.resize(size_);
        checked(H5Tget_member_value(type, member, value.data()));
    }
    for (const auto& [name, value] : values) {
        description_.field(name);
        description_.field(value);
    }
}

void Hdf5Type::describe_compound(hid_t type) {
    form_ = Form::compound;
    for (unsigned member = 0; member < member_count(type); ++member) {
        description_.field(taken_text(H5Tget_member_name(type, member)));
        add_part(Handle(H5Tget_member_type(type, member)), H5Tget_member_offset(type, member));
    }
}

void Hdf5Type::describe_array(hid_t type) {
    form_ = Form::array;
    std::vector<hsize_t> shape(static_cast<std::size_t>(checked(H5Tget_array_ndims(type))));
    checked(H5Tget_array_dims2(type, shape.data()));
    count_ = 1;
    for (const hsize_t length : shape) {
        describe(length);
        count_ = times(count_, length);
    }
    add_part(Handle(H5Tget_super(type)), 0);
}

void Hdf5Type::add_part(hid_t type, std::size_t offset) {
    Hdf5Type& part = parts_.emplace_back(type);
    part.offset_ = offset;
    describe(part.digest());
    const std::uint64_t length = times(part.size_, form_ == Form::array ? count_ : 1);
    if (form_ != Form::sequence && (offset > size_ || length > size_ - offset)) {
        refuse("an HDF5 type is damaged");
    }
}

std::uint64_t Hdf5Type::flatten_items(const char* items, std::size_t count, const ReferenceResolver& resolve,
                                      std::string& out) const {
    const Hdf5Type& item = parts_.front();
    if (item.is_plain()) {
        out += std::string_view(items, count * item.size_);
        return count * item.size_;
    }
    std::uint64_t bytes = 0;
    for (std::size_t at = 0; at < count; ++at) {
        bytes += item.flatten(items + at * item.size_, resolve, out);
    }
    return bytes;
}

std::uint64_t Hdf5Type::flatten(const char* value, const ReferenceResolver& resolve, std::string& out) const {
    switch (form_) {
    case Form::string: {
        const auto* text = load<const char*>(value);
        const std::string_view bytes = text == nullptr ? "" : text;
        out += text == nullptr ? '0' : '1';
        append_counted(bytes, out);
        return bytes.size();
    }
    case Form::reference:
        append_counted(resolve(load<hobj_ref_t>(value)), out);
        return size_;
    case Form::compound: {
        std::uint64_t bytes = 0;
        for (const Hdf5Type& member : parts_) {
            bytes += member.flatten(value + member.offset_, resolve, out);
        }
        return bytes;
    }
    case Form::array:
        return flatten_items(value, count_, resolve, out);
    case Form::sequence: {
        const auto sequence = load<hvl_t>(value);
        out += bytes_of(sequence.len);
        return flatten_items(static_cast<const char*>(sequence.p), sequence.len, resolve, out);
    }
    default:
        out.append(value, count_);
        return count_;
    }
}

} // namespace iosage::content
