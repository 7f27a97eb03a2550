#pragma once

#include "guard/real_path.h"

namespace iosage::guard {

// The processes of a run tell each other which files are new by symbolic links, each named by a hash and holding its
// kind and its path. Making or finding one is a single call that needs no descriptor and no lock, and works across
// nodes.

enum class Mark : char {
    made = 'n',    ///< The job made it.
    moved = 't',   ///< The job moved a folder of its own here, with all in it.
    written = 'w', ///< It is disposable, and the job opened it for writing.
    linked = 'l',  ///< An old file, to which the job has made a hard link.
};

/// In the state folder: the marks that other nodes may need, the refusals, and a sign that other nodes take part.
inline constexpr std::string_view shared_marks = "/marks";
inline constexpr std::string_view refusals = "/refusals";
inline constexpr std::string_view spread_sign = "/spread";

/// Returns 0 or an error number: ENOTDIR if the file's folder cannot be found, as after a chroot.
int set_mark(const Caller& caller, const RealPath& path, Mark mark);
bool has_mark(const Caller& caller, const RealPath& path, Mark mark);

/// The path by which the job linked to this file; empty if it did not.
std::string_view linked_original(const Caller& caller, const RealPath& path, std::span<char> buffer);

/// The name of a mark, or 0 if the folder is gone. It depends on the folder's inode, so that the same path on another
/// node or in a container is another file.
std::int64_t name_of_mark(const RealPath& path, Mark mark);

enum class Refusal : char {
    change = 'c',
    update = 'u',     ///< An open for reading and writing, as Fortran tries first even on an input.
    incidental = 'i', ///< Of a cache or an empty folder, which programs do without.
    unmarked = 'm',   ///< A new file that could not be marked.
    program = 'p',    ///< The guard cannot follow it, and it was not started.
    io_uring = 'q',
    hindrance = 'h', ///< The program was started, but may fail for being guarded.
};

/// With a program's name, it fits the longest link that XFS holds.
inline constexpr std::size_t longest_detail = 700;

/// `detail` is a path, or what is special about the program.
void record(const Policy& policy, Refusal refusal, std::string_view program, std::string_view detail);

} // namespace iosage::guard
