#pragma once

#include "support/jobfiles/format.h"

namespace iosage::jobfiles {

/// Reads with pugixml, as ADIOS2 does.
/// An element's members are its attributes, then its elements. `key_end` is the end of its last attribute.
Outline scan_xml(const JobFile& file);

} // namespace iosage::jobfiles
