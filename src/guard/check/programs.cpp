#include "guard/check/programs.h"

#include <elf.h>

#include <algorithm>
#include <array>

#include "guard/check/system.h"
#include "trace/preload/executable.h"

namespace iosage::guard {
namespace {

constexpr const char* go_program = "written in Go, which bypasses the C library";
constexpr const char* musl_program = "linked against musl";

/// Go names a note after itself, and musl its loader.
const char* foreign_runtime(long file, const Elf64_Ehdr& header) {
    for (std::size_t index = 0; index < header.e_phnum; ++index) {
        Elf64_Phdr segment{};
        kernel(SYS_pread64, file, &segment, sizeof segment, header.e_phoff + index * header.e_phentsize);
        if (segment.p_type != PT_NOTE && segment.p_type != PT_INTERP) {
            continue;
        }
        char bytes[256];
        const long length =
            kernel(SYS_pread64, file, bytes, std::min(sizeof bytes, segment.p_filesz), segment.p_offset);
        const std::string_view content(bytes, static_cast<std::size_t>(std::max(length, 0L)));
        if (content.find(std::string_view("\4\0\0\0Go\0\0", 8)) != std::string_view::npos) {
            return go_program;
        }
        if (content.find("ld-musl") != std::string_view::npos) {
            return musl_program;
        }
    }
    return nullptr;
}

const char* obstacle_in(const char* path, int depth) {
    const trace::Executable executable = trace::examine_program(path, false);
    if (!executable.exists || executable.obstacle != nullptr) {
        return executable.obstacle;
    }
    // The loader preloads nothing into a program that gains privileges.
    if (kernel(SYS_getuid) != 0 && kernel(SYS_getxattr, path, "security.capability", 0, 0) > 0) {
        return "given capabilities";
    }
    alignas(Elf64_Ehdr) char start[256]{};
    {
        const trace::BriefFile file(path, O_RDONLY);
        if (kernel(SYS_pread64, file.fd(), start, sizeof start - 1, 0) < 0) {
            return "unreadable";
        }
        if (std::memcmp(start, ELFMAG, SELFMAG) == 0) {
            return foreign_runtime(file.fd(), *reinterpret_cast<const Elf64_Ehdr*>(start));
        }
    }
    // Linux follows no longer chain of interpreters.
    constexpr int deepest_interpreter = 4;
    if (start[0] != '#' || start[1] != '!' || depth == deepest_interpreter) {
        return nullptr;
    }
    char* interpreter = start + 2 + std::strspn(start + 2, " \t");
    interpreter[std::strcspn(interpreter, " \t\n")] = '\0';
    return obstacle_in(interpreter, depth + 1);
}

} // namespace

Launcher launcher_named(std::string_view program) {
    using enum Launcher;
    constexpr auto launchers = std::to_array<std::pair<std::string_view, Launcher>>({
        {"srun", srun},        {"sbatch", sbatch},    {"sbcast", sbcast},
        {"ssh", remote_shell}, {"rsh", remote_shell}, {"pbs_tmrsh", remote_shell},
        {"aprun", other},      {"jsrun", other},      {"flux", other},
        {"qsub", other},       {"qrsh", other},       {"bsub", other},
        {"blaunch", other},    {"pbsdsh", other},     {"condor_submit", other},
        {"docker", other},     {"kubectl", other},    {"systemd-run", other},
        {"at", other},
    });
    const std::string_view name = last_part(program);
    for (const auto& [known, launcher] : launchers) {
        if (known == name) {
            return launcher;
        }
    }
    return name.starts_with("mpirun") || name.starts_with("mpiexec") ? mpi : none;
}

const char* obstacle_in(const char* path) {
    return obstacle_in(path, 0);
}

bool suits_filter(std::string_view obstacle) {
    return obstacle == "static" || obstacle == go_program || obstacle == musl_program;
}

} // namespace iosage::guard
