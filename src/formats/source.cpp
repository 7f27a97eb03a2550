#include "formats/source.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "base/units.h"
#include "formats/darshan/header.h"
#include "formats/darshan/log_reader.h"
#include "formats/darshan/text_reader.h"
#include "formats/dftracer/trace.h"
#include "formats/iotrace/file_name.h"
#include "formats/iotrace/trace.h"
#include "formats/recorder/trace.h"
#include "formats/refusal.h"
#include "formats/syscalls/trace.h"
#include "summarise/profile_builder.h"

namespace iosage {
namespace {

/// Room for the words of a mail before the pasted text starts.
constexpr std::size_t recognition_bytes = 16 * KiB;

std::optional<Codec> whole_file_codec(std::string_view head) {
    if (head.starts_with("\x1F\x8B")) {
        return Codec::gzip;
    }
    return head.starts_with("BZh") ? std::optional(Codec::bzip2) : std::nullopt;
}

bool is_current_log(std::string_view head) {
    return darshan::has_magic(head) && !head.starts_with("2.");
}

std::vector<std::string> trace_parts_in(const std::string& folder) {
    std::vector<std::string> paths;
    std::error_code failure;
    for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
        if (!entry.path().filename().native().starts_with('.') && entry.is_regular_file(failure) &&
            is_trace_part(entry.path())) {
            paths.push_back(entry.path());
        }
    }
    if (paths.empty()) {
        throw Error(ErrorKind::not_found, folder, "the folder holds no trace", "check the path");
    }
    std::sort(paths.begin(), paths.end());
    return paths;
}

bool has_trace_name(std::string_view path) {
    return path.ends_with(".pfw") || path.ends_with(".pfw.gz");
}

/// JSON is one process's only under its id; by another name it is a whole trace.
bool is_system_call_part(const std::string& path) {
    try {
        const syscalls::FileKind kind = has_trace_name(path) ? syscalls::FileKind::other : syscalls::examine(path).kind;
        return kind == syscalls::FileKind::raw_calls ||
               (kind == syscalls::FileKind::json_calls && is_digit(base_name(path)[0]));
    } catch (const Error&) {
        return false;
    }
}

} // namespace

Source::Source(InputFile file) {
    if (is_current_log(file.head())) {
        file_ = std::move(file);
        return;
    }
    if (iotrace::looks_like_trace(file.head()) || iotrace::has_file_name(file.name())) {
        trace_ = iotrace::open_trace(std::move(file));
        return;
    }
    std::string head(file.head().substr(0, recognition_bytes));
    text_codec_ = whole_file_codec(head);
    // A trace's own reader copes with a file that is cut short within its first bytes.
    if (text_codec_ && !has_trace_name(file.name())) {
        RangeStream stored(file);
        InflatingStream inflated(stored, *text_codec_, file.name());
        PeekedStream content(inflated, recognition_bytes);
        if (is_current_log(content.head())) {
            file_ = InputFile::spool(file.name(), content);
            return;
        }
        if (iotrace::looks_like_trace(content.head())) {
            trace_ = iotrace::open_trace(InputFile::spool(file.name(), content));
            return;
        }
        head = content.head();
    }
    if (darshan::looks_like_parser_text(head)) {
        is_text_ = true;
        file_ = std::move(file);
    } else if (const syscalls::FileKind kind = syscalls::kind_of(head); kind != syscalls::FileKind::other) {
        trace_ = syscalls::open_file(std::move(file), kind);
    } else if (dftracer::looks_like_trace(head) || (has_trace_name(file.name()) && file.size() > 0)) {
        trace_ = dftracer::open_trace(std::move(file));
    } else if (recorder::is_trace(file.name())) {
        trace_ = recorder::open_trace(file.name());
    } else {
        throw explain_unreadable(file.name(), head);
    }
}

Source Source::open(const std::string& path) {
    std::error_code ignored;
    if (has_log_name(path) || !std::filesystem::is_directory(path, ignored)) {
        return Source(InputFile::open(path));
    }
    if (syscalls::is_run_folder(path)) {
        return Source(syscalls::open_run(path));
    }
    return recorder::is_trace(path) ? Source(recorder::open_trace(path)) : open_parts(trace_parts_in(path), path);
}

Source Source::open_parts(std::vector<std::string> paths, std::string name) {
    if (std::any_of(paths.begin(), paths.end(), iotrace::has_file_name)) {
        std::erase_if(paths, std::not_fn(iotrace::has_file_name));
        return Source(iotrace::open_trace(paths, std::move(name)));
    }
    if (std::all_of(paths.begin(), paths.end(), is_system_call_part)) {
        return Source(syscalls::open_files(paths, std::move(name)));
    }
    return Source(dftracer::open_trace(std::move(paths), std::move(name)));
}

Profile Source::read_profile(ModuleSet wanted, unsigned threads) const {
    if (!file_) {
        return summarise(*trace_, threads);
    }
    if (!is_text_) {
        return darshan::read_log(*file_, wanted);
    }
    RangeStream stored(*file_);
    if (!text_codec_) {
        return darshan::read_parser_text(stored, file_->name());
    }
    InflatingStream inflated(stored, *text_codec_, file_->name());
    return darshan::read_parser_text(inflated, file_->name());
}

bool has_log_name(std::string_view path) {
    return path.ends_with(".darshan") || path.ends_with(".darshan.gz") || path.ends_with(".darshan.bz2") ||
           path.ends_with(".darshan_partial");
}

bool is_trace_part(const std::string& path) {
    if (has_trace_name(path) || iotrace::has_file_name(path) || has_log_name(path)) {
        return !has_log_name(path);
    }
    if (is_system_call_part(path)) {
        return true;
    }
    try {
        const Source source = Source(InputFile::open(path));
        return source.trace() != nullptr && source.trace()->info().format.starts_with("DFTracer");
    } catch (const Error&) {
        return false;
    }
}

} // namespace iosage
