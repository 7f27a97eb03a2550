#include "tune/build_command.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/folders.h"
#include "base/glob.h"
#include "base/paths.h"
#include "base/text.h"
#include "support/jobfiles/script.h"
#include "support/syntax/tree.h"

namespace iosage::tune {
namespace {

namespace fs = std::filesystem;

std::optional<BuildCommand> cmake_build(const advise::JobFolder& folder) {
    std::vector<std::string> caches;
    for (const char* place : {"", "*/", "*/*/"}) {
        std::ranges::move(expand_glob(fmt::format("{}/{}CMakeCache.txt", escape_glob(folder.root, "*?[\\{"), place)),
                          std::back_inserter(caches));
    }
    if (caches.empty()) {
        return std::nullopt;
    }
    // Of several, the one that was configured last.
    std::error_code ignored;
    const fs::path cache = fs::path(std::ranges::max(caches, {}, [&](const std::string& path) {
                               return fs::last_write_time(path, ignored);
                           })).lexically_relative(folder.root);
    const std::string build = jobfiles::shell_quote(cache.has_parent_path() ? cache.parent_path().native() : ".");
    return BuildCommand{fmt::format("cmake {0} && cmake --build {0}", build), "cmake --build " + build, cache};
}

std::optional<BuildCommand> make_build(const advise::JobFolder& folder, const fs::path& source) {
    for (fs::path place = source; !place.empty();) {
        place = place.parent_path();
        for (const char* name : {"GNUmakefile", "makefile", "Makefile"}) {
            if (is_file(folder.root / place / name)) {
                const std::string command = place.empty() ? "make" : "make -C " + jobfiles::shell_quote(place.native());
                return BuildCommand{command, command};
            }
        }
    }
    return std::nullopt;
}

bool is_compiler(std::string_view word) {
    static const std::vector<std::string> patterns{
        "gcc*",  "g++*",  "cc",    "c++",       "clang*", "gfortran*", "flang*", "mpicc*", "mpic++*", "mpicxx*",
        "mpif*", "mpii*", "h5*cc", "h5c++",     "h5*fc",  "icc",       "icpc",   "icx",    "icpx",    "ifort",
        "ifx",   "ftn",   "nvc*",  "nvfortran", "$cc",    "$cxx",      "$fc",    "${cc*",  "${cxx*",  "${fc*"};
    return matches_any(patterns, lower_case(base_name(word)));
}

/// With the commands that set their folder and environment. The others may make the inputs, which takes long.
std::optional<BuildCommand> script_build(const jobfiles::JobFile& script, const std::string& source) {
    std::vector<std::string> lines{
        "set -e", "cd " + jobfiles::shell_quote(fs::path("." / fs::path(script.path)).parent_path().native())};
    const bool is_header = fs::path(source).extension().native().starts_with(".h");
    std::size_t needed = 0;
    for (const jobfiles::Step& step : jobfiles::scan_script(script).steps) {
        const jobfiles::ScriptCommand& command = step.command;
        const bool compiles = is_compiler(command.first_word());
        if (step.block != 0 || step.runs_apart ||
            !(compiles || command.words.empty() || is_among(command.first_word(), "cd export module mkdir"))) {
            continue;
        }
        lines.push_back(script.text.substr(command.begin, command.end - command.begin));
        const auto names_it = [&](const jobfiles::Word& word) {
            return matches_glob(base_name(word.text), base_name(source));
        };
        needed = compiles && (needed > 0 || is_header || std::ranges::any_of(command.words, names_it)) ? lines.size()
                                                                                                       : needed;
    }
    lines.resize(needed);
    if (lines.empty()) {
        return std::nullopt;
    }
    const std::string text = join(lines, "\n");
    // `module` is a function of bash, and the script's own path is not known to a command line.
    return BuildCommand{fmt::format("{} -c {} {}", contains(split(script.text, '\n')[0], "bash") ? "bash" : "sh",
                                    jobfiles::shell_quote(text), jobfiles::shell_quote(base_name(script.path))),
                        "the compiler's commands in " + script.path};
}

} // namespace

bool is_compiled_source(std::string_view path) {
    const auto language = syntax::language_of(path);
    return language == syntax::Language::c || language == syntax::Language::fortran || lower_case(path).ends_with(".f");
}

std::optional<BuildCommand> find_build_command(const advise::JobFolder& folder, const std::string& source) {
    std::optional<BuildCommand> found = cmake_build(folder);
    found = found ? found : make_build(folder, source);
    for (const jobfiles::JobFile& file : folder.files) {
        found = found || file.syntax != jobfiles::Syntax::shell ? found : script_build(file, source);
    }
    return found;
}

} // namespace iosage::tune
