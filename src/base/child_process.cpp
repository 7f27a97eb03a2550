#include "base/child_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "base/environment.h"
#include "base/error.h"
#include "base/folders.h"
#include "base/parts.h"
#include "base/text.h"
#include "base/units.h"

namespace iosage::inline base {
namespace {

constexpr off_t kept_output_bytes = 64 * KiB;

off_t start_of_kept_output(int fd) {
    struct stat status{};
    ::fstat(fd, &status);
    return std::max<off_t>(0, status.st_size - kept_output_bytes);
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& changes) {
    std::vector<std::string> variables;
    for (char** variable = environ; *variable != nullptr; ++variable) {
        if (!changes.contains(std::string(*variable, std::strcspn(*variable, "=")))) {
            variables.emplace_back(*variable);
        }
    }
    for (const auto& [name, value] : changes) {
        variables.push_back(fmt::format("{}={}", name, value));
    }
    return variables;
}

[[noreturn]] void become(const ProgramStart& launch, char* const* words, char* const* variables, int failure_pipe) {
    if (launch.output >= 0) {
        ::dup2(launch.output, STDOUT_FILENO);
        ::dup2(launch.output, STDERR_FILENO);
        ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    }
    if (launch.prepare) {
        launch.prepare();
    }
    if (launch.folder.empty() || ::chdir(launch.folder.c_str()) == 0) {
        ::execvpe(words[0], words, variables);
    }
    const int code = errno;
    ::_exit(::write(failure_pipe, &code, sizeof code) > 0 ? 1 : 2);
}

Error start_error(const std::string& program, int code) {
    if (code != ENOENT) {
        return {ErrorKind::io, program, "cannot be run: " + std::generic_category().message(code),
                "check that it is a program, and that you may run it"};
    }
    const bool is_here = !contains(program, "/") && is_file(program);
    return {ErrorKind::not_found, program, "there is no such program, or no interpreter for it",
            is_here ? "for the one in this folder, write ./" + program : "check its name, and PATH"};
}

} // namespace

std::string Termination::describe() const {
    return signal == 0 ? fmt::format("exit status {}", status)
                       : fmt::format("signal {} ({})", signal, ::strsignal(signal));
}

ChildProcess::ChildProcess(const ProgramStart& launch) {
    std::vector<std::string> words = launch.words;
    std::vector<std::string> variables = environment_with(launch.environment);
    const std::vector<char*> word_pointers = pointers_to(words);
    const std::vector<char*> variable_pointers = pointers_to(variables);
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw start_error(words.at(0), errno);
    }
    const Descriptor failures(ends[0]);
    {
        const Descriptor far_end(ends[1]);
        if ((pid_ = ::fork()) == 0) {
            become(launch, word_pointers.data(), variable_pointers.data(), far_end.get());
        }
        if (pid_ < 0) {
            throw start_error(words.at(0), errno);
        }
    }
    int code = 0;
    while (::read(failures.get(), &code, sizeof code) < 0 && errno == EINTR) {
    }
    if (code != 0) {
        wait();
        throw start_error(words.at(0), code);
    }
}

ChildProcess::~ChildProcess() {
    if (!termination_) {
        ::kill(pid_, SIGKILL);
        reap(0);
    }
}

std::optional<Termination> ChildProcess::reap(int options) {
    while (!termination_) {
        int status = 0;
        const pid_t found = ::waitpid(pid_, &status, options);
        if (found == 0) {
            break;
        }
        if (found > 0 || errno != EINTR) {
            termination_ = WIFSIGNALED(status) ? Termination{0, WTERMSIG(status)} : Termination{WEXITSTATUS(status), 0};
        }
    }
    return termination_;
}

std::optional<Termination> ChildProcess::poll() {
    return reap(WNOHANG);
}

Termination ChildProcess::wait() {
    return reap(0).value_or(Termination());
}

CapturedOutput::CapturedOutput() : file_(::memfd_create("output", MFD_CLOEXEC)) {
    if (!file_.is_open()) {
        throw system_error("a program's output", "keep", errno);
    }
}

std::string CapturedOutput::text() const {
    std::string text(kept_output_bytes, '\0');
    const ssize_t length = ::pread(fd(), text.data(), text.size(), start_of_kept_output(fd()));
    text.resize(static_cast<std::size_t>(std::max<ssize_t>(0, length)));
    return text;
}

void CapturedOutput::trim(off_t most) const {
    ::fallocate(fd(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, std::min(most, start_of_kept_output(fd())));
}

std::string component_path(const std::string& name) {
    return components_folder(own_binary()) / name;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

std::string locate_program(const std::string& name) {
    const std::string folders = contains(name, "/") ? "" : environment_variable("PATH").value_or("/bin:/usr/bin");
    for (const std::string_view folder : split(folders, ':')) {
        const std::filesystem::path path = std::filesystem::path(folder.empty() ? "." : folder) / name;
        if (is_file(path) && ::access(path.c_str(), X_OK) == 0) {
            return path;
        }
    }
    return "";
}

std::string find_program(const std::string& name) {
    std::error_code ignored;
    return std::filesystem::canonical(locate_program(name), ignored);
}

} // namespace iosage::inline base
