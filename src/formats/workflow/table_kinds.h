#pragma once

#include "formats/workflow/table_reader.h"

namespace iosage::workflow {

const TableKind& nextflow_table();
/// Its header's names are also the keys of a benchmark in JSON.
const TableKind& snakemake_table();

/// Whether a text starts, after any blanks, as a JSON table or list does.
bool starts_as_json(std::string_view text);

} // namespace iosage::workflow
