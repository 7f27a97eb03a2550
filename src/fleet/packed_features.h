#pragma once

#include "detect/behaviour.h"
#include "fleet/store.h"

/// What a store keeps of each job for training.
namespace iosage::fleet {

/// Each number that is not 0, as a byte for its place and a little-endian float.
sqlite::Blob pack_numbers(std::span<const double> numbers);
sqlite::Blob pack_behaviour(const detect::Behaviour& behaviour);

std::vector<double> unpack_numbers(std::string_view bytes);
detect::Behaviour unpack_behaviour(std::string_view bytes);

} // namespace iosage::fleet
