#include "formats/recorder/functions.h"

#include <algorithm>
#include <array>

#include "base/glob.h"
#include "base/text.h"

namespace iosage::recorder {
namespace {

struct Rule {
    std::string_view patterns;
    Places places;
};

// The first match counts.
constexpr auto storage_rules = std::to_array<Rule>({
    {"open open64 fopen fopen64 fdopen", {.path = 0, .mode = 1}},
    {"read write", {.path = 0, .count = 2}},
    {"pread pread64 pwrite pwrite64", {.path = 0, .count = 2, .offset = 3}},
    {"readv writev vfprintf", {.path = 0, .count = 1}},
    {"fread fwrite", {.path = 3, .count = 2, .item_bytes = 1}},
    {"lseek lseek64 fseek fseeko", {.path = 0, .offset = 1, .whence = 2}},
    {"__*xstat* faccessat readlinkat linkat mknodat", {.path = 1}},
    {"mmap mmap64", {.path = 4}},
    {"dup dup2 pipe umask getcwd readdir rewinddir closedir msync tmpfile", {}},
    {"*", {.path = 0}},
});

constexpr auto mpiio_rules = std::to_array<Rule>({
    {"*File_open", {.path = 1, .handle = 4, .mode = 2}},
    {"*File_delete", {.path = 0}},
    {"*File_set_view", {.handle = 0, .type = 2, .offset = 1}},
    {"*File_seek*", {.handle = 0, .offset = 1, .whence = 2}},
    {"*_end", {.handle = 0}},
    {"*read_at* *write_at*", {.handle = 0, .count = 3, .type = 4, .offset = 1}},
    {"*read* *write*", {.handle = 0, .count = 2, .type = 3}},
    {"*", {.handle = 0}},
});

constexpr auto library_rules = std::to_array<Rule>({
    {"H5Fcreate H5Fopen H5Fdelete H5Fis_*", {.path = 0}},
    {"H5*", {}},
    {"ncmpi_create ncmpi_open", {.path = 1, .handle = Places::last}},
    {"nc_create* nc_open* nc__create* nc__open*", {.path = 0, .handle = Places::last}},
    {"*_delete *_delete_mp *_inq_file_format", {.path = 0}},
    {"*_strerr* *_default_format *_libvers *_files_opened *_malloc* *_user_format *_log_level", {}},
    {"nc_???_chunk_cache nc_???_alignment nc_free_* nc_rc_*", {}},
    {"*", {.handle = 0}},
});

constexpr std::array<std::string_view, pattern_function_count> pattern_functions{"lseek",
                                                                                 "lseek64",
                                                                                 "pread",
                                                                                 "pread64",
                                                                                 "pwrite",
                                                                                 "pwrite64",
                                                                                 "MPI_File_read_at",
                                                                                 "MPI_File_read_at_all",
                                                                                 "MPI_File_write_at",
                                                                                 "MPI_File_write_at_all",
                                                                                 "MPI_File_set_view"};

bool matches_any(std::string_view patterns, std::string_view name) {
    return std::ranges::any_of(split_words(patterns), [&](auto pattern) { return matches_glob(pattern, name); });
}

Places places_of(std::string_view name, EventLayer layer) {
    if (layer == EventLayer::mpi) {
        return {};
    }
    std::span<const Rule> rules = library_rules;
    if (is_storage(layer)) {
        rules = storage_rules;
    } else if (layer == EventLayer::mpiio) {
        rules = mpiio_rules;
    }
    const auto rule = std::ranges::find_if(rules, [&](const Rule& each) { return matches_any(each.patterns, name); });
    return rule == rules.end() ? Places{} : rule->places;
}

/// MPI's functions may be listed under their profiling names.
std::string_view without_profiling_mark(std::string_view name) {
    return name.substr(name.starts_with("PMPI_") ? 1 : 0);
}

Function describe(std::string_view name, std::size_t number) {
    const EventLayer layer = layer_of(name);
    Function function{number, classify_call(name, layer), places_of(name, layer)};
    if (const auto* found = std::ranges::find(pattern_functions, name); found != pattern_functions.end()) {
        function.pattern = static_cast<std::size_t>(found - pattern_functions.begin());
    }
    function.sets_view = name == "MPI_File_set_view";
    function.has_opaque_handle =
        function.places.path == Places::none && matches_any("H5A* H5D* H5F* H5G* H5L* H5O*", name);
    return function;
}

} // namespace

const Function& FunctionTable::library_function(std::string_view name) {
    return *of_libraries_.entry(
        {name}, [&] { return &functions_.emplace_back(describe(without_profiling_mark(name), functions_.size())); });
}

const Function& FunctionTable::program_function(std::string_view name) {
    return *of_program_.entry({name}, [&] {
        return &functions_.emplace_back(Function{functions_.size(), classify_call(name, EventLayer::region)});
    });
}

EventLayer layer_of(std::string_view function) {
    constexpr auto prefixes = std::to_array<std::pair<std::string_view, EventLayer>>({
        {"MPI_File", EventLayer::mpiio},
        {"MPI_", EventLayer::mpi},
        {"H5", EventLayer::hdf5},
        {"ncmpi_", EventLayer::pnetcdf},
        {"nc_", EventLayer::netcdf},
    });
    for (const auto& [prefix, layer] : prefixes) {
        if (without_profiling_mark(function).starts_with(prefix)) {
            return layer;
        }
    }
    return EventLayer::posix;
}

} // namespace iosage::recorder
