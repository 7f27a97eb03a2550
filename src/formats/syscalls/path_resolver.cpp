#include "formats/syscalls/path_resolver.h"

#include "base/text.h"

namespace iosage::syscalls {

PathResolver::Table& PathResolver::table_of(const CallRecord& record) {
    const std::int64_t process = record.process.value_or(0);
    if (current_ == tables_.end() || current_->first.second != process || current_->first.first != record.node) {
        current_ = tables_.try_emplace({std::string(record.node), process}).first;
    }
    return current_->second;
}

/// A relative path counts from the call's descriptor, unless that stands for the working folder or is unknown.
std::string_view PathResolver::path_in_folder(const CallRecord& record, const Table& table) {
    const auto folder = record.path.starts_with('/') ? table.end() : table.find(record.descriptor.value_or(-1));
    if (folder == table.end()) {
        return record.path;
    }
    scratch_ = folder->second;
    if (record.path != ".") {
        scratch_.append(scratch_.ends_with('/') ? "" : "/").append(record.path);
    }
    return scratch_;
}

void PathResolver::resolve(CallRecord& record) {
    // A tracer that times its calls has also followed the descriptors itself.
    if (record.duration) {
        return;
    }
    const CallTraits& traits = traits_.of(record.name);
    Table& table = table_of(record);
    const auto bind = [&](std::optional<std::int64_t> descriptor, std::string_view path) {
        record.file_path =
            descriptor >= 0 ? std::string_view(table[descriptor.value_or(0)] = path) : std::string_view();
    };
    switch (traits.role) {
    case Role::open:
        return bind(parse_integer(record.result), record.path);
    case Role::open_at:
        return bind(parse_integer(record.result), path_in_folder(record, table));
    case Role::open_stream:
        return bind(record.result == stream_was_opened ? record.descriptor : std::nullopt, record.path);
    case Role::socket:
        return bind(parse_integer(record.result), socket_path);
    case Role::at_folder:
    case Role::rename_at:
        record.file_path = path_in_folder(record, table);
        return;
    default:
        break;
    }
    const auto bound = record.descriptor ? table.find(*record.descriptor) : table.end();
    if (bound == table.end()) {
        unresolved_ += traits.moves_data && record.file_path.empty() ? 1 : 0;
    } else if (traits.role == Role::close && record.result == "0") {
        record.file_path = scratch_ = std::move(bound->second);
        table.erase(bound);
    } else {
        record.file_path = bound->second;
    }
}

} // namespace iosage::syscalls
