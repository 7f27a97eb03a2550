#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "support/jobfiles/bindings.h"
#include "support/jobfiles/variables.h"

namespace iosage::jobfiles {
namespace {

/// Callers go through a script word by word, so the last script and the last command's variables are kept.
class Expander {
public:
    std::string expand(const JobFile& file, const ScriptCommand& command, std::string_view word) {
        if (!holds(file.text)) {
            read(file);
        }
        if (is_too_long_) {
            return std::string(word);
        }
        if (command_begin_ != command.begin) {
            bindings_ = shell_bindings(text_, script_, script_.index_of(command));
            command_begin_ = command.begin;
        }
        return substitute(bindings_, word, true).value_or("");
    }

private:
    /// A text that is too long to replay is also too long to compare for each word.
    [[nodiscard]] bool holds(const std::string& text) const {
        return (is_too_long_ && text.data() == place_ && text.size() == text_.size()) || text == text_;
    }

    void read(const JobFile& file) {
        script_ = scan_script(file);
        text_ = file.text;
        place_ = file.text.data();
        command_begin_.reset();
        const auto users = std::ranges::count_if(script_.steps, [](const Step& step) {
            const auto has_variable = [](const Word& word) { return contains(word.text, "$"); };
            return std::ranges::any_of(step.command.words, has_variable) ||
                   std::ranges::any_of(step.command.assignments, has_variable);
        });
        is_too_long_ = static_cast<std::size_t>(users) * script_.steps.size() > limits::replayed_commands;
    }

    std::string text_;
    const char* place_ = nullptr;
    Script script_;
    bool is_too_long_ = false;
    std::optional<std::size_t> command_begin_;
    Bindings bindings_;
};

} // namespace

std::string expand_word(const JobFile& file, const ScriptCommand& command, std::string_view text) {
    thread_local Expander expander;
    const bool may_expand = file.syntax == Syntax::shell && contains(text, "$");
    return may_expand ? expander.expand(file, command, text) : std::string(text);
}

} // namespace iosage::jobfiles
