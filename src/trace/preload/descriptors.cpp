#include "trace/preload/descriptors.h"

#include <sys/stat.h>

#include "trace/preload/kernel.h"
#include "trace/preload/process.h"
#include "trace/preload/shield.h"

namespace iosage::trace {
namespace {

constexpr unsigned per_block = 64;
constexpr unsigned most_blocks = 16384;

/// A fork copies the table with the descriptors. Threads need no lock: they race for an entry only if the
/// program uses a descriptor while closing it.
constinit std::atomic<OpenFile*> blocks[most_blocks]{};
constinit std::atomic<unsigned> descriptors_in_use = 0;
constinit std::atomic<std::uint32_t> flag_changes = 0;

OpenFile* known_entry(unsigned fd) {
    OpenFile* block = fd / per_block < most_blocks ? blocks[fd / per_block].load(std::memory_order_acquire) : nullptr;
    return block == nullptr ? nullptr : block + fd % per_block;
}

OpenFile* entry_of(int descriptor) {
    const auto fd = static_cast<unsigned>(descriptor);
    if (OpenFile* known = known_entry(fd); known != nullptr || fd / per_block >= most_blocks) {
        return known;
    }
    auto* block = static_cast<OpenFile*>(map_memory(per_block * sizeof(OpenFile)));
    if (OpenFile* none = nullptr; block != nullptr && !blocks[fd / per_block].compare_exchange_strong(none, block)) {
        kernel(SYS_munmap, block, per_block * sizeof(OpenFile));
    }
    const unsigned end = (fd / per_block + 1) * per_block;
    for (unsigned seen = descriptors_in_use; seen < end && !descriptors_in_use.compare_exchange_weak(seen, end);) {
    }
    return known_entry(fd);
}

void bind(OpenFile& file, const Name* name) {
    // A signal handler may find the entry half done, or never return here.
    file.kind.store(OpenFile::Kind::unknown, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    file.append_mode.store(0, std::memory_order_relaxed);
    file.marks.stream = nullptr;
    file.marks.is_unlocked = false;
    file.marks.characters_put.store(0, std::memory_order_relaxed);
    file.marks.characters_got.store(0, std::memory_order_relaxed);
    if (name == nullptr) {
        return;
    }
    file.name.copy(*name);
    file.kind = name->is_on_storage() ? OpenFile::Kind::traced : OpenFile::Kind::ignored;
}

void look_up(OpenFile& file, int fd) {
    if (Name name; owns_its_memory() && name.set_to_open_file(fd)) {
        bind(file, &name);
        file.kind = is_special(fd) ? OpenFile::Kind::ignored : file.kind.load();
        // A program that drives io_uring without a library still maps its rings.
        if (name.view() == "anon_inode:[io_uring]") {
            note("io_uring", program_invocation_short_name);
        }
    }
}

__attribute__((noinline)) OpenFile* resolved(int fd) {
    OpenFile* file = is_tracing() ? entry_of(fd) : nullptr;
    if (file != nullptr && file->kind == OpenFile::Kind::unknown) {
        shielded([&] { look_up(*file, fd); });
    }
    return file;
}

} // namespace

OpenFile* traced_file(int fd) {
    OpenFile* file = known_entry(static_cast<unsigned>(fd));
    if (file != nullptr && file->kind == OpenFile::Kind::traced && this_process->phase == Phase::tracing) {
        return file;
    }
    file = resolved(fd);
    return file != nullptr && file->kind == OpenFile::Kind::traced ? file : nullptr;
}

bool is_special(int fd) {
    struct stat status{};
    return kernel(SYS_fstat, fd, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

OpenFile* known_file(int fd) {
    OpenFile* file = known_entry(static_cast<unsigned>(fd));
    return file != nullptr && file->kind != OpenFile::Kind::unknown ? file : nullptr;
}

bool is_appending(OpenFile& file, int fd) {
    const std::uint32_t present = 2 * flag_changes.load(std::memory_order_relaxed) + 2;
    std::uint32_t mode = file.append_mode.load(std::memory_order_relaxed);
    if ((mode & ~1U) != present) {
        const long flags = kernel(SYS_fcntl, fd, F_GETFL);
        mode = present | (flags >= 0 && (flags & O_APPEND) != 0 ? 1U : 0U);
        file.append_mode.store(mode, std::memory_order_relaxed);
    }
    return (mode & 1U) != 0;
}

void forget_append_modes() {
    ++flag_changes;
}

const Name* name_of_folder(int fd) {
    const OpenFile* file = resolved(fd);
    return file != nullptr && file->kind != OpenFile::Kind::unknown ? &file->name : nullptr;
}

void bind_descriptor(int fd, const Name* name) {
    OpenFile* file = name == nullptr ? known_entry(static_cast<unsigned>(fd)) : entry_of(fd);
    if (file != nullptr && owns_its_memory()) {
        bind(*file, name);
    }
}

void forget(OpenFile& file) {
    bind(file, nullptr);
}

void forget_descriptors(unsigned first, unsigned last) {
    const unsigned end = owns_its_memory() ? descriptors_in_use.load() : 0;
    for (unsigned fd = first; fd <= last && fd < end; ++fd) {
        if (OpenFile* file = known_entry(fd); file != nullptr && file->kind != OpenFile::Kind::unknown) {
            bind(*file, nullptr);
        }
    }
}

void for_each_stream(void (*visit)(OpenFile& file, int fd)) {
    for (unsigned fd = 0; fd < descriptors_in_use; ++fd) {
        OpenFile* file = known_entry(fd);
        if (file != nullptr && file->kind == OpenFile::Kind::traced && file->marks.stream != nullptr) {
            visit(*file, static_cast<int>(fd));
        }
    }
}

} // namespace iosage::trace
