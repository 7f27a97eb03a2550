#pragma once

#include "export/writer.h"
#include "report/format.h"

namespace iosage {

/// A row for each call or sample, as CSV or Parquet.
std::unique_ptr<exporting::Writer> event_table_writer(OutputFile& out, Format format, exporting::Content content);

} // namespace iosage
