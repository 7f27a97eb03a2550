#include "tune/temporary_trace.h"

#include "base/paths.h"
#include "detect/file_use.h"
#include "formats/source.h"
#include "trace/launch/traced_run.h"

namespace iosage::tune {

TemporaryTrace trace_in_passing(ProgramStart start, const std::string& folder,
                                const std::function<Termination(ProgramStart)>& run) {
    const launch::RunResult result = launch::run_traced({std::move(start), folder, false, run});
    if (result.obstacle || result.files.empty()) {
        return {std::nullopt, result.obstacle ? result.obstacle->what() : "iosage itself was started as a rank"};
    }
    try {
        return {formats::Source::open_parts(result.files, "the traced run").read_profile(diagnosed_modules), ""};
    } catch (const Error& error) {
        return {std::nullopt, error.cause()};
    }
}

void move_files(Profile& profile, const std::string& from, const std::string& to) {
    NameTable moved;
    profile.names.for_each([&](RecordId id, std::string_view name) { moved.add(id, move_paths(name, from, to)); });
    profile.names = std::move(moved);
    profile.job.command = move_paths(profile.job.command, from, to);
}

} // namespace iosage::tune
