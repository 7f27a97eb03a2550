#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "core/profile.h"

namespace iosage::exporting {

struct DumpedCounter {
    std::string name;
    /// The unsigned ones are record ids.
    std::variant<std::int64_t, std::uint64_t, double, std::string> value;

    /// As darshan-parser prints it.
    [[nodiscard]] std::string text() const;
};

/// A record of any module as named values, in darshan-parser's order and spelling.
struct DumpedRecord {
    RecordId id = 0;
    std::int64_t rank = 0;
    std::optional<std::string> name;
    std::string mount_point;
    std::string file_system;
    std::vector<DumpedCounter> counters;
};

void for_each_dumped_record(const Profile& profile, Module module,
                            const std::function<void(const DumpedRecord&)>& visit);

/// What `darshan-parser --total` prints for a module; nothing for the modules that it does not total.
std::vector<DumpedCounter> dumped_totals(const Profile& profile, Module module);

} // namespace iosage::exporting
