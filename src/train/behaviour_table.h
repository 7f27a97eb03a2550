#pragma once

#include "base/csv_reader.h"
#include "detect/behaviour.h"

/// A job's behaviour as cells of a table, from which any feature can be computed without its log.
namespace iosage::train {

std::vector<std::string> behaviour_columns();
std::vector<std::string> behaviour_cells(const detect::Behaviour& behaviour);

bool has_behaviour_columns(const CsvReader& table);
/// Throws if a column is missing.
detect::Behaviour read_behaviour(const CsvReader& table, const CsvRow& row);

} // namespace iosage::train
