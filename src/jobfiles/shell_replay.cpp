#include <set>

#include "jobfiles/bindings.h"

namespace iosage::jobfiles {
namespace {

/// Lists of options are searched once for each of their items, so their length is bounded.
constexpr std::size_t option_bytes = 4096;

/// Plays the assignments that lead to one step.
class Replay {
public:
    Replay(std::string_view text, const Script& script, std::size_t target)
        : text_(text), script_(script), target_(target), around_(script.blocks_around(target)) {}

    Bindings run() {
        read_directives();
        const std::size_t end = end_of_replay();
        find_reachable_blocks(end);
        // A function's own assignments come after all that precedes its call.
        for (const bool in_function : {false, true}) {
            for (std::size_t index = 0; index < (in_function ? target_ : end); ++index) {
                if (is_in_own_function_[script_.steps[index].block] == in_function) {
                    play(index);
                }
            }
        }
        forget_what_loops_change();
        return std::move(bindings_);
    }

private:
    void read_directives() {
        const std::size_t end = script_.steps.empty() ? text_.size() : script_.steps.front().command.begin;
        for (std::size_t at = content_start(text_); at < end; at = next_line(text_, at)) {
            const std::string_view line = slice(text_, at, line_end(text_, at));
            if (!line.starts_with("#SBATCH")) {
                continue;
            }
            const std::vector<Step> options = scan_shell(line.substr(1)).steps;
            bool is_list = false;
            for (const Word& word : options.empty() ? std::vector<Word>() : options[0].command.words) {
                if (is_list || word.text.starts_with("--export=")) {
                    read_exported({word.text, word.begin + at + 1, word.end + at + 1});
                }
                is_list = word.text == "--export";
            }
        }
    }

    void read_exported(const Word& list) {
        const std::string_view items = std::string_view(list.text).substr(list.text[0] == '-' ? list.text.find('=') + 1 : 0);
        for (const std::string_view item : split(items.substr(0, option_bytes), ',')) {
            if (const std::string_view name = assigned_name(item); !name.empty()) {
                Binding binding = binding_in(text_, list, name, Binding::Origin::directive);
                binding.literal = binding.value;
                bindings_[std::string(name)] = std::move(binding);
            }
        }
    }

    /// For a step in a function, the function's first call.
    [[nodiscard]] std::size_t end_of_replay() const {
        for (std::size_t block = 0; block < around_.size(); ++block) {
            if (!around_[block] || script_.blocks[block].kind != Block::Kind::function) {
                continue;
            }
            for (std::size_t index = target_ + 1; index < script_.steps.size(); ++index) {
                const std::vector<Word>& words = script_.steps[index].command.words;
                if (!words.empty() && words[0].text == script_.blocks[block].function_name) {
                    return index;
                }
            }
        }
        return target_;
    }

    void find_reachable_blocks(std::size_t end) {
        std::set<std::string_view> called;
        for (std::size_t index = 0; index < end; ++index) {
            const std::vector<Word>& words = script_.steps[index].command.words;
            called.insert(words.empty() ? std::string_view() : words[0].text);
        }
        std::set<std::size_t> decided;
        for (std::size_t index = 0; index < around_.size(); ++index) {
            if (around_[index] && script_.blocks[index].kind == Block::Kind::branch) {
                decided.insert(script_.blocks[index].choice);
            }
        }
        is_reachable_ = around_;
        is_in_own_function_.resize(around_.size());
        for (std::size_t index = 1; index < around_.size(); ++index) {
            const Block& block = script_.blocks[index];
            const bool is_function = block.kind == Block::Kind::function;
            const bool is_passed_by = block.kind == Block::Kind::subshell ||
                                      (block.kind == Block::Kind::branch && decided.contains(block.choice)) ||
                                      (is_function && !called.contains(block.function_name));
            is_reachable_[index] = around_[index] || (is_reachable_[block.parent] && !is_passed_by);
            is_in_own_function_[index] = is_in_own_function_[block.parent] || (is_function && around_[index]);
        }
    }

    void play(std::size_t index) {
        const Step& step = script_.steps[index];
        if (!is_reachable_[step.block] || step.runs_apart) {
            return;
        }
        index_ = index;
        const bool shares_chain = target_ < script_.steps.size() && script_.steps[target_].chain == step.chain;
        is_certain_ = around_[step.block] && (!step.follows_in_chain || shares_chain);
        const std::vector<Word>& words = step.command.words;
        if (words.empty()) {
            for (const Word& word : step.command.assignments) {
                assign(word);
            }
            return;
        }
        std::string flags;
        for (const Word& word : std::span(words).subspan(1)) {
            if (words[0].text == "set") {
                set_option(word.text, flags);
            } else if (word.text.starts_with('-') || word.text.starts_with('+')) {
                flags += flags.size() < option_bytes ? word.text : "";
            } else {
                declare(words[0].text, flags, word);
            }
        }
    }

    void set_option(const std::string& word, std::string& previous) {
        const std::string& flags = word == "allexport" ? previous : word;
        if (word == "allexport" || (is_one_of(word[0], "-+") && contains(word, "a"))) {
            exports_all_ = flags.starts_with('-');
        }
        previous = word;
    }

    void declare(const std::string& command, const std::string& flags, const Word& word) {
        const bool is_declaration = command == "export" || command == "declare" || command == "typeset" ||
                                    command == "readonly" || command == "local";
        if (contains(flags, "f") || (command == "local" && !is_in_own_function_[script_.steps[index_].block])) {
            return;
        }
        if (is_declaration) {
            const bool assigns = !assigned_name(word.text).empty();
            Binding& binding = assigns ? assign(word) : bindings_[word.text];
            if (command == "export" || contains(flags, "x")) {
                binding.exported = !contains(flags, command == "export" ? "n" : "+x");
                binding.is_export_certain = binding.is_export_certain || is_certain_;
            }
        } else if (command == "unset" && !is_certain_) {
            Binding& binding = bindings_[word.text];
            binding.literal.reset();
            binding.is_certain = false;
        } else if (command == "unset" || command == "read" || command == "for") {
            bindings_.erase(word.text);
        }
    }

    Binding& assign(const Word& word) {
        const std::string name(assigned_name(word.text));
        Binding binding = binding_in(text_, word, name, Binding::Origin::shell);
        Binding& old = bindings_[name];
        binding.step = index_;
        binding.is_certain = binding.is_certain && is_certain_;
        binding.exported = old.exported || exports_all_;
        binding.is_export_certain = old.is_export_certain || exports_all_;
        binding.literal = literal_of(text_, binding, bindings_);
        return old = std::move(binding);
    }

    /// An assignment after the step comes before it in the loop's next round.
    void forget_what_loops_change() {
        std::vector<bool> repeats(around_.size());
        for (std::size_t index = 1; index < around_.size(); ++index) {
            const Block& block = script_.blocks[index];
            repeats[index] = repeats[block.parent] || (around_[index] && block.kind == Block::Kind::loop);
        }
        for (std::size_t index = target_ + 1; index < script_.steps.size(); ++index) {
            const ScriptCommand& command = script_.steps[index].command;
            if (!repeats[script_.steps[index].block] || (!command.words.empty() && command.words[0].text != "export")) {
                continue;
            }
            for (const Word& word : command.words.empty() ? command.assignments : command.words) {
                const auto found = bindings_.find(assigned_name(word.text));
                if (found != bindings_.end() && !(found->second.origin == Binding::Origin::shell &&
                                                  repeats[script_.steps[found->second.step].block])) {
                    found->second.literal.reset();
                    found->second.is_certain = false;
                }
            }
        }
    }

    std::string_view text_;
    const Script& script_;
    std::size_t target_;
    std::vector<bool> around_;
    std::vector<bool> is_reachable_;
    std::vector<bool> is_in_own_function_;
    Bindings bindings_;
    bool exports_all_ = false;
    std::size_t index_ = 0;
    bool is_certain_ = false;
};

} // namespace

Bindings shell_bindings(std::string_view text, const Script& script, std::size_t index) {
    return Replay(text, script, index).run();
}

} // namespace iosage::jobfiles
