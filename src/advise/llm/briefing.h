#pragma once

#include "advise/llm/io_words.h"

namespace iosage::advise {

/// The parts of a prompt that come from the log and the knowledge. Each is empty or ends in an empty line.
struct Briefing {
    std::string job;
    std::string findings;
    std::string files;
    std::string remedies;
    std::string cards;
};

Briefing brief(const Question& question, const IoWords& words);

} // namespace iosage::advise
