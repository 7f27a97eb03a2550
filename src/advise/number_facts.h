#pragma once

#include <span>

#include "advise/facts.h"

namespace iosage::advise {

struct NumberFact {
    std::string_view name;
    std::optional<double> (*measure)(const Facts&);
};

std::span<const NumberFact> number_facts();
const NumberFact* find_number_fact(std::string_view name);

} // namespace iosage::advise
