#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/jobfiles/job_file.h"
#include "support/jobfiles/text_edit.h"

namespace iosage::jobfiles {

/// The names from the outermost group down to a key: {"time_control", "io_form_restart"}, {"amr.plot_nfiles"}.
/// Items of a list are named "0", "1" and so on, and an XML attribute "@name". In a query, "*" matches any one
/// name, and "parameter[key=NumAggregators]" the XML elements with that attribute. A query may leave out
/// XML's root element. Case matters if it does to the programs that read the syntax.
using KeyPath = std::vector<std::string>;

struct Setting {
    KeyPath key;
    /// Without quotes. Several values, as in a namelist's "1, 2", are given as they are written.
    std::string value;
    std::size_t line = 0;
    /// The value's bytes, with its quotes.
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// All that can be read, even from a file with faults. Shell, LAMMPS and plain files have no settings.
std::vector<Setting> read_settings(const JobFile& file);

/// In the file's order; for most programs the last one wins.
std::vector<Setting> find_settings(const JobFile& file, const KeyPath& key);

/// Changes every assignment of the key, or else adds one, with any groups that are missing.
/// No edits: the value is already so. No result: it cannot be done safely.
std::optional<std::vector<TextEdit>> set_setting(const JobFile& file, const KeyPath& key, std::string_view value);

/// Removes every assignment of the key. The result reads as that of `set_setting`.
std::optional<std::vector<TextEdit>> remove_setting(const JobFile& file, const KeyPath& key);

/// Ignores case, quotes, and the spelling of numbers and of truth values (.true., T, yes, on).
bool same_value(std::string_view a, std::string_view b);

} // namespace iosage::jobfiles
