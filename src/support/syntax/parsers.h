#pragma once

#include "support/syntax/tree.h"

namespace iosage::syntax {

/// These fill in the nodes, or the fault.
void parse_python(std::span<Tree* const> trees);
void parse_tokens(Tree& tree);

} // namespace iosage::syntax
