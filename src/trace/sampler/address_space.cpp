#include "trace/sampler/address_space.h"

#include <fmt/format.h>
#include <sys/uio.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "trace/launch/kernel_files.h"
#include "trace/preload/kernel.h"

namespace iosage::sampler {
namespace {

/// "start-end perms offset major:minor inode   path"
Mapping parse_mapping(std::string_view line) {
    const auto next = [&](char end) {
        const std::string_view field = line.substr(0, line.find(end));
        line.remove_prefix(std::min(line.size(), field.size() + 1));
        return field;
    };
    const auto number = [&](char end, int base) {
        const std::string_view field = next(end);
        std::uint64_t value = 0;
        std::from_chars(field.data(), field.data() + field.size(), value, base);
        return value;
    };
    Mapping mapping;
    mapping.start = number('-', 16);
    mapping.end = number(' ', 16);
    mapping.is_code = contains(next(' '), "x");
    mapping.offset = number(' ', 16);
    next(' ');
    mapping.inode = number(' ', 10);
    mapping.path = mapping.inode == 0 ? "" : trim(line);
    return mapping;
}

iovec remote(std::uint64_t address, std::size_t length) {
    return {reinterpret_cast<void*>(address), length}; // NOLINT(performance-no-int-to-ptr)
}

} // namespace

std::size_t AddressSpace::read(std::uint64_t address, std::span<char> bytes) {
    const iovec here{bytes.data(), bytes.size()};
    const iovec there = remote(address, bytes.size());
    const ssize_t length = address == 0 ? 0 : ::process_vm_readv(process_, &here, 1, &there, 1, 0);
    is_forbidden_ = is_forbidden_ || (length < 0 && (errno == EPERM || errno == ENOSYS));
    return static_cast<std::size_t>(std::max<ssize_t>(length, 0));
}

bool AddressSpace::read_each(std::span<const std::uint64_t> addresses, std::span<char> bytes) {
    std::vector<iovec> there;
    there.reserve(addresses.size());
    for (const std::uint64_t address : addresses) {
        there.push_back(remote(address, bytes.size() / addresses.size()));
    }
    const iovec here{bytes.data(), bytes.size()};
    return ::process_vm_readv(process_, &here, 1, there.data(), there.size(), 0) == std::ssize(bytes);
}

void AddressSpace::refresh(std::int64_t tolerated_age) {
    const std::int64_t time = trace::now();
    if (last_refresh_ != 0 && time - last_refresh_ < tolerated_age) {
        return;
    }
    last_refresh_ = time;
    // A process that has ended has none, and its last sample still needs the old ones.
    if (const std::string text = launch::read_kernel_file(fmt::format("/proc/{}/maps", process_)); !text.empty()) {
        mappings_.clear();
        for (const std::string_view line : split(trim(text), '\n')) {
            mappings_.push_back(parse_mapping(line));
        }
    }
}

const Mapping* AddressSpace::find(std::uint64_t address) const {
    const auto found = std::ranges::upper_bound(mappings_, address, {}, &Mapping::end);
    return found != mappings_.end() && found->start <= address ? &*found : nullptr;
}

const Mapping* AddressSpace::code_at(std::uint64_t address) {
    const Mapping* found = find(address);
    if (found == nullptr || !found->is_code || found->path.empty()) {
        return nullptr;
    }
    Mapping& mapping = mappings_[static_cast<std::size_t>(found - mappings_.data())];
    if (mapping.module == nullptr) {
        const auto [entry, is_new] = modules_.try_emplace({mapping.inode, mapping.path}, Module{mapping.path, nullptr});
        if (is_new) {
            entry->second.file = ElfFile::open(mapping.path);
        }
        mapping.module = &entry->second;
        const std::uint64_t offset = address - mapping.start + mapping.offset;
        const std::unique_ptr<ElfFile>& file = mapping.module->file;
        mapping.bias = address - (file == nullptr ? offset : file->address_at(offset).value_or(offset));
    }
    return &mapping;
}

} // namespace iosage::sampler
