#include "formats/recorder/trace.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "formats/recorder/folder.h"
#include "formats/recorder/header.h"
#include "formats/recorder/parquet_trace.h"
#include "formats/recorder/raw_trace.h"
#include "formats/recorder/text_trace.h"

namespace iosage::recorder {
namespace {

/// A trace's folder holds little else, and another folder may hold millions of files.
constexpr std::size_t entries_tried = 64;
constexpr std::size_t files_tried = 4;

struct Form {
    std::unique_ptr<Trace> (*open)(const std::string&);
    std::string path;
};

template <class Test> bool any_of_first(std::vector<std::string> files, Test test) {
    files.resize(std::min(files.size(), files_tried));
    return std::ranges::any_of(files, test);
}

bool has_rank_text(const std::string& folder) {
    std::vector<std::string> files = files_in(folder, {".txt"}, entries_tried);
    std::erase_if(files, [](const std::string& file) { return !rank_of_file(file); });
    return any_of_first(files, is_rank_text);
}

/// The mark alone could start a text file; the version's high byte could not follow it there.
bool is_single_file(const std::string& path) {
    const InputFile file = InputFile::open(path);
    return file.head().starts_with(Sections::single_file_mark) && file.size() >= 12 && file.head()[11] == '\0';
}

std::optional<Form> form_of_folder(const std::string& folder) {
    if (const std::string file = path_in(folder, "recorder.dat"); is_file(file)) {
        return Form{open_raw_trace, file};
    }
    if (is_file(path_in(folder, "recorder.mt")) || is_old_trace(folder)) {
        return Form{open_raw_trace, folder};
    }
    for (const std::string& place : {path_in(folder, "_text"), folder}) {
        if (is_folder(place) && has_rank_text(place)) {
            return Form{open_text_trace, place};
        }
    }
    // Opening it says that the header is missing.
    if (is_file(path_in(folder, "recorder.ts")) || is_file(path_in(folder, "0.cst"))) {
        return Form{open_raw_trace, folder};
    }
    if (any_of_first(files_in(folder, {".parquet"}, entries_tried), is_parquet_of_calls)) {
        return Form{open_parquet_trace, folder};
    }
    return std::nullopt;
}

std::optional<Form> form_of(const std::string& path) {
    if (is_folder(path)) {
        return form_of_folder(path);
    }
    if (!is_file(path)) {
        return std::nullopt;
    }
    if (base_name(path) == "recorder.mt") {
        const std::string folder = std::filesystem::path(path).parent_path();
        return Form{open_raw_trace, folder.empty() ? "." : folder};
    }
    if (base_name(path) == "recorder.dat" || is_single_file(path)) {
        return Form{open_raw_trace, path};
    }
    if (is_parquet_of_calls(path)) {
        return Form{open_parquet_trace, path};
    }
    return is_rank_text(path) ? std::optional(Form{open_text_trace, path}) : std::nullopt;
}

} // namespace

bool is_trace(const std::string& path) {
    try {
        return form_of(path).has_value();
    } catch (const Error&) {
        return false;
    }
}

std::unique_ptr<Trace> open_trace(const std::string& path) {
    if (::access(path.c_str(), R_OK) != 0) {
        throw system_error(path, "open", errno);
    }
    if (const auto form = form_of(path)) {
        return form->open(form->path);
    }
    throw Error(ErrorKind::foreign, path, "not a Recorder trace",
                "give the folder that holds recorder.mt or recorder.dat, its _text folder, or WisIO's Parquet files");
}

} // namespace iosage::recorder
