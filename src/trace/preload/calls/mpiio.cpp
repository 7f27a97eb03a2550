#include <algorithm>

#include "trace/preload/calls/wrap.h"
#include "trace/preload/hooks.h"

// No mpi.h is needed. Every argument of these functions travels in one register, whether an implementation's
// handles are numbers or pointers, so one library serves them all.
namespace iosage::trace {
namespace {

using Word = long;
using MpiCall = Wrapped<int(Word, Word, Word, Word, Word, Word)>;

struct MpiFile {
    /// 0 if the entry is free.
    std::atomic<Word> handle;
    /// Offsets count in units of the view. They are those of the file only if the view has no holes.
    std::int64_t displacement;
    std::int64_t unit;
    Name name;
};

constexpr std::size_t most_files = 4096;
constinit MpiFile files[most_files]{};
constinit std::atomic<std::size_t> files_in_use = 0;

/// One of MPI's functions may call another through the table that we have hooked, and is still one call.
constinit thread_local FrameMark within_mpi{};

MpiFile* find_file(Word handle) {
    MpiFile* const end = files + files_in_use;
    MpiFile* found = std::find_if(files, end, [&](const MpiFile& file) { return file.handle == handle; });
    return found == end || handle == 0 ? nullptr : found;
}

void add_file(Word handle, const Name& name) {
    for (std::size_t index = 0; index < most_files; ++index) {
        if (Word none = 0; files[index].handle.compare_exchange_strong(none, handle)) {
            files[index].displacement = 0;
            files[index].unit = 1;
            files[index].name.copy(name);
            for (std::size_t seen = files_in_use;
                 seen <= index && !files_in_use.compare_exchange_weak(seen, index + 1);) {
            }
            return;
        }
    }
}

std::int64_t size_of_type(Word type) {
    long long size = 0;
    reinterpret_cast<int (*)(Word, long long*)>(mpi_type_size.load())(type, &size);
    return std::max(size, 0LL);
}

/// Without the prefix by which ROMIO is told the file system, as in "lustre:out.dat".
bool resolve_path(Word word, Name& name) {
    const char* path = pointer<const char>(word);
    const std::size_t prefix = path == nullptr ? 0 : std::strspn(path, "abcdefghijklmnopqrstuvwxyz2");
    return resolve(here(prefix > 1 && path[prefix] == ':' ? path + prefix + 1 : path), 0, name);
}

enum class Shape { open, close, remove, view, other, transfer, transfer_at };

struct Arguments {
    Word words[6];
    /// Counts are 64 bits wide, in the forms that end in _c.
    bool is_large;
};

void describe_transfer(Call& call, const MpiFile& file, bool has_offset, const Arguments& arguments) {
    const Word* words = arguments.words + (has_offset ? 1 : 0);
    const std::int64_t count = arguments.is_large ? words[2] : static_cast<int>(words[2]);
    call.effect = Effect::transfers;
    call.requested = call.size = count > 0 ? count * size_of_type(words[3]) : 0;
    call.offset = has_offset && file.unit > 0 ? file.displacement + arguments.words[1] * file.unit : no_offset;
}

void describe(Call& call, Shape shape, MpiFile& file, const Arguments& arguments) {
    const Word* words = arguments.words;
    if (shape == Shape::view) {
        file.displacement = words[1];
        file.unit = static_cast<int>(words[2]) == static_cast<int>(words[3]) ? size_of_type(words[2]) : 0;
    } else if (shape == Shape::transfer || shape == Shape::transfer_at) {
        describe_transfer(call, file, shape == Shape::transfer_at, arguments);
    }
}

void record_on_path(Call& call, Word path, const Word* opened) {
    Recorder::lend([&](Recorder& recorder) {
        if (Name& name = recorder.names[0]; resolve_path(path, name)) {
            if (opened != nullptr) {
                add_file(*opened, name);
            }
            call.file = &name;
            recorder.record(call);
        }
    });
}

int on_mpi(MpiCall& call, Shape shape, const Arguments& arguments) {
    const auto [a, b, c, d, e, f] = arguments.words;
    FrameMark::Word word = 0;
    if (within_mpi.encloses(word) || !is_tracing()) {
        return call.untimed(a, b, c, d, e, f);
    }
    MpiFile* file = find_file(shape == Shape::close && a != 0 ? *pointer<Word>(a) : a);
    within_mpi.set(word);
    const int result = call.timed(a, b, c, d, e, f);
    within_mpi.clear();
    call.error = result == 0 ? 0 : EIO;
    call.effect = shape == Shape::open || shape == Shape::close ? Effect::opens_or_closes : Effect::none;
    if (shape == Shape::open || shape == Shape::remove) {
        record_on_path(call, shape == Shape::open ? b : a,
                       shape == Shape::open && result == 0 ? pointer<Word>(e) : nullptr);
    } else if (file != nullptr) {
        if (result == 0) {
            describe(call, shape, *file, arguments);
        }
        call.file = &file->name;
        record(call);
        if (result == 0 && shape == Shape::close) {
            file->handle = 0;
        }
    }
    return result;
}

} // namespace

// clang-format off
#define IOSAGE_WRAP_MPI_AS(name, shape, is_large) \
    IOSAGE_HOOK(mpiio, int, name, (Word a, Word b, Word c, Word d, Word e, Word f), on_mpi(call, Shape::shape, {{a, b, c, d, e, f}, is_large}))
#define IOSAGE_WRAP_MPI(name, shape) \
    IOSAGE_WRAP_MPI_AS(MPI_File_##name, shape, false) \
    IOSAGE_WRAP_MPI_AS(PMPI_File_##name, shape, false)
#define IOSAGE_WRAP_MPI_DATA(name, shape) \
    IOSAGE_WRAP_MPI(name, shape) \
    IOSAGE_WRAP_MPI_AS(MPI_File_##name##_c, shape, true) \
    IOSAGE_WRAP_MPI_AS(PMPI_File_##name##_c, shape, true)
#define IOSAGE_WRAP_MPI_TRANSFERS(verb) \
    IOSAGE_WRAP_MPI_DATA(verb, transfer) IOSAGE_WRAP_MPI_DATA(verb##_at, transfer_at) \
    IOSAGE_WRAP_MPI_DATA(verb##_all, transfer) IOSAGE_WRAP_MPI_DATA(verb##_at_all, transfer_at) \
    IOSAGE_WRAP_MPI_DATA(verb##_shared, transfer) IOSAGE_WRAP_MPI_DATA(verb##_ordered, transfer) \
    IOSAGE_WRAP_MPI_DATA(i##verb, transfer) IOSAGE_WRAP_MPI_DATA(i##verb##_at, transfer_at) \
    IOSAGE_WRAP_MPI_DATA(i##verb##_all, transfer) IOSAGE_WRAP_MPI_DATA(i##verb##_at_all, transfer_at) \
    IOSAGE_WRAP_MPI_DATA(i##verb##_shared, transfer) \
    IOSAGE_WRAP_MPI_DATA(verb##_all_begin, transfer) IOSAGE_WRAP_MPI(verb##_all_end, other) \
    IOSAGE_WRAP_MPI_DATA(verb##_at_all_begin, transfer_at) IOSAGE_WRAP_MPI(verb##_at_all_end, other) \
    IOSAGE_WRAP_MPI_DATA(verb##_ordered_begin, transfer) IOSAGE_WRAP_MPI(verb##_ordered_end, other)
IOSAGE_WRAP_MPI_TRANSFERS(read)
IOSAGE_WRAP_MPI_TRANSFERS(write)
IOSAGE_WRAP_MPI(open, open)
IOSAGE_WRAP_MPI(close, close)
IOSAGE_WRAP_MPI(delete, remove)
IOSAGE_WRAP_MPI(set_view, view)
IOSAGE_WRAP_MPI(sync, other)
IOSAGE_WRAP_MPI(seek, other)
IOSAGE_WRAP_MPI(seek_shared, other)
IOSAGE_WRAP_MPI(get_size, other)
IOSAGE_WRAP_MPI(set_size, other)
IOSAGE_WRAP_MPI(preallocate, other)
// clang-format on

} // namespace iosage::trace
