#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/folders.h"
#include "core/events.h"

/// The files of a trace's folder, and the ranks that they stand for.
namespace iosage::recorder {

std::string path_in(const std::string& folder, std::string_view name);

/// The sorted paths with one of the extensions, among the folder's first `entries`.
std::vector<std::string> files_ending_in(const std::string& folder, std::initializer_list<std::string_view> extensions,
                                         std::size_t entries = SIZE_MAX);

/// Whether a file with this extension passes `test`. It tries only a few, and so is quick for any folder.
bool has_file_like(const std::string& folder, std::string_view extension, bool (*test)(const std::string&));

/// 7 for "folder/007.txt".
std::optional<std::int64_t> rank_of_file(std::string_view path);

/// All of `info`'s ranks, so that each missing one is reported. If very many are missing, only those
/// `present`, with one warning in `info`.
std::vector<std::int64_t> ranks_to_read(std::vector<std::int64_t> present, TraceInfo& info);

} // namespace iosage::recorder
