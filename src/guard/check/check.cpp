#include "guard/check/check.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>

#include "guard/check/marks.h"

namespace iosage::guard {
namespace {

template <class T> const T* pointer(long word) {
    return reinterpret_cast<const T*>(word); // NOLINT(performance-no-int-to-ptr)
}

class Check {
public:
    Check(const Call& call, const Shape& shape, const Caller& caller, bool records)
        : words_(call.words), shape_(shape), caller_(caller), records_(records) {}

    [[nodiscard]] int run() const {
        switch (shape_.action) {
        case Action::open:
            return open(flags_or(O_WRONLY | O_CREAT | O_TRUNC));
        case Action::open_how:
            return words_[shape_.flags] == 0 ? EFAULT : open(*pointer<long>(words_[shape_.flags]));
        case Action::truncate:
            return open(O_WRONLY | O_TRUNC);
        case Action::create:
            return create(place(shape_.first, false));
        case Action::bind:
            return bind();
        case Action::remove:
            return at(place(shape_.first, false), [&](RealPath& path) {
                return !path.exists()
                           ? ENOENT
                           : take_away(path, S_ISDIR(path.status().st_mode) ? Refusal::incidental : Refusal::change);
            });
        case Action::rename:
            return rename();
        case Action::link:
            return link();
        case Action::control:
            return std::count(changing_requests.begin(), changing_requests.end(),
                              static_cast<std::uint32_t>(words_[1])) == 0
                       ? 0
                       : set_attribute();
        case Action::io_uring:
            // It can open, rename and remove without a system call. Most programs can do without it.
            return with_program([&](std::string_view program) {
                return caller_.policy.may_run_unguarded(program) ? 0 : refuse(Refusal::io_uring, "io_uring", ENOSYS);
            });
        default:
            return set_attribute();
        }
    }

private:
    [[nodiscard]] long flags_or(long fallback) const {
        return shape_.flags == Shape::none ? fallback : words_[shape_.flags];
    }

    [[nodiscard]] Place place(Shape::Path where, bool follows) const {
        const char* path = where.path == Shape::none ? nullptr : pointer<char>(words_[where.path]);
        return {where.folder == Shape::none ? AT_FDCWD : static_cast<int>(words_[where.folder]),
                path == nullptr ? "" : path, follows};
    }

    template <class Use> [[nodiscard]] int at(Place place, const Use& use) const {
        return with_real_path(caller_, place, use);
    }

    template <class Use> [[nodiscard]] int with_program(const Use& use) const {
        char program[400];
        const long length = with_joined({caller_.folder, "/exe"}, [&](const char* link) {
            return kernel(SYS_readlinkat, AT_FDCWD, link, program, sizeof program);
        });
        return use(std::string_view(program, static_cast<std::size_t>(std::max(length, 0L))));
    }

    [[nodiscard]] __attribute__((noinline)) int refuse(Refusal refusal, std::string_view detail,
                                                       int error = EACCES) const {
        return !records_ ? error : with_program([&](std::string_view program) {
            record(caller_.policy, is_incidental(detail) ? Refusal::incidental : refusal, program, detail);
            return error;
        });
    }

    /// The kernel's own files hold nobody's data. The tracer's buffers have a number after the prefix.
    [[nodiscard]] bool is_free(std::string_view path) const {
        constexpr std::string_view buffers = "/dev/shm/iosage-";
        return !caller_.policy.own_folder_of(path).empty() || is_within(path, "/proc") || is_within(path, "/sys") ||
               is_within(path, caller_.policy[Field::node_folder]) ||
               (path.starts_with(buffers) && path.find_first_of("0123456789") == buffers.size());
    }

    [[nodiscard]] bool is_old(const RealPath& path) const { return !is_free(path.text()) && !claim(caller_, path); }
    [[nodiscard]] bool is_disposable(const RealPath& path) const {
        return caller_.policy.is_disposable(path.text().data());
    }

    [[nodiscard]] int mark(const RealPath& path, Mark kind, std::uint64_t arriving = 0) const {
        // A disposable file that the job has replaced, such as its restart file, is needed by the next run.
        const bool is_known = kind != Mark::linked &&
                              (is_free(path.text()) ||
                               (kind == Mark::made && is_disposable(path) && has_mark(caller_, path, Mark::written)));
        const int failure = is_known ? 0 : set_mark(caller_, path, kind, arriving);
        return failure == 0 || failure == ENOTDIR ? failure : refuse(Refusal::unmarked, path.text(), failure);
    }

    /// For a change to the file itself, by whichever of its names.
    [[nodiscard]] int change(const RealPath& path, Refusal refusal, int error = EACCES) const {
        const bool has_other_names = path.status().st_nlink > 1 && !S_ISDIR(path.status().st_mode);
        if (has_other_names) {
            const std::span buffer(static_cast<char*>(alloca(longest_detail)), longest_detail);
            if (const std::string_view original = linked_original(caller_, path, buffer); !original.empty()) {
                return refuse(refusal, original);
            }
        }
        if (!is_old(path)) {
            return 0;
        }
        if (!is_disposable(path)) {
            return refuse(refusal, path.text(), error);
        }
        return has_other_names ? refuse(Refusal::hard_link, path.text()) : mark(path, Mark::written);
    }

    /// For a call that takes a name from its file.
    [[nodiscard]] int take_away(const RealPath& path, Refusal refusal) const {
        if (!path.exists() || (is_free(path.text()) && caller_.policy.own_folder_of(path.text()) != path.text())) {
            return 0;
        }
        if (is_free(path.text()) || !claim(caller_, path)) {
            return is_disposable(path) ? mark(path, Mark::written) : refuse(refusal, path.text());
        }
        // Only an empty folder is ever cleared.
        if (!S_ISDIR(path.status().st_mode)) {
            release(caller_, path);
        }
        return 0;
    }

    [[nodiscard]] int create(Place place) const {
        return at(place, [&](RealPath& path) { return path.exists() ? EEXIST : mark(path, Mark::made); });
    }

    [[nodiscard]] int open(long flags) const {
        if ((flags & changing_flags) == 0 || (flags & O_PATH) != 0 || (flags & O_TMPFILE) == O_TMPFILE) {
            return 0;
        }
        if ((flags & O_CREAT) != 0 && (flags & O_EXCL) != 0) {
            return create(place(shape_.first, false));
        }
        return at(place(shape_.first, (flags & O_NOFOLLOW) == 0), [&](RealPath& path) {
            if (!path.exists()) {
                return (flags & O_CREAT) == 0 ? ENOENT : mark(path, Mark::made);
            }
            const mode_t mode = path.status().st_mode;
            if ((flags & changing_flags) == O_CREAT || (!S_ISREG(mode) && !S_ISBLK(mode))) {
                return 0;
            }
            // A write that would have failed anyway is not reported.
            if (const long failure = is_free(path.text()) ? 0 : kernel(SYS_faccessat, AT_FDCWD, path.reachable(), W_OK);
                failure == -EACCES || failure == -EROFS) {
                return static_cast<int>(-failure);
            }
            return change(path,
                          (flags & (O_ACCMODE | O_TRUNC | O_APPEND)) == O_RDWR ? Refusal::update : Refusal::change);
        });
    }

    [[nodiscard]] int bind() const {
        const auto* address = pointer<sockaddr_un>(words_[1]);
        constexpr std::size_t start = offsetof(sockaddr_un, sun_path);
        const std::size_t size = std::min<std::size_t>(static_cast<socklen_t>(words_[2]), sizeof *address);
        if (address == nullptr || size <= start || address->sun_family != AF_UNIX || address->sun_path[0] == '\0') {
            return 0;
        }
        return with_joined({{address->sun_path, ::strnlen(address->sun_path, size - start)}}, [&](const char* path) {
            const int failure = create({AT_FDCWD, path, false});
            return failure == EEXIST ? EADDRINUSE : failure;
        });
    }

    [[nodiscard]] int rename() const {
        const long flags = flags_or(0);
        return at(place(shape_.first, false), [&](RealPath& from) {
            return !from.exists() ? ENOENT : at(place(shape_.second, false), [&](RealPath& to) {
                if (to.exists() && (flags & RENAME_NOREPLACE) != 0) {
                    return EEXIST;
                }
                if (const int failure = std::max(take_away(from, Refusal::change), take_away(to, Refusal::change))) {
                    return failure;
                }
                return (flags & RENAME_EXCHANGE) != 0 && to.exists() ? std::max(arrive(from, to), arrive(to, from))
                                                                     : arrive(from, to);
            });
        });
    }

    [[nodiscard]] int arrive(const RealPath& from, const RealPath& to) const {
        return S_ISDIR(from.status().st_mode) ? mark(to, Mark::moved, from.status().st_ino) : mark(to, Mark::made);
    }

    [[nodiscard]] int link() const {
        const int failure = at(place(shape_.first, (flags_or(0) & AT_SYMLINK_FOLLOW) != 0), [&](RealPath& from) {
            if (!from.exists()) {
                return ENOENT;
            }
            const bool is_kept = is_old(from) && (!is_disposable(from) || from.status().st_nlink > 1);
            return is_kept ? mark(from, Mark::linked) : 0;
        });
        return failure != 0 ? failure : create(place(shape_.second, false));
    }

    /// tar and cp -a set a folder's mode and owner to what they are. Its times move with every new file in it.
    [[nodiscard]] bool is_idle(const struct stat& status) const {
        const long* values = words_ + std::max(shape_.first.folder, shape_.first.path) + 1;
        const auto stays = [](long value, unsigned now) {
            return static_cast<unsigned>(value) == now || static_cast<int>(value) == -1;
        };
        return (shape_.action == Action::mode && ((static_cast<mode_t>(values[0]) ^ status.st_mode) & ALLPERMS) == 0) ||
               (shape_.action == Action::owner && stays(values[0], status.st_uid) && stays(values[1], status.st_gid) &&
                (S_ISDIR(status.st_mode) || (status.st_mode & (S_ISUID | S_ISGID)) == 0)) ||
               (shape_.action == Action::times && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode));
    }

    [[nodiscard]] int set_attribute() const {
        return at(place(shape_.first, shape_.follows && (flags_or(0) & AT_SYMLINK_NOFOLLOW) == 0), [&](RealPath& path) {
            if (!path.exists()) {
                return ENOENT;
            }
            // Told that a folder has no access lists, cp -a goes on with chmod.
            if (shape_.action == Action::attribute && S_ISDIR(path.status().st_mode)) {
                return change(path, Refusal::incidental, ENOTSUP);
            }
            return is_idle(path.status()) ? 0 : change(path, Refusal::change);
        });
    }

    const long* words_;
    const Shape& shape_;
    const Caller& caller_;
    bool records_;
};

} // namespace

int check(const Call& call, const Caller& caller, bool records) {
    const Shape* shape = shape_of(call.number);
    return shape == nullptr ? 0 : Check(call, *shape, caller, records).run();
}

} // namespace iosage::guard
