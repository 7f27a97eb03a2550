#include "core/call.h"

#include <algorithm>

#include "base/glob.h"
#include "base/text.h"

namespace iosage::inline core {
namespace {

struct Names {
    Operation operation;
    std::string_view patterns;
};

constexpr auto stream_calls = std::to_array<Names>({
    {Operation::read, "fread fgets fgetc getc getw getline getdelim getchar io_getc uflow *scanf"},
    {Operation::write, "fwrite fputs fputc putc putw fprintf vfprintf printf vprintf puts putchar io_putc overflow"},
    {Operation::open, "fopen freopen fdopen tmpfile"},
    {Operation::close, "fclose"},
    {Operation::seek, "fseek fseeko fsetpos rewind"},
    {Operation::flush, "fflush"},
    {Operation::other, "ftell ftello fgetpos fileno setvbuf setbuf setbuffer setlinebuf"},
});

constexpr auto system_calls = std::to_array<Names>({
    {Operation::read, "read pread readv preadv preadv2 preadv64v2 aio_read *_in"},
    {Operation::write, "write pwrite writev pwritev pwritev2 pwritev64v2 aio_write dprintf vdprintf *_out"},
    {Operation::open, "open openat openat2 creat mkstemp mkostemp mkstemps mkostemps"},
    {Operation::close, "close"},
    {Operation::seek, "lseek llseek"},
    {Operation::stat, "stat lstat fstat fstatat newfstatat statx xstat lxstat fxstat fxstatat access faccessat"},
    {Operation::stat, "eaccess euidaccess realpath canonicalize_file_name ftw_stat nftw_stat fts_read fts64_read"},
    {Operation::sync, "fsync fdatasync sync syncfs msync sync_file_range aio_fsync"},
    {Operation::map, "mmap"},
    {Operation::rename, "rename renameat renameat2"},
    {Operation::remove, "unlink unlinkat remove rmdir"},
    {Operation::directory, "mkdir mkdirat mkdtemp opendir fdopendir readdir scandir closedir rewinddir getdents"},
    {Operation::directory, "readdir_r readdir64_r scandirat ftw nftw glob"},
    {Operation::none, "fork vfork clone exec* exit wait waitpid pipe socket*"},
});

constexpr auto mpiio_calls = std::to_array<Names>({
    // The second half of a split collective moves nothing new.
    {Operation::other, "*_end"},
    {Operation::read, "mpi_file_read* mpi_file_iread*"},
    {Operation::write, "mpi_file_write* mpi_file_iwrite*"},
    {Operation::open, "mpi_file_open"},
    {Operation::close, "mpi_file_close"},
    {Operation::seek, "mpi_file_seek*"},
    {Operation::sync, "mpi_file_sync"},
    {Operation::stat, "mpi_file_get_size"},
    {Operation::remove, "mpi_file_delete"},
});

constexpr auto library_calls = std::to_array<Names>({
    {Operation::read, "h5dread* h5aread* nc_get_var* ncmpi_get_var* ncmpi_iget_var*"},
    {Operation::write, "h5dwrite* h5awrite* nc_put_var* ncmpi_put_var* ncmpi_iput_var* ncmpi_bput_var*"},
    {Operation::open, "h5fopen h5fcreate nc_open* nc_create* ncmpi_open ncmpi_create"},
    {Operation::close, "h5fclose nc_close ncmpi_close"},
    {Operation::flush, "h5fflush h5dflush nc_sync ncmpi_sync ncmpi_flush"},
});

std::optional<Operation> look_up(std::span<const Names> table, std::string_view name) {
    for (const Names& entry : table) {
        const std::vector<std::string_view> patterns = split_words(entry.patterns);
        if (std::ranges::any_of(patterns, [&](auto pattern) { return matches_glob(pattern, name); })) {
            return entry.operation;
        }
    }
    return std::nullopt;
}

/// Without the marks of glibc's variants: __open64_2, fread_unlocked, __read_chk, and a tracer's open_variadic.
std::string_view plain_name(std::string_view name) {
    name.remove_prefix(std::min(name.size(), name.find_first_not_of('_')));
    for (const std::string_view suffix : {"_variadic", "_chk", "_unlocked", "_2", "64"}) {
        name.remove_suffix(name.ends_with(suffix) ? suffix.size() : 0);
    }
    return name;
}

bool changes_or_lists_folder(Operation operation, std::string_view name) {
    constexpr auto starts = std::to_array<std::string_view>(
        {"mkdir", "mkdtemp", "mknod", "mkfifo", "opendir", "scandir", "glob", "link", "symlink"});
    return operation == Operation::remove || name.ends_with("ftw") ||
           std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

} // namespace

Call classify_call(std::string_view name, EventLayer layer) {
    Call call{std::string(name), layer, Operation::none, false};
    const std::string lower = lower_case(name);
    if (is_storage(layer)) {
        const auto of_stream = look_up(stream_calls, plain_name(lower));
        call.layer = of_stream ? EventLayer::stdio : layer;
        call.operation = of_stream ? *of_stream : look_up(system_calls, plain_name(lower)).value_or(Operation::other);
        call.works_on_folder = changes_or_lists_folder(call.operation, plain_name(lower));
        call.sets_buffer = of_stream && lower.starts_with("set");
    } else if (layer == EventLayer::mpiio) {
        const std::string_view function = std::string_view(lower).substr(lower.starts_with("pmpi") ? 1 : 0);
        call.operation = look_up(mpiio_calls, function).value_or(Operation::other);
        call.is_collective = contains(lower, "_all") || contains(lower, "_ordered");
    } else if (layer < EventLayer::mpi) {
        call.operation = look_up(library_calls, lower).value_or(Operation::other);
        call.is_collective = lower.ends_with("_all");
    }
    return call;
}

} // namespace iosage::inline core
