#pragma once

#include "base/input_file.h"
#include "formats/workflow/workflow.h"

#include <string>
#include <vector>

namespace iosage::workflow {

/// `head` is the file's start, decoded. A file that is damaged or lacks a column still passes, so that its reader can
/// say so.
bool is_wfformat(const InputFile& file, std::string_view head);
bool holds_snapshots(const InputFile& file, std::string_view head);
bool is_snakemake(const InputFile& file, std::string_view head);
bool is_nextflow(std::string_view head);
bool is_nextflow_report(std::string_view head);

Workflow read_wfformat(const InputFile& file);
Workflow read_nextflow(const InputFile& file);
/// The page that `nextflow run -with-report` writes.
Workflow read_nextflow_report(const InputFile& file);
/// The benchmark files of one run, one for each job. Their paths tell the rules apart.
Workflow read_snakemake(const std::vector<std::string>& paths);

/// Throws if a file holds too many tasks, or too many of what else an Index counts.
void check_count(std::size_t count, std::string_view things, std::string_view source);

/// Appends " #2", " #3" and so on to an id that an earlier task has. Failed attempts keep theirs.
void make_ids_unique(std::vector<Task>& tasks);

/// The folder that all paths lie in, with its closing slash. Empty if they have none in common.
std::string common_folder(const std::vector<std::string>& paths);

/// Less extensions such as .tsv and .benchmark.txt.
std::string_view without_extensions(std::string_view path);

struct GuessedRules {
    /// One for each path.
    std::vector<std::string> rules;
    /// Names a choice that the paths leave open, and says how it was made. Empty if there is none.
    std::string doubt{};
};

/// The rule that each benchmark file belongs to, as far as the paths of all of them tell.
GuessedRules rules_of(const std::vector<std::string>& paths);

} // namespace iosage::workflow
