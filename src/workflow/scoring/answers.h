#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace iosage::workflow {

/// What one strategy said of one snapshot, before any check.
struct Answer {
    std::string strategy{};
    std::string id{};
    /// Empty for a reply that was no answer.
    std::string predicted{};
    /// As a word, or as a probability, or neither.
    std::string confidence{};
    std::optional<double> probability{};
    std::vector<std::string> key_signals{};
    std::string explanation{};
    std::optional<double> total_tokens{};
    /// "file:line", if it was read.
    std::string place{};
};

/// One JSON object on each line, or a list of them.
std::vector<Answer> read_answers(std::string_view bytes, const std::string& source);

/// One line of such a file.
std::string answer_line(const Answer& answer);

} // namespace iosage::workflow
