#pragma once

#include <map>
#include <unordered_map>

#include "formats/syscalls/call_record.h"

namespace iosage::syscalls {

/// Follows opens and closes to tell which file each descriptor stands for. It needs the calls in time order.
class PathResolver {
public:
    /// Sets the record's `file_path`, which stays valid until the next call.
    void resolve(CallRecord& record);

    /// Reads and writes on descriptors that were inherited, duplicated or pipes.
    [[nodiscard]] std::uint64_t unresolved() const { return unresolved_; }

private:
    using Table = std::unordered_map<std::int64_t, std::string>;

    Table& table_of(const CallRecord& record);
    std::string_view path_in_folder(const CallRecord& record, const Table& table);

    std::map<std::pair<std::string, std::int64_t>, Table> tables_;
    decltype(tables_)::iterator current_ = tables_.end();
    TraitsCache traits_;
    std::string scratch_;
    std::uint64_t unresolved_ = 0;
};

} // namespace iosage::syscalls
