#pragma once

#include "diagnose/diagnoser.h"
#include "fleet/stats.h"
#include "render/document.h"

namespace iosage::fleet {

/// What to tell one user about one application. It holds nothing of other users' jobs. Where the logs are still there,
/// they are diagnosed again, for the change that fits them.
render::Document conversation_page(const UsageGroup& conversation, const Store& store,
                                   const diagnose::Diagnoser& diagnoser);

/// "ann-wrf.exe", in characters that every file system and mail program takes.
std::string page_name(const UsageGroup& conversation);

/// From an option's value.
render::Format page_format(std::string_view option, const std::string& text);

struct WrittenPage {
    std::string user;
    std::string application;
    std::string path;
};

/// A file for each conversation whose user is known, as HTML, Markdown or text. They appear together or not at all.
std::vector<WrittenPage> write_pages(const Stats& stats, const Store& store, const diagnose::Diagnoser& diagnoser,
                                     const std::string& folder, render::Format format);

} // namespace iosage::fleet
