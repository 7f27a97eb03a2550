#pragma once

#include <linux/fs.h>
#include <sys/ioctl.h>

#include <array>

#include "guard/check/system.h"

namespace iosage::guard {

enum class Action : std::uint8_t {
    open,
    open_how, ///< openat2, whose flags lie in a structure.
    truncate,
    create,
    bind,
    remove,
    rename,
    link,
    mode,
    owner,
    times,
    attribute,
    control, ///< ioctl.
    io_uring,
};

/// A system call that can change a file, and which of its arguments say what.
struct Shape {
    static constexpr int none = -1;
    struct Path {
        int folder = none;
        int path = none;
    };

    long number = 0;
    Action action = Action::open;
    Path first{};
    /// Of an open, a rename or a link: its flags. Of any other call: those of the `at` calls.
    int flags = none;
    /// Whether it follows a link at the end, if its flags do not say.
    bool follows = true;
    /// The new name of a rename or a link.
    Path second{};
};

/// chattr's two, and the one by which Lustre sets a layout.
inline constexpr std::array<std::uint32_t, 3> changing_requests{FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR,
                                                                _IOW('f', 154, long)};
inline constexpr int changing_flags = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC;

/// Numbers that old headers lack. Since Linux 5.1 they are the same on all machines.
namespace newer {
enum Number : long {
    io_uring_setup = 425,
    openat2 = 437,
    fchmodat2 = 452,
    setxattrat = 463,
    removexattrat = 466,
    file_setattr = 469
};
}

// clang-format off
inline constexpr auto shapes = std::to_array<Shape>({
    {SYS_openat, Action::open, {0, 1}, 2},
    {newer::openat2, Action::open_how, {0, 1}, 2},
    {SYS_truncate, Action::truncate, {-1, 0}},
    {SYS_mkdirat, Action::create, {0, 1}},
    {SYS_mknodat, Action::create, {0, 1}},
    {SYS_symlinkat, Action::create, {1, 2}},
    {SYS_bind, Action::bind},
    {SYS_unlinkat, Action::remove, {0, 1}},
    {SYS_renameat, Action::rename, {0, 1}, -1, false, {2, 3}},
    {SYS_renameat2, Action::rename, {0, 1}, 4, false, {2, 3}},
    {SYS_linkat, Action::link, {0, 1}, 4, false, {2, 3}},
    {SYS_fchmod, Action::mode, {0, -1}},
    {SYS_fchmodat, Action::mode, {0, 1}},
    {newer::fchmodat2, Action::mode, {0, 1}, 3},
    {SYS_fchown, Action::owner, {0, -1}},
    {SYS_fchownat, Action::owner, {0, 1}, 4},
    {SYS_utimensat, Action::times, {0, 1}, 3},
    {SYS_setxattr, Action::attribute, {-1, 0}},
    {SYS_lsetxattr, Action::attribute, {-1, 0}, -1, false},
    {SYS_fsetxattr, Action::attribute, {0, -1}},
    {newer::setxattrat, Action::attribute, {0, 1}, 2},
    {SYS_removexattr, Action::attribute, {-1, 0}},
    {SYS_lremovexattr, Action::attribute, {-1, 0}, -1, false},
    {SYS_fremovexattr, Action::attribute, {0, -1}},
    {newer::removexattrat, Action::attribute, {0, 1}, 2},
    {newer::file_setattr, Action::attribute, {0, 1}, 4},
    {SYS_ioctl, Action::control, {0, -1}},
    {newer::io_uring_setup, Action::io_uring},
#ifdef SYS_open
    {SYS_open, Action::open, {-1, 0}, 1},
    {SYS_creat, Action::open, {-1, 0}},
    {SYS_mkdir, Action::create, {-1, 0}},
    {SYS_mknod, Action::create, {-1, 0}},
    {SYS_symlink, Action::create, {-1, 1}},
    {SYS_unlink, Action::remove, {-1, 0}},
    {SYS_rmdir, Action::remove, {-1, 0}},
    {SYS_rename, Action::rename, {-1, 0}, -1, false, {-1, 1}},
    {SYS_link, Action::link, {-1, 0}, -1, false, {-1, 1}},
    {SYS_chmod, Action::mode, {-1, 0}},
    {SYS_chown, Action::owner, {-1, 0}},
    {SYS_lchown, Action::owner, {-1, 0}, -1, false},
    {SYS_utime, Action::times, {-1, 0}},
    {SYS_utimes, Action::times, {-1, 0}},
    {SYS_futimesat, Action::times, {0, 1}},
#endif
});
// clang-format on

/// Null for a call that changes no file by its name.
constexpr const Shape* shape_of(long number) {
    for (const Shape& shape : shapes) {
        if (shape.number == number) {
            return &shape;
        }
    }
    return nullptr;
}

} // namespace iosage::guard
