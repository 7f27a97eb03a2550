#pragma once

#include <string>

/// Temporary files and folders are named for the process that owns them, so that those of a killed one can be removed.
namespace iosage::inline base {

/// A hidden name in the folder that no other thread, process or node uses.
std::string new_draft_path(const std::string& folder);
/// For messages: the path without the drafts among its folders.
std::string without_draft_folders(const std::string& path);
/// Removes the user's drafts whose process has ended. Of another machine's that cannot be told, so those go once
/// nothing in them has changed for a day. It looks at each folder only once.
void remove_abandoned_drafts(const std::string& folder);

/// A name that stands for this process, and whether the process of such a name is known to have ended.
std::string new_owner_name();
bool owner_has_ended(const std::string& name);

/// As for drafts, in a folder that holds nothing but temporary folders, which may wait for weeks for a batch job.
std::string new_scratch_path(const std::string& folder);
void remove_abandoned_scratch(const std::string& folder);

} // namespace iosage::inline base
