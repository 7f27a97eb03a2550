// iosage-content PATH...: prints a line for each path that depends on its content, and not on how that is stored.
// The line is "KIND BYTES DIGEST", or "- REASON" if the path cannot be read whole.

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <csignal>
#include <cstdio>

#include "base/error.h"
#include "base/folders.h"
#include "helpers/content/decoders.h"
#include "helpers/content/formats.h"

namespace iosage::content {
namespace {

std::string line_of(std::string_view kind, const Summary& summary) {
    return fmt::format("{} {} {:016x}", kind, summary.bytes, summary.digest);
}

std::string describe_file(const InputFile& file) {
    using namespace std::string_view_literals;
    if (file.head().starts_with("\x89HDF\r\n\x1A\n")) {
        return line_of("hdf5", digest_hdf5(file.name()));
    }
    if (file.head().starts_with("SQLite format 3\0"sv)) {
        return line_of("sqlite", digest_sqlite(file));
    }
    if (file.head().starts_with("PK\3\4")) {
        return line_of("stream", digest_zip(file));
    }
    if (const auto json = file.name().ends_with(".json") ? digest_json(file) : std::nullopt) {
        return line_of("json", *json);
    }
    RangeStream bytes(file);
    if (const auto decoder = decoder_for(file.head())) {
        InflatingStream inflated(bytes, decoder, file.name());
        return line_of("stream", digest_stream(inflated));
    }
    return line_of("stream", digest_stream(bytes));
}

std::string describe(const std::string& path) {
    try {
        if (is_folder(path)) {
            return line_of("zarr", digest_zarr(path));
        }
        if (path_exists(path) && !is_file(path)) {
            refuse("it is neither a regular file nor a folder");
        }
        // InputFile takes "-" for standard input.
        return describe_file(InputFile::open(path == "-" ? "./-" : path));
    } catch (const Error& error) {
        return "- " + error.cause();
    } catch (const std::bad_alloc&) {
        return "- there is not enough memory to read it";
    } catch (const std::exception& error) {
        return fmt::format("- it cannot be read: {}", error.what());
    }
}

bool print_line(std::string line) {
    // A reason may quote a name from the file.
    std::ranges::replace_if(line, [](char c) { return c < ' ' || c > '~'; }, '?');
    return std::puts(line.c_str()) >= 0 && std::fflush(stdout) == 0;
}

[[noreturn]] void work(std::span<char*> paths, std::size_t& done, pid_t parent) {
    if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != parent) {
        ::_exit(1);
    }
    while (done < paths.size() && print_line(describe(paths[done]))) {
        ++done;
    }
    ::_exit(done == paths.size() ? 0 : 1);
}

/// libhdf5 crashes on some damaged files. So a child does the work, and another goes on after such a file.
bool describe_all(std::span<char*> paths) {
    void* shared = ::mmap(nullptr, sizeof(std::size_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        return false;
    }
    const pid_t parent = ::getpid();
    for (std::size_t& done = *static_cast<std::size_t*>(shared); done < paths.size(); ++done) {
        const pid_t child = ::fork();
        if (child == 0) {
            work(paths, done, parent);
        }
        int status = 0;
        if (child < 0 || ::waitpid(child, &status, 0) != child) {
            return false;
        }
        if (WIFEXITED(status)) {
            return WEXITSTATUS(status) == 0;
        }
        if (done < paths.size() && !print_line("- reading it crashed; it may be damaged")) {
            return false;
        }
    }
    return true;
}

} // namespace
} // namespace iosage::content

int main(int count, char** arguments) {
    if (count < 2) {
        static_cast<void>(std::fputs("usage: iosage-content PATH...\n", stderr));
        return 2;
    }
    // If this is inherited as ignored, waitpid gives no status.
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
    // libarchive converts the names in a zip to the locale's encoding.
    static_cast<void>(std::setlocale(LC_CTYPE, "C.UTF-8"));
    // This outranks any property of a file, and HDF5 reads it when it starts.
    ::setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
    if (!iosage::content::describe_all({arguments + 1, arguments + count})) {
        static_cast<void>(std::fputs("iosage-content: cannot start a process or write the output\n", stderr));
        return 1;
    }
    return 0;
}
