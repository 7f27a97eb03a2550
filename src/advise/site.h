#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advise/remedy.h"
#include "base/node.h"
#include "core/file_system.h"

namespace iosage::advise {

/// What a site's support team knows about its machine.
struct Site {
    std::string mpi;
    std::optional<double> ranks_per_node;
    std::string local_scratch;
    std::vector<SiteFileSystem> file_systems;
    /// Patterns for the ids of remedies and the names of settings.
    std::vector<std::string> banned;
    /// Patterns for where a prompt may go; without them, anywhere.
    std::optional<std::vector<std::string>> llm_urls;
    Stack own;

    /// The one with the longest path that holds the file.
    [[nodiscard]] const SiteFileSystem* file_system_of(std::string_view path) const;
    [[nodiscard]] bool bans(std::string_view name) const;
    [[nodiscard]] bool bans(const Remedy& remedy) const;
};

/// Reads [site] and [[remedy]] of a site file. The profiles that it names count from its `folder`.
Site read_site(const Node& root, const std::string& folder = "");

} // namespace iosage::advise
