#include <fmt/format.h>

#include <algorithm>

#include "base/json_writer.h"
#include "core/summarise/profile_builder.h"
#include "formats/darshan/dxt.h"
#include "formats/inputs/inputs.h"
#include "python/commands.h"
#include "python/recording_frames.h"

namespace iosage::python {
namespace {

struct Recording {
    Profile profile;
    std::optional<KeptEvents> events;
};

void keep_dxt(Recording& recording, const Trace& dxt, const Arguments& arguments, unsigned threads) {
    std::vector<std::string>& warnings = recording.profile.warnings;
    for (std::string& warning : recording.events.emplace().keep(dxt, {}, threads, arguments.check_interrupt).warnings) {
        if (std::ranges::count(warnings, warning) == 0) {
            warnings.push_back(std::move(warning));
        }
    }
}

bool wants_dxt(const Arguments& arguments, const Profile& profile) {
    return arguments.has("events") && profile.present.has_any(dxt_modules);
}

void read_one(Recording& recording, const formats::Source& source, const Arguments& arguments, unsigned threads) {
    if (source.trace() != nullptr && arguments.has("events")) {
        ProfileBuilder counters;
        recording.profile = counters.build(recording.events.emplace().keep(*source.trace(), {counters.observer()},
                                                                           threads, arguments.check_interrupt));
        return;
    }
    recording.profile = source.read_profile(ModuleSet::all(), threads);
    if (source.darshan_log() != nullptr && wants_dxt(arguments, recording.profile)) {
        keep_dxt(recording, *darshan::open_dxt_trace(*source.darshan_log(), recording.profile), arguments, threads);
    }
}

std::string job_json(const Profile& profile) {
    const Job& job = profile.job;
    std::string text;
    JsonWriter json(text);
    json.begin_object().field("source", profile.source).field("command", job.command).field("job_id", job.id);
    json.field("user_id", job.user_id).field("start_time", job.start_time).field("processes", job.processes);
    json.field("runtime_seconds", job.runtime_seconds).field("warnings", profile.warnings);
    json.key("metadata").begin_object();
    for (const auto& [key, value] : job.metadata) {
        json.field(key, value);
    }
    json.end_object().end_object();
    return text;
}

} // namespace

Result read(const Arguments& arguments) {
    const unsigned threads = arguments.settings().threads.value_or(0);
    const formats::InputList inputs = arguments.inputs();
    const auto recording = std::make_shared<Recording>();
    Result result{.errors = inputs.errors};
    if (inputs.paths.size() == 1) {
        read_one(*recording, inputs.open(0), arguments, threads);
    } else if (!arguments.has("merge")) {
        throw usage_error(fmt::format("read takes one job, and {} were given", inputs.paths.size()),
                          "name one, or join a job's processes with merge=True");
    } else {
        formats::MergedInputs merged = formats::read_merged(inputs, ModuleSet::all(), threads);
        if (!merged.profile) {
            throw Error(merged.errors.at(0));
        }
        recording->profile = std::move(*merged.profile);
        result.errors.insert(result.errors.end(), merged.errors.begin(), merged.errors.end());
        if (merged.errors.empty() && wants_dxt(arguments, recording->profile)) {
            keep_dxt(*recording, *formats::open_log_set(inputs.paths, recording->profile.source), arguments, threads);
        }
    }
    result.render = [recording](render::Format /*format*/) { return job_json(recording->profile); };
    for (const Module module : all_modules) {
        if (recording->profile.present.has(module) && !dxt_modules.has(module)) {
            result.tables.emplace_back(info(module).name,
                                       [recording, module] { return counter_frame(recording->profile, module); });
        }
    }
    if (const std::optional<KeptEvents>& events = recording->events) {
        result.tables.emplace_back("events", [recording, &kept = *events] { return kept.frame(); });
    }
    return result;
}

} // namespace iosage::python
