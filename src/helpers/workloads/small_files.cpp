#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <filesystem>

#include "steps.h"

namespace workloads {
namespace {

constexpr const char* module_folder = "lib/python3/site-packages/";
constexpr std::int64_t module_bytes = 6000;

std::string path_of(const Step& step, Place place, std::int64_t number) {
    return step.name + '_' + std::to_string(place.rank) + '/' + "entry_" + std::to_string(number);
}

std::string module_path(std::int64_t number, const char* extension) {
    return module_folder + ("module_" + std::to_string(number)) + extension;
}

bool touch(const std::string& path, int flags) {
    const int fd = ::open(path.c_str(), flags, 0644);
    return fd >= 0 && ::close(fd) == 0;
}

bool list(const std::string& folder) {
    DIR* listing = ::opendir(folder.c_str());
    return listing != nullptr && ::readdir(listing) != nullptr && ::closedir(listing) == 0;
}

/// Asks the server even if the client knows the answer. Where the kernel lacks statx, it fails.
bool stat_afresh([[maybe_unused]] const std::string& path) {
#ifdef AT_STATX_FORCE_SYNC
    struct statx status{};
    return ::statx(AT_FDCWD, path.c_str(), AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &status) == 0;
#else
    return false;
#endif
}

bool probe(const std::string& call, const std::string& path) {
    struct stat status{};
    if (call == "open") {
        return touch(path, O_RDONLY);
    }
    if (call == "list") {
        return list(path.substr(0, path.find('/')));
    }
    if (call != "stat") {
        return call == "access" ? ::access(path.c_str(), R_OK) == 0 : ::stat((path + ".new").c_str(), &status) != 0;
    }
    // Induces metadata_intensity, thousands of times with little data between
    return ::stat(path.c_str(), &status) == 0;
}

bool change(const std::string& call, const std::string& path) {
    if (call == "folder") {
        return ::mkdir(path.c_str(), 0755) == 0 && ::rmdir(path.c_str()) == 0;
    }
    if (!touch(path, O_WRONLY | O_CREAT)) {
        return false;
    }
    if (call == "rename") {
        return std::rename(path.c_str(), (path + ".done").c_str()) == 0;
    }
    return call == "create" || ::unlink(path.c_str()) == 0;
}

bool changes_names(const Step& step) {
    return step.call == "create" || step.call == "remove" || step.call == "folder" || step.call == "rename";
}

/// As Python does: it looks for other forms first, and reads the whole file.
void import_module(std::int64_t number) {
    const std::string path = module_path(number, ".py");
    struct stat status{};
    ::stat(module_path(number, ".so").c_str(), &status);
    ::stat(path.c_str(), &status);
    const int fd = ::open(path.c_str(), O_RDONLY);
    check(fd >= 0, path);
    for (std::array<char, 4096> block{}; ::read(fd, block.data(), block.size()) > 0;) {
    }
    ::close(fd);
}

void write_log(const Step& step, Place place) {
    const std::string path = step.name + '_' + std::to_string(place.rank) + ".log";
    FILE* log = nullptr;
    for (std::int64_t line = 1; line <= step.count; ++line) {
        log = log != nullptr ? log : std::fopen(path.c_str(), "a");
        check(log != nullptr &&
                  std::fprintf(log, "step %8ld  residual %.6e\n", line, 1.0 / static_cast<double>(line)) > 0 &&
                  std::fflush(log) == 0,
              path);
        if (line == step.count || (step.reopen > 0 && line % step.reopen == 0)) {
            check(std::fclose(log) == 0, path);
            log = nullptr;
        }
    }
}

} // namespace

void make_file(const std::string& path, std::int64_t size) {
    check(touch(path, O_WRONLY | O_CREAT), path);
    const auto wanted = static_cast<std::uintmax_t>(size);
    std::filesystem::resize_file(path, std::max(wanted, std::filesystem::file_size(path)));
}

void prepare_small_files(const Step& step, Place place) {
    if (step.kind == "metadata" && place.rank < step.ranks) {
        std::filesystem::create_directories(std::filesystem::path(path_of(step, place, 0)).parent_path());
        for (std::int64_t file = 0; file < step.files && !changes_names(step); ++file) {
            make_file(path_of(step, place, file), 0);
        }
    } else if (step.kind == "startup" && place.rank == 0) {
        std::filesystem::create_directories(module_folder);
        for (std::int64_t number = 0; number < step.count; ++number) {
            make_file(module_path(number, ".py"), module_bytes);
        }
    }
}

void use_small_files(const Step& step, Place place) {
    if (place.rank >= step.ranks) {
        return;
    }
    if (step.kind == "log") {
        write_log(step, place);
    }
    for (std::int64_t number = 0; number < step.count && step.kind == "startup"; ++number) {
        import_module(number);
    }
    for (std::int64_t number = 0; number < step.count && step.kind == "metadata"; ++number) {
        const std::string path = path_of(step, place, changes_names(step) ? number : number % step.files);
        const bool is_done = step.bypasses_cache && step.call == "stat" && stat_afresh(path);
        check(is_done || (changes_names(step) ? change(step.call, path) : probe(step.call, path)), path);
    }
}

Demand demand_of_small_files(const Step& step, std::int64_t ranks) {
    const auto uses = static_cast<double>(step.count * std::min(ranks, step.ranks));
    const double bytes_each = step.kind == "log" ? 64 : 512;
    // A call on a new name takes as much room in a trace as several others.
    return {step.kind == "startup" ? static_cast<double>(step.count * module_bytes) : uses * bytes_each, uses * 8};
}

} // namespace workloads
