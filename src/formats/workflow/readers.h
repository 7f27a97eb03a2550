#pragma once

#include "base/input_file.h"
#include "formats/workflow/workflow.h"

namespace iosage::workflow {

enum class FileKind : std::uint8_t { wfformat, nextflow, snakemake, snapshots, other };

/// By its content. A file that is damaged or lacks a column is still of its kind, so that its reader can say so.
FileKind kind_of(const InputFile& file);

Workflow read_wfformat(const InputFile& file);
Workflow read_nextflow(const InputFile& file);
/// The benchmark files of one run, one for each job. Their paths tell the rules apart.
Workflow read_snakemake(const std::vector<std::string>& paths);

} // namespace iosage::workflow
