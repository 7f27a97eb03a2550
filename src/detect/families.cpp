#include "detect/families.h"

#include <fmt/format.h>

namespace iosage::detect {

std::vector<Family> group_families(const Activity& activity) {
    // With no name to go by, totals and shared files stand alone, and the others are grouped by direction.
    const auto member = [&](std::size_t index) {
        const FileUse& file = activity.files[index];
        return FamilyMember{file.name, file.role, file.amounts[Amount::bytes_written] > 0,
                            file.is_shared || file.id <= 1};
    };
    const auto [family_of, sizes] = group_files(activity.files.size(), member, LoneNames::gathered);
    std::vector<Family> families(sizes.size());
    for (std::uint32_t file = 0; file < activity.files.size(); ++file) {
        Family& family = families[family_of[file]];
        family.files.reserve(sizes[family_of[file]]);
        family.files.push_back(file);
        family.role = activity.files[file].role;
        family.amounts += activity.files[file].amounts;
    }
    return families;
}

std::string display_name(const FileUse& file) {
    // Totals are one or two pseudo-files, with the ids 0 and 1.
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
        return std::string(software_family_name);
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
