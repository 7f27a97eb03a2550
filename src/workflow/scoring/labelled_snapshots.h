#pragma once

#include "workflow/snapshot_file.h"

namespace iosage::workflow {

/// The file itself, or the JSON files directly in a folder.
std::vector<std::string> snapshot_files(const std::string& path);

/// Whether this is a JSON file with annotations, or a folder with one and no labels.csv.
bool holds_labelled_snapshots(const std::string& path);

/// All snapshots, in order. One without an id gets its position, from 1, and an empty label counts as none.
std::vector<StoredSnapshot> load_snapshots(const std::vector<std::string>& paths, std::vector<std::string>& notes);

} // namespace iosage::workflow
