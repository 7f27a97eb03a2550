#pragma once

#include "guard/check/real_path.h"

namespace iosage::guard {

// The processes of a run tell each other which files are new by symbolic links, each named by a hash and holding its
// kind and its path. Making or finding one is a single call that needs no descriptor and no lock, and works across
// nodes.

enum class Mark : char {
    made = 'n',    ///< The job made it.
    moved = 't',   ///< The job moved a folder of its own here, with what that then held.
    leaving = 'g', ///< In place of `made`, once the job asks to remove it.
    written = 'w', ///< It is disposable, and the job opened it for writing.
    linked = 'l',  ///< An old file, to which the job has made a hard link.
};

/// In the state folder: the marks that other nodes may need, the refusals, and a sign that other nodes take part.
inline constexpr std::string_view shared_marks = "/marks";
inline constexpr std::string_view refusals = "/refusals";
inline constexpr std::string_view spread_sign = "/spread";

/// Returns 0 or an error number: ENOTDIR if the file's folder cannot be found, as after a chroot.
/// `arriving` is the inode of a folder that is being moved there. The move may yet fail, so the mark is for it alone.
int set_mark(const Caller& caller, const RealPath& path, Mark mark, std::uint64_t arriving = 0);
bool has_mark(const Caller& caller, const RealPath& path, Mark mark);

/// Whether the same path on another node is another file.
bool is_on_one_node(const Caller& caller, const RealPath& path);

/// Whether the job made a file that exists. One that is known so only in another way gets the mark `made`.
bool claim(const Caller& caller, const RealPath& path);
/// Before a new file is removed or renamed: a later file of that name may be someone else's, and is not cleared.
/// The job may still change it, since its ranks may be making and removing one name at the same time.
void release(const Caller& caller, const RealPath& path);

/// The path by which the job linked to this file; empty if it did not.
std::string_view linked_original(const Caller& caller, const RealPath& path, std::span<char> buffer);

/// The name of a mark, or 0 if the folder is gone. It depends on the folder's inode, so that the same path on another
/// node or in a container is another file.
std::int64_t name_of_mark(const RealPath& path, Mark mark);

enum class Refusal : char {
    change = 'c',
    update = 'u',       ///< An open for reading and writing, as Fortran tries first even on an input.
    watched = 'v',      ///< No refusal: the library saw such an open fail,
    read_instead = 'r', ///< and the program's next open was of the same file, for reading.
    hard_link = 'k',    ///< Of a disposable file that has other names.
    incidental = 'i',   ///< Of a cache or an empty folder, which programs do without.
    unmarked = 'm',     ///< A new file that could not be marked.
    program = 'p',      ///< The guard cannot follow it, and it was not started.
    io_uring = 'q',
    hindrance = 'h', ///< The program was started, but may fail for being guarded.
};

/// With a program's name, it fits the longest link that XFS holds.
inline constexpr std::size_t longest_detail = 700;

/// Whether a path lies in a cache or a repository, which a job uses but does not depend on.
bool is_incidental(std::string_view path);

/// `detail` is a path, or what is special about the program.
void record(const Policy& policy, Refusal refusal, std::string_view program, std::string_view detail);

} // namespace iosage::guard
