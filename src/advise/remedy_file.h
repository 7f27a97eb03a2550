#pragma once

#include "advise/remedy.h"
#include "base/knowledge_files.h"
#include "base/node.h"

namespace iosage::advise {

/// `stack_where` stands in for a remedy's own `where`.
Remedy read_remedy(const Node& table, std::string_view stack_where, const Node* functions = nullptr);

/// All of knowledge/remedies, in the order in which they are tried.
std::vector<Stack> load_stacks(const KnowledgeFiles& knowledge);

} // namespace iosage::advise
