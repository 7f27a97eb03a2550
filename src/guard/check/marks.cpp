#include "guard/check/marks.h"

#include <sys/statfs.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>

#include "trace/preload/text.h"

namespace iosage::guard {
namespace {

/// tmpfs, ramfs, ext2 to ext4, XFS, Btrfs, overlayfs, ZFS and F2FS.
constexpr std::array<std::uint32_t, 8> local_types{0x01021994, 0x858458F6, 0xEF53,     0x58465342,
                                                   0x9123683E, 0x794C7630, 0x2FC12FC1, 0xF2F52010};

enum class Reach : std::uint8_t {
    one_node,
    /// Local here, but it holds the copy, so any other node that takes part mounts it.
    exported,
    all_nodes,
};

Reach find_reach(const Caller& caller, const char* folder, dev_t device) {
    struct statfs system{};
    if (kernel(SYS_statfs, folder, &system) != 0 ||
        std::find(local_types.begin(), local_types.end(), static_cast<std::uint32_t>(system.f_type)) ==
            local_types.end()) {
        return Reach::all_nodes;
    }
    struct stat state{};
    with_joined({caller.policy[Field::state_folder]}, [&](const char* path) { return examine(path, state); });
    return state.st_dev == device ? Reach::exported : Reach::one_node;
}

std::uint64_t nanoseconds(const timespec& time) {
    return static_cast<std::uint64_t>(time.tv_sec * 1'000'000'000 + time.tv_nsec);
}

struct Key {
    std::int64_t name = 0;
    Reach reach = Reach::all_nodes;
};

std::int64_t name_from(std::string_view text, std::uint64_t inode, Mark mark) {
    constexpr std::uint64_t odd_mixer = 0x9E3779B97F4A7C15;
    return static_cast<std::int64_t>(
        (trace::hash_of(text) ^ ((inode * 256 + static_cast<unsigned>(mark)) * odd_mixer)) >> 1U);
}

/// A folder's mark is tied to the folder, and not to its name.
std::uint64_t version_of(const RealPath& path, Mark mark) {
    struct stat folder{};
    return mark == Mark::moved && examine(path.reachable(), folder) == 0 ? folder.st_ino : 0;
}

Key key_of(const Caller* caller, const RealPath& path, Mark mark, std::uint64_t arriving = 0) {
    if (mark == Mark::linked) {
        return {name_from("", path.status().st_ino, mark)};
    }
    return path.with_folder([&](const char* folder) {
        struct stat status{};
        if (examine(folder, status) != 0) {
            return Key{};
        }
        // statfs asks every server of a parallel file system, so its last answer is kept: the device, then the reach.
        static std::atomic<std::uint64_t> known;
        std::uint64_t answer = known.load(std::memory_order_relaxed);
        if (caller != nullptr && answer / 4 != status.st_dev + 1) {
            answer = (status.st_dev + 1) * 4 + static_cast<unsigned>(find_reach(*caller, folder, status.st_dev));
            known.store(answer, std::memory_order_relaxed);
        }
        const std::uint64_t version = arriving != 0 ? arriving : version_of(path, mark);
        return Key{name_from(path.text(), status.st_ino + version, mark), static_cast<Reach>(answer % 4)};
    });
}

template <class Use> auto with_mark_path(const Caller& caller, bool is_shared, std::int64_t name, const Use& use) {
    trace::Text<24> file;
    file << "/" << name;
    return is_shared ? with_joined({caller.policy[Field::state_folder], shared_marks, file.view()}, use)
                     : with_joined({caller.root, caller.policy[Field::node_folder], file.view()}, use);
}

bool is_ours(const char* path) {
    struct stat status{};
    return examine(path, status) == 0 && status.st_uid == kernel(SYS_geteuid);
}

/// Whether `use` holds for one of the places where a mark may be.
template <class Use> bool in_any_place(Key key, const Use& use) {
    return (key.reach != Reach::all_nodes && use(false)) || (key.reach != Reach::one_node && use(true));
}

/// When a mark was set, or 0.
std::uint64_t time_of_mark(const Caller& caller, const RealPath& path, Mark mark) {
    const Key key = key_of(&caller, path, mark);
    struct stat status{};
    const auto is_there = [&](const char* link) {
        return examine(link, status) == 0 && status.st_uid == kernel(SYS_geteuid);
    };
    return in_any_place(key, [&](bool is_shared) { return with_mark_path(caller, is_shared, key.name, is_there); })
               ? nanoseconds(status.st_mtim)
               : 0;
}

/// A file that came later, or has been changed since, would have a mark of its own if that were the job's doing.
bool came_with_folder(const Caller& caller, const RealPath& path) {
    const std::uint64_t changed = S_ISDIR(path.status().st_mode) ? 1 : nanoseconds(path.status().st_ctim);
    return with_real_path(caller, {AT_FDCWD, path.text().data(), false}, [&](RealPath& folder) {
               do {
                   if (time_of_mark(caller, folder, Mark::moved) >= changed) {
                       return -1;
                   }
               } while (folder.go_up());
               return 0;
           }) == -1;
}

int make_link(const Policy& policy, const char* target, const char* path) {
    const long result = make_checked(Call::of(SYS_symlinkat, target, AT_FDCWD, path), policy);
    return result == -EEXIST ? 0 : static_cast<int>(-result);
}

} // namespace

std::int64_t name_of_mark(const RealPath& path, Mark mark) {
    return key_of(nullptr, path, mark).name;
}

int set_mark(const Caller& caller, const RealPath& path, Mark mark, std::uint64_t arriving) {
    const Policy& policy = caller.policy;
    const Key key = key_of(&caller, path, mark, arriving);
    if (key.name == 0) {
        return ENOTDIR;
    }
    // A mark in memory is much the cheaper, and the guard must not make small files look slow.
    const bool is_shared = key.reach == Reach::exported
                               ? with_joined({policy[Field::state_folder], spread_sign}, is_ours)
                               : key.reach == Reach::all_nodes;
    const char kind = static_cast<char>(mark);
    return with_joined({{&kind, 1}, path.text()}, [&](const char* target) {
        const auto link = [&](const char* name) {
            // Its time says what the folder held, and a later folder may get the same inode.
            if (mark == Mark::moved) {
                make_checked(Call::of(SYS_unlinkat, AT_FDCWD, name), policy);
            }
            return make_link(policy, target, name);
        };
        const int failure = with_mark_path(caller, is_shared, key.name, link);
        if (failure != ENOENT || is_shared) {
            return failure;
        }
        with_joined({caller.root, policy[Field::node_folder]}, [&](const char* folder) {
            return make_checked(Call::of(SYS_mkdirat, AT_FDCWD, folder, S_IRWXU), policy);
        });
        return with_mark_path(caller, false, key.name, link);
    });
}

bool has_mark(const Caller& caller, const RealPath& path, Mark mark) {
    return time_of_mark(caller, path, mark) != 0;
}

bool is_on_one_node(const Caller& caller, const RealPath& path) {
    return key_of(&caller, path, Mark::made).reach == Reach::one_node;
}

bool claim(const Caller& caller, const RealPath& path) {
    return has_mark(caller, path, Mark::made) ||
           ((has_mark(caller, path, Mark::leaving) || came_with_folder(caller, path)) &&
            set_mark(caller, path, Mark::made) == 0);
}

void release(const Caller& caller, const RealPath& path) {
    const Key made = key_of(&caller, path, Mark::made);
    const std::int64_t leaving = name_of_mark(path, Mark::leaving);
    in_any_place(made, [&](bool is_shared) {
        with_mark_path(caller, is_shared, made.name, [&](const char* from) {
            return with_mark_path(caller, is_shared, leaving, [&](const char* to) {
                return make_checked(Call::of(SYS_renameat, AT_FDCWD, from, AT_FDCWD, to), caller.policy);
            });
        });
        return false;
    });
}

std::string_view linked_original(const Caller& caller, const RealPath& path, std::span<char> buffer) {
    const long length = with_mark_path(caller, true, name_of_mark(path, Mark::linked), [&](const char* link) {
        return kernel(SYS_readlinkat, AT_FDCWD, link, buffer.data(), buffer.size());
    });
    return length > 0 ? std::string_view(buffer.data() + 1, static_cast<std::size_t>(length) - 1) : "";
}

bool is_incidental(std::string_view path) {
    constexpr auto signs =
        std::to_array<std::string_view>({"/__pycache__/", "/.cache/", "/.nv/", "/.lmod.d/", "/.git/", "/known_hosts"});
    return std::ranges::any_of(signs, [&](auto sign) { return path.find(sign) != std::string_view::npos; });
}

void record(const Policy& policy, Refusal refusal, std::string_view program, std::string_view detail) {
    // One rm -r may be refused a million times, and nobody reads so many names. A slot that holds another name is
    // passed over, so that a short list is whole.
    constexpr std::uint64_t slots = 1024;
    constexpr std::uint64_t tries = 8;
    const char kind = static_cast<char>(refusal);
    const std::string_view kept = detail.substr(0, longest_detail);
    const std::uint64_t hash = trace::hash_of(detail);
    const auto holds_it = [&](const char* name) {
        std::array<char, longest_detail + NAME_MAX + 2> buffer; // NOLINT(*-member-init): readlinkat fills it.
        const long length = kernel(SYS_readlinkat, AT_FDCWD, name, buffer.data(), buffer.size());
        const std::string_view held(buffer.data(), static_cast<std::size_t>(std::max(length, 0L)));
        return length <= 0 || held.substr(held.find('/') + 1) == kept;
    };
    with_joined({{&kind, 1}, last_part(program), "/", kept}, [&](const char* target) {
        bool is_noted = false;
        for (std::uint64_t step = 0; step < tries && !is_noted; ++step) {
            trace::Text<24> file;
            file << "/" << std::string_view(&kind, 1)
                 << static_cast<std::int64_t>((hash + step * (hash >> 32U | 1U)) % slots);
            is_noted = with_joined({policy[Field::state_folder], refusals, file.view()}, [&](const char* name) {
                return make_link(policy, target, name) != 0 || holds_it(name);
            });
        }
        return is_noted;
    });
}

} // namespace iosage::guard
