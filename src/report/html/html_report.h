#pragma once

#include <string>

#include "app/diagnose/diagnoser.h"
#include "explore/exploration.h"

namespace iosage {

/// One page that needs no other file and no network. It starts with the diagnosis if there is one (it may be
/// null), and otherwise with the exploration's findings.
std::string render_html(const JobReport* report, const Exploration& exploration);

} // namespace iosage
