#include "core/layout_query.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <cstring>

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"

namespace iosage::inline core {
namespace {

/// 0 beyond the end.
template <class Number> Number number_at(std::string_view bytes, std::size_t offset) {
    Number number = 0;
    if (offset + sizeof number <= bytes.size()) {
        std::memcpy(&number, bytes.data() + offset, sizeof number);
    }
    return number;
}

/// The structure lov_user_md of Lustre's lustre_user.h, in version 1 or, with a pool, 3.
std::optional<StripeComponent> parse_plain_layout(std::string_view bytes) {
    constexpr std::size_t head_bytes = 32;
    constexpr std::size_t pool_bytes = 16;
    constexpr std::size_t object_bytes = 24;
    const auto magic = number_at<std::uint32_t>(bytes, 0);
    const bool has_pool = magic == 0x0BD30BD0;
    std::size_t at = head_bytes + (has_pool ? pool_bytes : 0);
    if ((!has_pool && magic != 0x0BD10BD0) || bytes.size() < at) {
        return std::nullopt;
    }
    const std::string_view pool = bytes.substr(head_bytes, at - head_bytes);
    StripeComponent part{.stripe_size = number_at<std::uint32_t>(bytes, 24),
                         .pool = std::string(pool.substr(0, pool.find('\0')))};
    for (auto left = number_at<std::uint16_t>(bytes, 28); left > 0 && at + object_bytes <= bytes.size(); --left) {
        part.targets.push_back(number_at<std::int32_t>(bytes, at + 20));
        at += object_bytes;
    }
    return part;
}

/// The calls and structures of BeeGFS's beegfs_client.h.
std::optional<StripeLayout> ask_beegfs(const std::string& path) {
    struct StripeInfo {
        std::uint32_t pattern;
        std::uint32_t chunk_size;
        std::uint16_t targets;
    } stripes{};
    struct StripeTarget {
        std::uint32_t index;
        std::uint32_t target;
        std::array<char, 4 * 4 + 2 * 256> rest;
    };
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (::ioctl(file.get(), _IOR('f', 25, StripeInfo), &stripes) != 0) {
        return std::nullopt;
    }
    StripeComponent part{.stripe_size = stripes.chunk_size};
    for (std::uint32_t index = 0; index < stripes.targets; ++index) {
        StripeTarget answer{.index = index};
        part.targets.push_back(
            ::ioctl(file.get(), _IOR('f', 26, StripeTarget), &answer) == 0 ? std::int64_t{answer.target} : -1);
    }
    return StripeLayout{.components = {part}, .system = StorageKind::beegfs};
}

} // namespace

std::optional<StripeLayout> parse_lustre_layout(std::string_view attribute) {
    constexpr std::size_t head_bytes = 32;
    constexpr std::size_t entry_bytes = 48;
    constexpr std::uint32_t has_objects = 0x10;
    if (number_at<std::uint32_t>(attribute, 0) != 0x0BD60BD0) {
        const auto part = parse_plain_layout(attribute);
        return part ? std::optional(StripeLayout{.components = {*part}}) : std::nullopt;
    }
    // A progressive layout: lov_comp_md_v1.
    StripeLayout layout;
    for (std::size_t index = 0; index < number_at<std::uint16_t>(attribute, 14); ++index) {
        const std::size_t entry = head_bytes + index * entry_bytes;
        const std::size_t start =
            std::min<std::size_t>(number_at<std::uint32_t>(attribute, entry + 24), attribute.size());
        auto part = parse_plain_layout(attribute.substr(start, number_at<std::uint32_t>(attribute, entry + 28)));
        if (part && (number_at<std::uint32_t>(attribute, entry + 4) & has_objects) != 0) {
            part->extent_start = number_at<std::int64_t>(attribute, entry + 8);
            part->extent_end = number_at<std::int64_t>(attribute, entry + 16);
            layout.components.push_back(std::move(*part));
        }
    }
    return layout.components.empty() ? std::nullopt : std::optional(layout);
}

std::optional<StripeLayout> parse_ceph_layout(std::string_view attribute) {
    StripeComponent part;
    for (const std::string_view word : split_words(attribute)) {
        const std::string_view value = word.substr(word.find('=') + 1);
        if (word.starts_with("stripe_unit=")) {
            part.stripe_size = parse_integer(value).value_or(0);
        } else if (word.starts_with("stripe_count=")) {
            part.targets.assign(std::min<std::size_t>(parse_unsigned(value).value_or(0), limits::lustre_stripes), -1);
        } else if (word.starts_with("pool=")) {
            part.pool = value;
        }
    }
    return part.targets.empty() ? std::nullopt
                                : std::optional(StripeLayout{.components = {part}, .system = StorageKind::cephfs});
}

std::optional<StripeLayout> ask_for_layout(const std::string& path, StorageKind kind) {
    if (kind == StorageKind::lustre) {
        return parse_lustre_layout(attribute_of(path, "lustre.lov"));
    }
    if (kind == StorageKind::cephfs) {
        return parse_ceph_layout(attribute_of(path, "ceph.file.layout"));
    }
    return kind == StorageKind::beegfs ? ask_beegfs(path) : std::nullopt;
}

} // namespace iosage::inline core
