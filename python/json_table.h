#pragma once

#include <tuple>

#include "python/commands.h"

namespace iosage::python {

/// A name, a kind, and the path of the value from the row. Each "../" before that goes up to the previous "*",
/// or to the document; "#" is the key that the "*" stands for.
using ColumnSource = std::tuple<std::string, char, std::string>;

/// A table from the results' JSON, so that the two cannot differ. In `rows`, as in "findings/*", a "*" stands for
/// each member of an array or object; an empty path makes a row of each result.
Frame json_table(const std::vector<std::shared_ptr<Result>>& results, const std::string& rows,
                 const std::vector<ColumnSource>& columns);

} // namespace iosage::python
