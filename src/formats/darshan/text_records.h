#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/profile.h"

namespace iosage::darshan {

/// One line of `darshan-parser --base`.
struct CounterLine {
    Module module = Module::posix;
    std::int64_t rank = 0;
    RecordId id = 0;
    std::string_view counter; ///< Without the module's prefix.
    std::string_view value;
    std::string_view name;
    std::string_view mount_point;
    std::string_view file_system;
};

/// Collects counter lines into a Profile's records.
class RecordAssembler {
public:
    explicit RecordAssembler(Profile& profile) : profile_(profile) {}

    /// Returns false if the value is unreadable. Counters that we do not know are ignored.
    bool add(const CounterLine& line);

    /// The modules with a record that lacks many counters or its last one, as in a cut-off or filtered text.
    [[nodiscard]] ModuleSet unfinished_modules() const;

private:
    bool add_fixed(const CounterLine& line, bool same_owner);
    bool add_layout(const CounterLine& line, bool same_owner);
    bool add_heatmap(const CounterLine& line, bool same_owner);
    void start_record(const CounterLine& line);

    Profile& profile_;
    std::optional<Module> module_;
    RecordId id_ = 0;
    std::int64_t rank_ = 0;
    std::size_t next_word_ = first_counter_word;
    Module record_module_ = Module::posix;
    std::vector<bool> seen_;
    ModuleSet unfinished_;
    std::array<std::vector<Word>, all_modules.size()> unmeasured_;
};

} // namespace iosage::darshan
