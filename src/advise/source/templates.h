#pragma once

#include "advise/source/checks.h"
#include "advise/source/splicer.h"

namespace iosage::advise {

/// Fills in a rewrite's code: facts, parts, modules and new names. The new names are kept in `found`.
std::string fill_code(std::string_view code, Found& found, Splicer& splicer);

} // namespace iosage::advise
