#include "detect/families.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/id_index.h"

namespace iosage::detect {
namespace {

/// More lone names than this in one folder, with one extension, are taken to be a set.
constexpr std::uint32_t most_lone_names = 8;

std::uint64_t key_by_name(const FileUse& file) {
    if (file.role != FileRole::data) {
        return static_cast<std::uint64_t>(file.role);
    }
    if (!file.name.empty() && !is_anonymised(file.name)) {
        return family_key(file.name);
    }
    // With no name to go by, a shared file stands alone and the others are grouped by direction.
    if (file.is_shared || file.id <= 1) {
        return ~file.id;
    }
    return folder_key(file.name) + (file.amounts[Amount::bytes_written] > 0 ? 7 : 8);
}

/// Each file's group number, and each group's size.
struct Grouping {
    std::vector<std::uint32_t> group_of;
    std::vector<std::uint32_t> sizes;
};

Grouping group_by(const std::vector<std::uint64_t>& keys) {
    Grouping grouping;
    grouping.group_of.reserve(keys.size());
    IdIndex index;
    for (const std::uint64_t& key : keys) {
        const bool as_before = &key != keys.data() && key == *(&key - 1);
        const std::uint32_t group = as_before ? grouping.group_of.back() : index.insert(key);
        if (group == grouping.sizes.size()) {
            grouping.sizes.push_back(0);
        }
        ++grouping.sizes[group];
        grouping.group_of.push_back(group);
    }
    return grouping;
}

Grouping gather_lone_names(const Activity& activity, std::vector<std::uint64_t> keys, const Grouping& by_name) {

    std::vector<std::uint64_t> folder_keys = keys;
    for (std::size_t file = 0; file < keys.size(); ++file) {
        const FileUse& use = activity.files[file];
        if (by_name.sizes[by_name.group_of[file]] == 1 && use.role == FileRole::data) {
            folder_keys[file] = folder_key(use.name) + (use.amounts[Amount::bytes_written] > 0 ? 1 : 0);
        }
    }
    const Grouping by_folder = group_by(folder_keys);
    for (std::size_t file = 0; file < keys.size(); ++file) {
        if (by_folder.sizes[by_folder.group_of[file]] > most_lone_names) {
            keys[file] = folder_keys[file];
        }
    }
    return group_by(keys);
}

} // namespace

std::vector<Family> group_families(const Activity& activity) {
    std::vector<std::uint64_t> keys(activity.files.size());
    std::transform(activity.files.begin(), activity.files.end(), keys.begin(), key_by_name);
    Grouping grouping = group_by(keys);
    if (std::count(grouping.sizes.begin(), grouping.sizes.end(), 1U) > most_lone_names) {
        grouping = gather_lone_names(activity, std::move(keys), grouping);
    }
    std::vector<Family> families(grouping.sizes.size());
    for (std::uint32_t file = 0; file < activity.files.size(); ++file) {
        Family& family = families[grouping.group_of[file]];
        family.files.reserve(grouping.sizes[grouping.group_of[file]]);
        family.files.push_back(file);
        family.role = activity.files[file].role;
        family.amounts += activity.files[file].amounts;
    }
    return families;
}

std::string display_name(const FileUse& file) {
    // Totals are one or two pretended files, with the ids 0 and 1.
    if (file.name.empty() && file.id <= 1) {
        return file.id == 0 ? "(all files)" : "(all streams)";
    }
    return file.name.empty() ? fmt::format("(file id {})", file.id) : std::string(file.name);
}

std::string display_name(const Activity& activity, const FileList& files) {
    const FileUse& first = activity.files[files.at(0)];
    if (files.size() == 1) {
        return display_name(first);
    }
    if (first.role == FileRole::software) {
        return "(program modules and libraries)";
    }
    std::vector<std::string_view> names;
    names.reserve(files.size());
    for (const std::uint32_t file : files) {
        names.push_back(activity.files[file].name);
    }
    const std::string pattern = common_pattern(names);
    return pattern.find_first_not_of("/*") == std::string::npos ? "(files without a common name)" : pattern;
}

} // namespace iosage::detect
