#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace iosage::launch {

std::string read_to_end(int fd);

/// These are empty on any failure: such files come and go.
std::string read_kernel_file(const std::string& path);
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

/// A process that has ended is not, even if its parent has yet to notice.
bool is_alive(std::int64_t process);

} // namespace iosage::launch
