#pragma once

#include <variant>

#include "support/jobfiles/job_file.h"
#include "support/jobfiles/text_edit.h"

namespace iosage::advise {

/// The smallest edit that turns a quoted text of the file into another, or else why there is none.
/// A quotation may differ from the file in its line endings and, within one line, in its spacing.
std::variant<jobfiles::TextEdit, std::string> locate_change(const jobfiles::JobFile& file, std::string_view old_text,
                                                            std::string_view new_text);

} // namespace iosage::advise
