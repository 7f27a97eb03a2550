#pragma once

#include "advise/remedy.h"
#include "base/knowledge_files.h"
#include "base/node.h"

namespace iosage::advise {

/// `stack_where` stands in for a remedy's own `where`.
Remedy read_remedy(const Node& table, std::string_view stack_where, const Node* functions = nullptr);

/// The files of knowledge/remedies, in the order in which they are tried. code-edits.toml takes as long to read as
/// many logs do, and is of use only with a trace's call sites.
std::vector<Stack> load_stacks(const KnowledgeFiles& knowledge, bool with_code_edits = false);

} // namespace iosage::advise
