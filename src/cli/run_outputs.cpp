#include "cli/run_outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/environment.h"
#include "base/files.h"
#include "base/input_guard.h"
#include "base/text.h"
#include "cli/terminal.h"

namespace iosage::cli {
namespace {

namespace fs = std::filesystem;

/// All that could be a path: each word, and its pieces as in `if=data` and `sh -c 'sort <data'`.
std::vector<std::string> paths_in(const std::vector<std::string>& words) {
    std::vector<std::string> paths = words;
    for (std::string word : words) {
        std::ranges::replace_if(word, [](char c) { return contains("=,:;<>|&()\"'", {&c, 1}); }, ' ');
        for (const std::string_view piece : split_words(word)) {
            paths.emplace_back(piece);
        }
    }
    if (!contains(words[0], "/")) {
        const std::string folders = environment_variable("PATH").value_or("");
        for (const std::string_view folder : split(folders, ':')) {
            paths.push_back(fs::path(folder) / words[0]);
        }
    }
    return paths;
}

/// Files that were only looked at, as by `ls`, do not count.
void note_used_files(const Trace& trace) {
    Catalogue catalogue;
    std::vector<bool> is_noted;
    const auto note = [&](std::span<const Event> events) {
        for (const Event& event : events) {
            is_noted.resize(std::max<std::size_t>(is_noted.size(), event.file + 1));
            if (is_noted[event.file] || event.failed) {
                continue;
            }
            if (const Operation operation = catalogue.call(event.call).operation;
                is_transfer(operation) || operation == Operation::open || operation == Operation::map) {
                is_noted[event.file] = true;
                note_input(catalogue.file(event.file));
            }
        }
    };
    for (std::size_t part = 0; part < trace.part_count(); ++part) {
        trace.read_part(part, catalogue, note);
    }
}

/// A trace has only the names of its programs, and none of those that cannot be traced.
bool was_run(const std::string& path, const Trace& trace) {
    std::error_code ignored;
    const std::string name = fs::weakly_canonical(path, ignored).filename();
    return is_executable(path) &&
           (trace.info().lacks_programs || std::ranges::any_of(trace.processes(), [&](const ProcessLifetime& lifetime) {
                return contains(lifetime.command, name) || contains(lifetime.program, name);
            }));
}

} // namespace

RunOutputs::RunOutputs(DiagnoseOptions& options, const std::vector<std::string>& words) {
    note_input("-");
    for (const std::string& path : paths_in(words)) {
        note_input(path);
    }
    for (std::string* path : {&options.output.path, &options.advice.patch}) {
        std::error_code ignored;
        if (path->empty() || *path == "-" || *path == "/dev/stdout" || *path == "/dev/stderr" ||
            fs::is_other(*path, ignored)) {
            continue;
        }
        refuse_to_replace_input(*path);
        outputs_.push_back({path, process::FileStamp::of(*path)});
    }
}

void RunOutputs::avoid_files_of(const formats::InputList& trace) {
    std::optional<formats::Source> source;
    for (const auto& [path, before] : outputs_) {
        // This shows even what the tracer cannot see.
        const bool is_written = process::FileStamp::of(*path) != before;
        if (before && !is_written && !source) {
            note_used_files(*source.emplace(trace.open(0)).trace());
        }
        if (is_written || (before && (is_input(*path) || was_run(*path, *source->trace())))) {
            const std::string other = unused_name_beside(*path);
            print_note(fmt::format("note: the command used {}, so that stays as it is; writing {}", *path, other));
            *path = other;
        }
    }
}

} // namespace iosage::cli
