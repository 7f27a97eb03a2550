#include <dirent.h>
#include <fts.h>
#include <ftw.h>
#include <glob.h>

#include "trace/preload/calls/wrap.h"

namespace iosage::trace {
namespace {

using Path = const char*;

template <class Signature, class... Arguments>
auto on_listing(Wrapped<Signature>& call, DIR* folder, Arguments... arguments) {
    const int fd = ::dirfd(folder);
    const OpenFile* file = traced_file(fd);
    if (file == nullptr) {
        return call.result_of(folder, arguments...);
    }
    const int before = errno;
    const auto entry = call.timed(folder, arguments...);
    // Null is also the end of the list.
    call.error = errno == before ? 0 : call.error;
    call.record_on(*file, fd);
    return entry;
}

void record_below(Call& call, const Name* base, std::string_view path) {
    Recorder::lend([&](Recorder& recorder) {
        Name& name = recorder.names[0];
        if (name.set(base, path); name.is_on_storage()) {
            call.file = &name;
            recorder.record(call);
        }
    });
}

/// It counts as a call on the folder in front of its first wildcard.
template <class Signature> int on_glob(Wrapped<Signature>& call, Path pattern, int flags, void* on_error, void* out) {
    // With functions of the program's own for folders, we see those.
    if (!is_tracing() || pattern == nullptr || (flags & GLOB_ALTDIRFUNC) != 0) {
        return call.untimed(pattern, flags, on_error, out);
    }
    const int result = call.timed(pattern, flags, on_error, out);
    call.error = result == GLOB_ABORTED ? EIO : 0;
    const std::string_view text = pattern;
    const std::size_t wildcard = text.starts_with('~') ? 0 : text.find_first_of("*?[{");
    record_below(call, nullptr,
                 {pattern, wildcard == std::string_view::npos ? text.size() : text.rfind('/', wildcard) + 1});
    return result;
}

/// A walk is recorded as a stat of each entry and a call on its root, without the time in the program's function.
struct Walk {
    Function* entry_function;
    void* visit;
    /// The working folder at the start, if the walk changes it.
    const Name* base;
    std::int64_t resumed;
};
constinit thread_local Walk* present_walk = nullptr;

/// Not inlined, since a fibre may come back from the program's function in another thread.
__attribute__((noinline)) void resume(Walk* walk) {
    present_walk = walk;
    walk->resumed = now();
}

/// ftw's function lacks the last parameter, and ignores it.
int visit_entry(Path path, const void* status, int type, void* place) {
    Walk* walk = present_walk;
    Call call{walk->entry_function, walk->resumed, now()};
    call.error = type == FTW_NS ? errno : 0;
    record_below(call, walk->base, path);
    const int result = reinterpret_cast<decltype(&visit_entry)>(walk->visit)(path, status, type, place);
    resume(walk);
    return result;
}

template <class Signature, class... Flags>
int on_walk(Wrapped<Signature>& call, Function& entry_function, Path root, void* visit, int depth, Flags... flags) {
    if (!is_tracing()) {
        return call.untimed(root, visit, depth, flags...);
    }
    auto* base = ((flags | ... | 0) & FTW_CHDIR) != 0 ? static_cast<Name*>(map_memory(sizeof(Name))) : nullptr;
    if (base != nullptr) {
        base->set(nullptr, "");
    }
    Walk* const outer = present_walk;
    Walk walk{&entry_function, visit, base, 0};
    resume(&walk);
    const int result = call.untimed(root, reinterpret_cast<void*>(visit_entry), depth, flags...);
    call.start = walk.resumed;
    call.end = now();
    call.error = result == -1 ? errno : 0;
    present_walk = outer;
    record_below(call, base, root);
    if (base != nullptr) {
        kernel(SYS_munmap, base, sizeof(Name));
    }
    return result;
}

template <class Signature> FTSENT* on_tree_entry(Wrapped<Signature>& call, void* tree) {
    if (!is_tracing()) {
        return call.untimed(tree);
    }
    FTSENT* entry = call.timed(tree);
    // A folder comes a second time, after its entries.
    if (entry != nullptr && entry->fts_info != FTS_DP) {
        record_at(call, here(entry->fts_accpath));
    }
    return entry;
}

IOSAGE_FUNCTION ftw_entry{"ftw_stat", "ftw", iotrace::Layer::posix};
IOSAGE_FUNCTION nftw_entry{"nftw_stat", "nftw", iotrace::Layer::posix};

} // namespace

// clang-format off
IOSAGE_WRAP(posix, DIR*, fdopendir, (int fd), on_descriptor(call, fd))
IOSAGE_WRAP_64(posix, void*, readdir, (DIR* folder), on_listing(call, folder))
IOSAGE_WRAP(posix, int, readdir_r, (DIR* folder, void* entry, void* out), on_listing(call, folder, entry, out))
IOSAGE_WRAP(posix, int, readdir64_r, (DIR* folder, void* entry, void* out), on_listing(call, folder, entry, out))
IOSAGE_WRAP(posix, void, rewinddir, (DIR* folder), void(on_listing(call, folder)))
IOSAGE_HOOK(posix, ssize_t, getdents64, (int fd, void* out, size_t room), on_descriptor(call, fd, out, room))
IOSAGE_WRAP_64(posix, int, scandir, (Path path, void* out, void* filter, void* order), on_path(call, here(path), path, out, filter, order))
IOSAGE_WRAP_64(posix, int, scandirat, (int at, Path path, void* out, void* filter, void* order), on_path(call, {at, path}, at, path, out, filter, order))

IOSAGE_HOOK_64(posix, int, glob, (Path pattern, int flags, void* on_error, void* out), on_glob(call, pattern, flags, on_error, out))
IOSAGE_WRAP_64(posix, int, ftw, (Path root, void* visit, int depth), on_walk(call, ftw_entry, root, visit, depth))
IOSAGE_HOOK_64(posix, int, nftw, (Path root, void* visit, int depth, int flags), on_walk(call, nftw_entry, root, visit, depth, flags))
IOSAGE_WRAP(posix, FTSENT*, fts_read, (void* tree), on_tree_entry(call, tree))
IOSAGE_HOOK(posix, FTSENT*, fts64_read, (void* tree), on_tree_entry(call, tree))
// clang-format on

} // namespace iosage::trace
