#pragma once

#include "diagnose/diagnoser.h"

namespace iosage::diagnose {

/// The diagnosis above the charts of its exploration, which the report must have.
std::string render_html(const JobReport& report);

} // namespace iosage::diagnose
