#pragma once

#include "base/input_file.h"
#include "core/profile.h"

namespace iosage::darshan {

/// Reads a 3.x log, leaving the regions of other modules than `wanted` untouched. DXT is streamed by
/// `read_dxt` instead. A damaged region costs only itself, with a warning.
Profile read_log(const InputFile& file, ModuleSet wanted);

/// True if the start of a file holds a line that only darshan-parser prints.
bool looks_like_parser_text(std::string_view head);

/// Reads the output of darshan-parser, --base or --total, as it arrives by mail or paste: quoted with ">",
/// tabs turned to blanks, other lines around it. Where both are present the records win over the totals.
Profile read_parser_text(Stream& text, const std::string& name);

} // namespace iosage::darshan
