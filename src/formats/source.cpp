#include "formats/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/folders.h"
#include "base/input_file.h"
#include "base/secrets.h"
#include "base/text.h"
#include "core/summarise/profile_builder.h"

namespace iosage::formats {
namespace {

/// The same trace, with the secrets removed from the command lines of the job and of its processes.
class CleanTrace final : public Trace {
public:
    explicit CleanTrace(std::unique_ptr<Trace> trace) : trace_(std::move(trace)) {
        info_ = trace_->info();
        info_.job.command = command_without_secrets(info_.job.command);
    }

    [[nodiscard]] std::vector<std::string> files() const override { return trace_->files(); }
    [[nodiscard]] std::size_t part_count() const override { return trace_->part_count(); }

    PartReport read_part(std::size_t part, Catalogue& catalogue, const EventSink& sink) const override {
        PartReport report = trace_->read_part(part, catalogue, sink);
        report.first_bad_line = command_without_secrets(report.first_bad_line);
        return report;
    }

    [[nodiscard]] std::vector<ProcessLifetime> processes() const override {
        std::vector<ProcessLifetime> lifetimes = trace_->processes();
        // Ranks and forks repeat their command.
        std::unordered_map<std::string, std::string> cleaned;
        for (ProcessLifetime& lifetime : lifetimes) {
            const auto [entry, is_new] = cleaned.try_emplace(lifetime.command);
            if (is_new) {
                entry->second = command_without_secrets(lifetime.command);
            }
            lifetime.command = entry->second;
        }
        return lifetimes;
    }

private:
    std::unique_ptr<Trace> trace_;
};

const InputFormat& format_of_job(const InputFile& file) {
    const InputFormat* format = recognise(file, job_contents);
    if (format == nullptr) {
        throw explain_unreadable(file);
    }
    return *format;
}

} // namespace

Source::Source(InputFile file) : format_(&format_of_job(file)) {
    InputFile readable = format_->inflates ? std::move(file) : unpacked(std::move(file));
    const std::string name = readable.name();
    if (format_->read_profile != nullptr) {
        file_ = std::move(readable);
    } else if (format_->open_files != nullptr) {
        keep(format_->open_files({LazyFile(std::move(readable))}, name));
    } else {
        keep(format_->open_path(name));
    }
}

Source::Source(const InputFormat& format, std::unique_ptr<Trace> trace) : format_(&format) {
    keep(std::move(trace));
}

// Every command line enters the program here or in read_profile, so that no output can hold its secrets.
void Source::keep(std::unique_ptr<Trace> trace) {
    trace_ = format_->has_command_lines ? std::make_unique<CleanTrace>(std::move(trace)) : std::move(trace);
}

Source Source::open(const std::string& path) {
    if (has_log_name(path) || !is_folder(path)) {
        return Source(open_checked(path, format_of_job));
    }
    if (const InputFormat* format = recognise_folder(path)) {
        return {*format, format->open_path(path)};
    }
    return open_parts(files_in(path), path);
}

Source Source::open_parts(std::vector<std::string> paths, std::string name) {
    const InputFormat* format = format_of_parts(paths);
    if (format == nullptr) {
        throw Error(ErrorKind::not_found, name, "the folder holds no trace", "check the path");
    }
    const auto others =
        std::ranges::stable_partition(paths, [&](const std::string& path) { return is_part_of(*format, path); });
    auto trace = format->open_files(std::vector<LazyFile>(paths.begin(), others.begin()), std::move(name));
    if (const auto other = std::ranges::find_if(others, is_trace_part); other != others.end()) {
        trace->add_warning(fmt::format("the folder is read as {}, so files of other traces, such as {}, are left out",
                                       format->name, base_name(*other)));
    }
    return {*format, std::move(trace)};
}

Profile Source::read_profile(ModuleSet wanted, unsigned threads) const {
    if (!file_) {
        return summarise(*trace_, threads);
    }
    Profile profile = format_->read_profile(*file_, wanted);
    profile.job.command = command_without_secrets(profile.job.command);
    return profile;
}

} // namespace iosage::formats
