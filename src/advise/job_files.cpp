#include "advise/job_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "advise/source/sources.h"
#include "base/folders.h"
#include "base/glob.h"
#include "base/input_file.h"
#include "base/input_guard.h"
#include "base/limits.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/text_stream.h"

namespace iosage::advise {
namespace {

namespace fs = std::filesystem;

/// Output, backups, and files whose purpose is to hold a secret.
bool is_passed_over(std::string_view name) {
    static const std::vector<std::string> patterns{
        ".*",       "*~",           "*.bak",   "*.old",     "*.orig",
        "*.rej",    "*.save",       "*.patch", "*.diff",    "*.out",
        "*.err",    "*.log",        "log.*",   "rsl.*",     "*.o#*",
        "*.e#*",    "*.darshan",    "*.md",    "readme*",   "*.csv",
        "*.pem",    "*.key",        "id_*",    "mdout.mdp", "namelist.output",
        "*secret*", "*credential*", "*token",  "*token.*",  "*password*"};
    return name.starts_with('#') || matches_any(patterns, lower_case(name));
}

/// Results, and other people's code.
bool is_passed_over_folder(const fs::path& folder) {
    static const std::vector<std::string> patterns{".*",           "processor*", "__pycache__", "site-packages",
                                                   "node_modules", "*.bp*",      "plt#*",       "chk#*",
                                                   "build",        "polymesh"};
    const std::string name = lower_case(folder.filename().string());
    return matches_any(patterns, name) || parse_real(name) || path_exists(folder / "pyvenv.cfg") ||
           path_exists(folder / "conda-meta");
}

bool is_source(std::string_view name) {
    static const std::vector<std::string> patterns{
        "*.py",  "*.c",  "*.cc",  "*.cpp",  "*.cxx",    "*.cu",           "*.h", "*.hpp", "*.f",  "*.f##",
        "*.usr", "*.jl", "*.csh", "*.tcsh", "makefile", "cmakelists.txt", "*.r", "*.hh",  "*.hxx"};
    return matches_any(patterns, lower_case(name));
}

bool is_text(std::string_view bytes) {
    return bytes.find('\0') == std::string_view::npos;
}

bool has_only_carriage_returns(std::string_view text) {
    return contains(text, "\r") && !contains(text, "\n");
}

class JobFileLoader {
public:
    void add(const std::string& argument) {
        std::error_code failure;
        const fs::path path = fs::canonical(argument, failure);
        if (failure) {
            throw system_error(argument, "open", failure.value());
        }
        if (!fs::is_directory(path)) {
            add_named(argument, path);
            bases_.push_back(path.parent_path());
            return;
        }
        const std::size_t before = files_.size();
        search(path);
        if (files_.size() == before && bases_.empty()) {
            throw Error(ErrorKind::not_found, argument, "it holds no script, settings file or source code",
                        "name the folder that the job was started from, or the files themselves");
        }
        bases_.push_back(path);
    }

    /// Without the folders below it.
    void add_sources_in(const fs::path& folder) {
        for (const FolderEntry& entry : FolderReader(folder).next(limits::job_folder_entries)) {
            if (syntax::language_of(entry.path) && files_.size() < limits::found_job_files) {
                consider(entry, folder);
            }
        }
    }

    JobFolder finish() {
        JobFolder folder;
        if (bases_.empty()) {
            return folder;
        }
        const fs::path here = fs::current_path();
        const auto holds_all = [&](const fs::path& root) {
            return std::ranges::all_of(bases_,
                                       [&](const fs::path& base) { return lies_in(base.string(), root.string()); });
        };
        fs::path root = holds_all(here) && here != "/" ? here : bases_[0];
        while (!holds_all(root)) {
            root = root.parent_path();
        }
        folder.root = root == here ? "." : root.string();
        for (jobfiles::JobFile& file : files_) {
            // A fault in YAML or XML hides all settings after it, so it is named in a file that was only found, too.
            const bool is_checked = std::ranges::count(named_, file.path) > 0 ||
                                    file.syntax == jobfiles::Syntax::yaml || file.syntax == jobfiles::Syntax::xml;
            file.path = fs::path(file.path).lexically_relative(root);
            if (const auto fault = is_checked ? jobfiles::check_syntax(file) : std::nullopt) {
                folder.notes.push_back(fmt::format("{}:{} does not read as {} ({}), so settings may be missed",
                                                   file.path, fault->line, jobfiles::syntax_name(file.syntax),
                                                   fault->cause));
            }
        }
        for (const fs::path& link : links_) {
            folder.notes.push_back(
                fmt::format("{} is a link to a file elsewhere and was not read; name it to have it read",
                            link.lexically_relative(root).string()));
        }
        if (is_cut_short_) {
            folder.notes.emplace_back("the job folder is too large to search whole; name the files that matter");
        }
        folder.files = std::move(files_);
        return folder;
    }

private:
    [[nodiscard]] bool has(const fs::path& path) const {
        return std::ranges::any_of(files_, [&](const jobfiles::JobFile& file) { return file.path == path; });
    }

    void add_named(const std::string& argument, const fs::path& path) {
        if (!fs::is_regular_file(path) || fs::file_size(path) > limits::job_file_bytes) {
            throw Error(
                ErrorKind::limit, argument,
                fmt::format("a job file must be a regular file of at most {}", format_bytes(limits::job_file_bytes)),
                "name the job's script, settings and sources, not its data");
        }
        std::string text = read_file(argument);
        if (!is_text(text)) {
            const bool is_wide = marked_encoding(text).starts_with("UTF-16");
            throw Error(ErrorKind::foreign, argument,
                        is_wide ? "it is UTF-16, which programs on a cluster do not read" : "it is not text",
                        is_wide ? "convert it: iconv -f UTF-16 -t UTF-8"
                                : "name the job's script, settings and sources");
        }
        if (has_only_carriage_returns(text)) {
            throw Error(ErrorKind::foreign, argument,
                        "its lines end in CR alone, which programs on a cluster do not read",
                        "convert it: tr '\\r' '\\n'");
        }
        named_.push_back(path);
        if (!has(path)) {
            const jobfiles::Syntax syntax = jobfiles::recognise_syntax(argument, text);
            files_.push_back({path, std::move(text), syntax});
        }
    }

    void consider(const FolderEntry& entry, const fs::path& top) {
        std::error_code failure;
        const std::string name(entry.name());
        if (is_passed_over(name) || !entry.is_file() ||
            fs::file_size(entry.path, failure) > limits::found_job_file_bytes || has(entry.path)) {
            return;
        }
        if (entry.is_link()) {
            // A link could lead a prompt to any file of the user's.
            if (!lies_in(fs::canonical(entry.path, failure).string(), top.string()) &&
                jobfiles::recognise_syntax(name, "") != jobfiles::Syntax::plain) {
                links_.emplace_back(entry.path);
            }
            return;
        }
        std::string text;
        try {
            const SearchScope searching;
            text = read_file(entry.path);
        } catch (const Error&) {
            // A folder may hold other people's files.
            return;
        }
        const jobfiles::Syntax syntax = jobfiles::recognise_syntax(name, text);
        if (is_text(text) && !has_only_carriage_returns(text) &&
            (syntax != jobfiles::Syntax::plain || is_source(name) || text.starts_with("#!"))) {
            files_.push_back({entry.path, std::move(text), syntax});
        }
    }

    /// Level by level, so that the limits cut off the deepest files.
    void search(const fs::path& top) {
        std::vector<fs::path> level{top};
        std::size_t seen = 0;
        for (std::size_t depth = 0; depth <= limits::job_folder_depth && !is_cut_short_; ++depth) {
            std::vector<FolderEntry> entries;
            for (const fs::path& folder : std::exchange(level, {})) {
                // One more than is allowed shows that there are more.
                const std::size_t room = limits::job_folder_entries + 1 - seen - entries.size();
                std::ranges::move(FolderReader(folder).next(room), std::back_inserter(entries));
            }
            seen += entries.size();
            is_cut_short_ = seen > limits::job_folder_entries;
            for (const FolderEntry& entry : entries) {
                if (files_.size() >= limits::found_job_files) {
                    is_cut_short_ = true;
                } else if (!entry.is_folder()) {
                    consider(entry, top);
                } else if (!entry.is_link() && !is_passed_over_folder(entry.path)) {
                    level.emplace_back(entry.path);
                }
            }
        }
    }

    std::vector<jobfiles::JobFile> files_;
    std::vector<std::string> named_;
    std::vector<fs::path> bases_;
    std::vector<fs::path> links_;
    bool is_cut_short_ = false;
};

} // namespace

LoadedJobFiles load_job_files(const std::vector<std::string>& arguments) {
    LoadedJobFiles loaded;
    JobFileLoader loader;
    for (const std::string& argument : arguments) {
        try {
            loader.add(argument);
        } catch (const Error& error) {
            loaded.errors.push_back(error);
        }
    }
    loaded.folder = loader.finish();
    return loaded;
}

JobFolder load_sources_around(std::span<const SourcePlace> places) {
    JobFileLoader loader;
    std::set<fs::path> folders;
    for (const SourcePlace& place : places) {
        try {
            // A trace may name any file, and only one that has the same line is shown.
            if (place.text.empty() || !is_file(place.file)) {
                continue;
            }
            JobFileLoader own;
            if (own.add(place.file); file_of_site(own.finish(), place) != nullptr) {
                loader.add(place.file);
                if (const fs::path folder = fs::canonical(place.file).parent_path(); folders.insert(folder).second) {
                    loader.add_sources_in(folder);
                }
            }
        } catch (const Error&) { // NOLINT(bugprone-empty-catch)
            // The trace is read on another machine, or after the sources are gone.
        }
    }
    JobFolder found = loader.finish();
    found.notes.clear();
    return found;
}

} // namespace iosage::advise
