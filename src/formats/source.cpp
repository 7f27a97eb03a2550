#include "formats/source.h"

#include <algorithm>
#include <filesystem>

#include "base/input_guard.h"
#include "base/piped_input.h"
#include "base/secrets.h"
#include "base/text.h"
#include "base/units.h"
#include "core/summarise/profile_builder.h"
#include "formats/darshan/header.h"
#include "formats/darshan/log_reader.h"
#include "formats/darshan/text_reader.h"
#include "formats/dftracer/trace.h"
#include "formats/iotrace/file_name.h"
#include "formats/iotrace/trace.h"
#include "formats/recorder/trace.h"
#include "formats/refusal.h"
#include "formats/syscalls/trace.h"
#include "formats/without_secrets.h"

namespace iosage::formats {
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

bool is_system_call_folder(const std::string& path) {
    const Searching searching;
    return syscalls::is_run_folder(path);
}

enum class Content { log, own_trace, parser_text, system_calls, dftracer, recorder };

struct Recognised {
    Content content;
    std::optional<Codec> codec{};
    syscalls::FileKind kind = syscalls::FileKind::other;
};

/// It goes by the name and the first bytes alone, and throws if we cannot read the file.
Recognised recognise(const InputFile& file) {
    if (is_current_log(file.head())) {
        return {Content::log};
    }
    if (iotrace::looks_like_trace(file.head()) || iotrace::has_file_name(file.name())) {
        return {Content::own_trace};
    }
    std::string head(file.head().substr(0, recognition_bytes));
    const std::optional<Codec> codec = whole_file_codec(head);
    // A trace's own reader copes with a file that is cut short within its first bytes.
    if (codec && !has_trace_name(file.name())) {
        RangeStream stored(file);
        InflatingStream inflated(stored, *codec, file.name());
        head = PeekedStream(inflated, recognition_bytes).head();
        if (is_current_log(head) || iotrace::looks_like_trace(head)) {
            return {is_current_log(head) ? Content::log : Content::own_trace, codec};
        }
    }
    if (darshan::looks_like_parser_text(head)) {
        return {Content::parser_text, codec};
    }
    if (const syscalls::FileKind kind = syscalls::kind_of(head); kind != syscalls::FileKind::other) {
        return {Content::system_calls, codec, kind};
    }
    if (dftracer::looks_like_trace(head) || (has_trace_name(file.name()) && file.size() > 0)) {
        return {Content::dftracer, codec};
    }
    if (recorder::is_trace(file.name())) {
        return {Content::recorder};
    }
    throw explain_unreadable(file.name(), head);
}

InputFile unpacked(InputFile file, std::optional<Codec> codec) {
    if (!codec) {
        return file;
    }
    RangeStream stored(file);
    InflatingStream inflated(stored, *codec, file.name());
    return InputFile::spool(file.name(), inflated);
}

Profile read_text(const InputFile& file, std::optional<Codec> codec) {
    RangeStream stored(file);
    if (!codec) {
        return darshan::read_parser_text(stored, file.name());
    }
    InflatingStream inflated(stored, *codec, file.name());
    return darshan::read_parser_text(inflated, file.name());
}

} // namespace

// Every command line enters the program here or in read_profile, so that no output can hold its secrets. Recorder's
// traces and those of system calls have none.
Source::Source(InputFile file) {
    const auto [content, codec, kind] = recognise(file);
    switch (content) {
    case Content::log:
        file_ = unpacked(std::move(file), codec);
        break;
    case Content::own_trace:
        trace_ = without_secrets(iotrace::open_trace(unpacked(std::move(file), codec)));
        break;
    case Content::parser_text:
        is_text_ = true;
        text_codec_ = codec;
        file_ = std::move(file);
        break;
    case Content::system_calls:
        trace_ = syscalls::open_file(std::move(file), kind);
        break;
    case Content::dftracer:
        trace_ = without_secrets(dftracer::open_trace(std::move(file)));
        break;
    case Content::recorder:
        trace_ = recorder::open_trace(file.name());
        break;
    }
}

Source Source::open(const std::string& path) {
    std::error_code ignored;
    if (has_log_name(path) || !std::filesystem::is_directory(path, ignored)) {
        return Source(open_checked(path, recognise));
    }
    if (is_system_call_folder(path)) {
        return Source(syscalls::open_run(path));
    }
    return recorder::is_trace(path) ? Source(recorder::open_trace(path)) : open_parts(trace_parts_in(path), path);
}

Source Source::open_parts(std::vector<std::string> paths, std::string name) {
    if (std::any_of(paths.begin(), paths.end(), iotrace::has_file_name)) {
        std::erase_if(paths, std::not_fn(iotrace::has_file_name));
        return Source(without_secrets(iotrace::open_trace(paths, std::move(name))));
    }
    if (std::all_of(paths.begin(), paths.end(), is_system_call_part)) {
        return Source(syscalls::open_files(paths, std::move(name)));
    }
    return Source(without_secrets(dftracer::open_trace(std::move(paths), std::move(name))));
}

Profile Source::read_profile(ModuleSet wanted, unsigned threads) const {
    if (!file_) {
        return summarise(*trace_, threads);
    }
    Profile profile = is_text_ ? read_text(*file_, text_codec_) : darshan::read_log(*file_, wanted);
    profile.job.command = command_without_secrets(profile.job.command);
    return profile;
}

bool has_log_name(std::string_view path) {
    return path.ends_with(".darshan") || path.ends_with(".darshan.gz") || path.ends_with(".darshan.bz2") ||
           path.ends_with(".darshan_partial");
}

bool is_trace_part(const std::string& path) {
    const Searching searching;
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

} // namespace iosage::formats
