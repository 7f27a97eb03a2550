#pragma once

#include "export/writer.h"
#include "render/format.h"

namespace iosage::exporting {

/// A row for each call or sample, as CSV or Parquet.
std::unique_ptr<Writer> event_table_writer(OutputFile& out, render::Format format, Content content);

} // namespace iosage::exporting
