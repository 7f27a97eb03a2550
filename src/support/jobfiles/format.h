#pragma once

#include <span>
#include <string>
#include <vector>

#include "support/jobfiles/job_file.h"
#include "support/jobfiles/outline.h"
#include "support/jobfiles/text_edit.h"

namespace iosage::jobfiles {

using Edits = std::vector<TextEdit>;
using Names = std::span<const std::string>;

/// How one syntax of settings is read and written. An operation that cannot be done gives no edits.
/// Its caller reads the edited text again, so it need not foresee every value that does not fit.
struct Format {
    Outline (*read)(const JobFile& file);
    Edits (*assign)(const JobFile& file, const Entry& entry, std::string_view value);
    /// `names` lead from `group` to the new key; none of them exists yet.
    Edits (*insert)(const JobFile& file, const Entry& group, Names names, std::string_view value);
    Edits (*remove)(const JobFile& file, const Entry& entry);
};

extern const Format namelist_format;
extern const Format key_value_format;
extern const Format openfoam_format;
extern const Format hints_format;
extern const Format json_format;
extern const Format toml_format;
extern const Format yaml_format;
extern const Format xml_format;

/// Null for a syntax without settings.
const Format* format_of(Syntax syntax);

} // namespace iosage::jobfiles
