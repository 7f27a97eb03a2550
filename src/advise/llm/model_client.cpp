#include "advise/llm/model_client.h"

#include "base/glob.h"
#include "base/text.h"

namespace iosage::advise {

llm::ChatClient open_model_client(const ModelRequest& request, const KnowledgeFiles& knowledge, const Site& site) {
    llm::Endpoint endpoint = llm::resolve_endpoint(request.choice, knowledge);
    if (site.llm_urls && !matches_any(*site.llm_urls, endpoint.url)) {
        throw Error(ErrorKind::usage, endpoint.url, "the site does not allow sending job data there",
                    site.llm_urls->empty() ? "leave out --llm" : "use --llm-url with " + join(*site.llm_urls, " or "));
    }
    return {std::move(endpoint), request.use_cache ? llm::default_cache_folder() : ""};
}

std::string cause_with_subject(const Error& error) {
    return error.subject().empty() ? error.cause() : error.subject() + ": " + error.cause();
}

} // namespace iosage::advise
