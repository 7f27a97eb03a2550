#pragma once

#include <cstdint>
#include <string>

namespace iosage::launch {

std::string read_to_end(int fd);

/// Empty on any failure: such files come and go.
std::string read_kernel_file(const std::string& path);

/// This machine's file systems, as a Darshan log has them.
std::string mount_lines();

/// A process that has ended is not, even if its parent has yet to notice.
bool is_alive(std::int64_t process);

/// Closes every other descriptor of this process.
void close_all_but(std::initializer_list<int> kept);

} // namespace iosage::launch
