#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace iosage::inline core {

enum class FileRole : std::uint8_t {
    data,
    software, ///< Modules and libraries that an interpreter or loader reads.
    console,  ///< The standard streams and system files, which are judged only if they take much time.
};

/// Stands for the file of calls that a trace does not tie to one.
inline constexpr std::string_view unnamed_file = "(unnamed files)";

bool is_software(std::string_view path);
/// In a folder where shells look for programs. Some people keep their data there too.
bool is_on_search_path(std::string_view path);
/// In /proc, /sys or /dev, which hold no data and which Darshan leaves out.
bool is_system_file(std::string_view path);
/// "." for a name without a slash, and empty for no name.
std::string_view folder_of_path(std::string_view path);

/// Anonymising a log replaces each name with a long number, which says nothing about its kin.
bool is_anonymised(std::string_view path);

/// Equal for names that differ only in their numbers and hexadecimal ids: out/ckpt_7.h5, out/ckpt_12.h5.
std::uint64_t family_key(std::string_view path);

/// Equal for the files of one folder that have the same extension.
std::uint64_t folder_key(std::string_view path);

/// A shell pattern that matches all the names: "out/ckpt_*.h5". It may match others too.
std::string common_pattern(std::span<const std::string_view> paths);

} // namespace iosage::inline core
