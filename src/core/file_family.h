#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace iosage::inline core {

enum class FileRole : std::uint8_t {
    data,
    software, ///< Modules and libraries that an interpreter or loader reads, and MPI's own files.
    console,  ///< The standard streams and system files, which are judged only if they take much time.
};

/// Stands for the file of calls that a trace does not tie to one.
inline constexpr std::string_view unnamed_file = "(unnamed files)";

bool is_software(std::string_view path);
/// In a folder where shells look for programs. Some people keep their data there too.
bool is_on_search_path(std::string_view path);
/// In /proc, /sys or /dev, which hold no data and which Darshan leaves out.
bool is_system_file(std::string_view path);
/// By its name alone.
FileRole role_of(std::string_view path);
/// "." for a name without a slash, and empty for no name.
std::string_view folder_of_path(std::string_view path);

/// Anonymising a log replaces each name with a long number, which says nothing about its family.
bool is_anonymised(std::string_view path);

/// Equal for names that differ only in their numbers and hexadecimal ids: out/ckpt_7.h5, out/ckpt_12.h5.
std::uint64_t family_key(std::string_view path);

/// A pattern for a name and its kin: step_*.h* for step_12.h5.
std::string with_any_numbers(std::string_view name, char mark = '*');

/// What the grouping knows of a file.
struct FamilyMember {
    std::string_view path;
    FileRole role = FileRole::data;
    /// These stand in for a name that is missing or says nothing.
    bool is_written = false;
    bool stands_alone = false;
};

/// Whether many files of one folder and extension, whose names are otherwise unlike, make a family.
enum class LoneNames { apart, gathered };

/// Each file's family, numbered as they first come, and each family's size.
struct Families {
    std::vector<std::uint32_t> family_of;
    std::vector<std::uint32_t> sizes;
};

/// Data files go by their `family_key`. The files of each other role are one family.
Families group_files(std::size_t count, const std::function<FamilyMember(std::size_t)>& member, LoneNames lone_names);

inline constexpr std::string_view software_family_name = "(program modules and libraries)";

/// A shell pattern that matches all the names: "out/ckpt_*.h5". It may match others too.
std::string common_pattern(std::span<const std::string_view> paths);

} // namespace iosage::inline core
