#pragma once

#include "advise/llm/consultant.h"

namespace iosage::advise {

/// The client for the chosen model, with its cache. Throws if there is none, or the site forbids its address.
llm::ChatClient open_model_client(const ModelRequest& request, const KnowledgeFiles& knowledge, const Site& site);

/// "subject: cause", for a failure that is reported instead of thrown.
std::string cause_with_subject(const Error& error);

} // namespace iosage::advise
