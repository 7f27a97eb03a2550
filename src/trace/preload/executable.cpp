#include "trace/preload/executable.h"

#include <elf.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>

#include "trace/preload/kernel.h"
#include "trace/preload/text.h"

namespace iosage::trace {
namespace {

bool is_runnable(const char* path, struct stat& status) {
    return kernel(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0 && S_ISREG(status.st_mode) &&
           kernel(SYS_faccessat, AT_FDCWD, path, X_OK) == 0;
}

const char* obstacle_in(const char* path, const struct stat& status) {
    if (((status.st_mode & S_ISUID) != 0 && status.st_uid != kernel(SYS_getuid)) ||
        ((status.st_mode & S_ISGID) != 0 && status.st_gid != kernel(SYS_getgid))) {
        return "set-uid";
    }
    const BriefFile file(path, O_RDONLY);
    Elf64_Ehdr header{};
    if (kernel(SYS_pread64, file.fd(), &header, sizeof header, 0) != sizeof header ||
        std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
        return nullptr;
    }
    if (header.e_ident[EI_CLASS] != ELFCLASS64) {
        return "32-bit";
    }
    for (std::size_t index = 0; index < header.e_phnum; ++index) {
        Elf64_Phdr segment{};
        kernel(SYS_pread64, file.fd(), &segment, sizeof segment, header.e_phoff + index * header.e_phentsize);
        if (segment.p_type == PT_INTERP) {
            return nullptr;
        }
    }
    // The dynamic loader needs no loader, and does preload.
    return std::strstr(path, "/ld-") == nullptr ? "static" : nullptr;
}

using Path = Text<1024>;

/// Null if there is no such program. The result may point into `path`.
const char* locate(const char* program, bool search, Path& path, struct stat& status) {
    if (!search || std::strchr(program, '/') != nullptr) {
        return is_runnable(program, status) ? program : nullptr;
    }
    const char* variable = std::getenv("PATH");
    for (const char* folder = variable == nullptr ? "/bin:/usr/bin" : variable;; ++folder) {
        const std::string_view name(folder, std::strcspn(folder, ":"));
        path = {};
        if (is_runnable((path << (name.empty() ? "." : name) << "/" << program).c_str(), status)) {
            return path.c_str();
        }
        folder += name.size();
        if (*folder == '\0') {
            return nullptr;
        }
    }
}

} // namespace

Executable examine_program(const char* program, bool search) {
    struct stat status{};
    Path path;
    const char* found = locate(program, search, path, status);
    return {found != nullptr, found == nullptr ? nullptr : obstacle_in(found, status)};
}

} // namespace iosage::trace
