#pragma once

#include "export/dump/dump_writer.h"

namespace iosage::exporting {

struct DumpOptions {
    render::Format format = render::Format::text;
    DumpContent content = DumpContent::records;
    ModuleSet modules = ModuleSet::all();
    /// If set, it gives the name to print for the host of a DXT record, which the profile does not hold.
    std::function<std::string(std::string_view)> rename_host{};
};

/// Writes a job's records and returns all warnings about it. Segments are streamed from `log`.
std::vector<std::string> write_dump(OutputFile& out, const Profile& profile, const InputFile* log,
                                    const DumpOptions& options);

} // namespace iosage::exporting
