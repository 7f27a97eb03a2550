#pragma once

#include "helpers/content/hdf5_type.h"

namespace iosage::content {

/// These cover the type, the shape and the values.
Summary digest_data_set(hid_t data_set, const ReferenceResolver& resolve);
Summary digest_attribute(hid_t attribute, const ReferenceResolver& resolve);

} // namespace iosage::content
