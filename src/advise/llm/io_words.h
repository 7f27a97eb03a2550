#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "advise/llm/question.h"

namespace iosage::advise {

/// The words that bear on a job's I/O, and so may be sent to a model: those of knowledge/prompt/io-words.txt, of the
/// remedies, and of the paths in the log. A secret in whatever form is none of them.
class IoWords {
public:
    IoWords(const Question& question, const KnowledgeFiles& knowledge);

    /// Adds the runs of letters and digits in a text.
    void add(std::string_view text);

    /// Whether a text has only such words, single letters, numbers that are too plain to be a secret, uses of
    /// variables, and signs.
    [[nodiscard]] bool cover(std::string_view text) const;
    /// Whether it has at least one such word.
    [[nodiscard]] bool occur_in(std::string_view text) const;

private:
    [[nodiscard]] bool has(std::string_view word) const;

    std::unordered_set<std::string> words_;
};

/// The runs of `is_word_byte`.
std::vector<std::string_view> words_in(std::string_view text);

/// Those with few digits apart from zeros at the end, and sizes in whole blocks; with a short unit or exponent.
bool is_plain_number(std::string_view word);

/// The names in $NAME and ${NAME}.
std::vector<std::string_view> variables_in(std::string_view text);

} // namespace iosage::advise
