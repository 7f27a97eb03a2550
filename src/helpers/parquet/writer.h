#pragma once

namespace iosage::parquet_protocol {

/// Returns the exit status.
int write_table();

} // namespace iosage::parquet_protocol
