#include "export/dump/dump.h"

namespace iosage::exporting {
namespace {

std::unique_ptr<DumpWriter> make_writer(OutputFile& out, const Profile& profile, render::Format format,
                                        DumpContent content) {
    if (format == render::Format::json) {
        return make_json_dump(out, profile, content);
    }
    return format == render::Format::csv ? make_csv_dump(out, profile, content) : make_text_dump(out, profile);
}

/// Returns warnings about what was damaged.
std::vector<std::string> write_segments(DumpWriter& writer, const InputFile& log, Module module,
                                        const DumpOptions& options) {
    darshan::DxtRecord shown;
    const auto begin = [&](const darshan::DxtRecord& trace) {
        shown = trace;
        if (options.rename_host) {
            shown.host = options.rename_host(trace.host);
        }
        writer.begin_trace(shown);
    };
    return darshan::read_dxt(
        log, {module}, {begin, [&](const auto& /*trace*/, const auto& segment) { writer.segment(shown, segment); }});
}

} // namespace

std::vector<std::string> write_dump(OutputFile& out, const Profile& profile, const InputFile* log,
                                    const DumpOptions& options) {
    const bool has_only_totals = profile.resolution == Resolution::totals && options.content == DumpContent::records;
    const DumpContent content = has_only_totals ? DumpContent::totals : options.content;
    const std::unique_ptr<DumpWriter> writer = make_writer(out, profile, options.format, content);
    std::vector<std::string> warnings = profile.warnings;
    for (const Module module : all_modules) {
        const bool is_dxt = dxt_modules.has(module);
        if (!options.modules.has(module) || !profile.present.has(module) ||
            is_dxt != (content == DumpContent::segments)) {
            continue;
        }
        if (content == DumpContent::records) {
            writer->begin_module(module);
            for_each_dumped_record(profile, module, [&](const DumpedRecord& record) { writer->record(record); });
        } else if (is_dxt && log != nullptr) {
            writer->begin_module(module);
            const std::vector<std::string> damage = write_segments(*writer, *log, module, options);
            warnings.insert(warnings.end(), damage.begin(), damage.end());
        } else if (const std::vector<DumpedCounter> totals = dumped_totals(profile, module); !totals.empty()) {
            writer->begin_module(module);
            writer->totals(totals);
        }
    }
    writer->finish(warnings);
    return warnings;
}

} // namespace iosage::exporting
