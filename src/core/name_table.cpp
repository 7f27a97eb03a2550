#include "core/name_table.h"

namespace iosage::inline core {

void NameTable::add(RecordId id, std::string_view name) {
    const std::uint32_t number = index_.insert(id);
    if (number == entries_.size()) {
        entries_.push_back({id, 0, 0});
    }
    if (entries_[number].length == 0) {
        entries_[number] = {id, text_.size(), name.size()};
        text_.append(name);
    }
}

void NameTable::reserve(std::size_t names, std::size_t bytes) {
    index_ = IdIndex(names);
    entries_.reserve(names);
    text_.spare(bytes);
}

std::optional<std::string_view> NameTable::find(RecordId id) const {
    const auto number = index_.find(id);
    if (!number) {
        return std::nullopt;
    }
    return text_.view().substr(entries_[*number].offset, entries_[*number].length);
}

std::optional<std::string_view> console_name(RecordId id) {
    switch (id) {
    case 14734109647742566553U:
        return "<STDIN>";
    case 15920181672442173319U:
        return "<STDOUT>";
    case 7238257241479193519U:
        return "<STDERR>";
    default:
        return std::nullopt;
    }
}

} // namespace iosage::inline core
