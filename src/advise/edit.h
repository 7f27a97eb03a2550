#pragma once

#include "advise/job_setup.h"

namespace iosage::advise {

/// Empty if the bytes change nothing, overlap, or break a file that was sound.
std::optional<Edit> make_edit(const jobfiles::JobFile& file, std::string_view key, std::string_view old_value,
                              std::string_view new_value, std::vector<jobfiles::TextEdit> bytes);

/// Where edits of a file each add a group, gives the first of them the bytes of all, with each group added once.
void share_new_groups(std::vector<Edit>& edits, const JobFolder& folder);

/// Makes edits that share a line show that line with all their changes.
void show_together(std::vector<Edit>& edits, const JobFolder& folder);

bool any_overlap(std::span<const jobfiles::TextEdit> edits);

/// The fault that the edits would bring into a file that has none.
std::optional<jobfiles::SyntaxFault> fault_after(const jobfiles::JobFile& file,
                                                 std::span<const jobfiles::TextEdit> edits);

} // namespace iosage::advise
