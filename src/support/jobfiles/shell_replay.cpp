#include <set>

#include "support/jobfiles/bindings.h"
#include "support/jobfiles/script.h"

namespace iosage::jobfiles {
namespace {

/// A command's options are searched once for each of its words, so their length is bounded.
constexpr std::size_t option_bytes = 4096;

/// Plays the assignments that lead to one step.
class Replay {
public:
    Replay(std::string_view text, const Script& script, std::size_t target)
        : text_(text), script_(script), target_(target), around_(script.blocks_around(target)) {}

    Bindings run() {
        read_directives();
        find_reachable_blocks();
        const std::size_t end = end_of_replay();
        // A function's own assignments come after all that precedes its call.
        for (const bool in_function : {false, true}) {
            for (std::size_t index = 0; index < (in_function ? target_ : end); ++index) {
                const std::size_t function = function_of_[script_.steps[index].block];
                if (around_[function] && (function != 0) == in_function) {
                    play_with_calls(index);
                }
            }
        }
        forget_what_changes_later(end);
        return std::move(bindings_);
    }

private:
    void read_directives() {
        for (const DirectiveList& list : directive_lists(text_, script_)) {
            for (const std::string_view item : list_items(list.word)) {
                if (const std::string_view name = assigned_name(item); !name.empty()) {
                    Binding binding = binding_in(text_, list.word, name, Binding::Origin::directive);
                    binding.literal = literal_of(text_, binding, {});
                    bindings_[std::string(name)] = std::move(binding);
                }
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

    void find_reachable_blocks() {
        std::set<std::size_t> decided;
        for (std::size_t index = 0; index < around_.size(); ++index) {
            if (around_[index] && script_.blocks[index].kind == Block::Kind::branch) {
                decided.insert(script_.blocks[index].choice);
            }
        }
        is_reachable_ = around_;
        function_of_.resize(around_.size());
        for (std::size_t index = 1; index < around_.size(); ++index) {
            const Block& block = script_.blocks[index];
            const bool is_passed_by = block.kind == Block::Kind::subshell ||
                                      (block.kind == Block::Kind::branch && decided.contains(block.choice));
            is_reachable_[index] = around_[index] || (is_reachable_[block.parent] && !is_passed_by);
            function_of_[index] = block.kind == Block::Kind::function ? index : function_of_[block.parent];
        }
        for (std::size_t index = 0; index < script_.steps.size(); ++index) {
            if (const std::size_t function = function_of_[script_.steps[index].block]; !around_[function]) {
                bodies_[script_.blocks[function].function_name].push_back(index);
            }
        }
    }

    [[nodiscard]] bool is_in_own_function(std::size_t index) const {
        const std::size_t function = function_of_[script_.steps[index].block];
        return function != 0 && around_[function];
    }

    /// A function's assignments happen where it is called. Each is played once, so that recursion ends.
    void play_with_calls(std::size_t first) {
        std::set<std::string_view> called;
        for (std::vector<std::size_t> pending{first}; !pending.empty();) {
            const std::size_t index = pending.back();
            pending.pop_back();
            const Step& step = script_.steps[index];
            if (!is_reachable_[step.block] || step.runs_apart) {
                continue;
            }
            play(index);
            const auto body = step.command.words.empty() ? bodies_.end() : bodies_.find(step.command.words[0].text);
            if (body != bodies_.end() && called.insert(body->first).second) {
                pending.insert(pending.end(), body->second.rbegin(), body->second.rend());
            }
        }
    }

    void play(std::size_t index) {
        const Step& step = script_.steps[index];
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
            exports_all_ = flags.starts_with('-') || (exports_all_ && !is_certain_);
            surely_exports_all_ = flags.starts_with('-') && (surely_exports_all_ || is_certain_);
        }
        previous = word;
    }

    void declare(const std::string& command, const std::string& flags, const Word& word) {
        if (contains(flags, "f") || (command == "local" && !is_in_own_function(index_))) {
            return;
        }
        if (is_among(command, "export declare typeset readonly local")) {
            const bool assigns = !assigned_name(word.text).empty();
            Binding& binding = assigns ? assign(word) : bindings_[word.text];
            if (command == "export" || contains(flags, "x")) {
                set_exported(binding, !contains(flags, command == "export" ? "n" : "+x"));
            }
        } else if (command == "unset" && !is_certain_) {
            Binding& binding = bindings_[word.text];
            binding.literal.reset();
            binding.is_certain = binding.is_export_certain = false;
        } else if (command == "unset") {
            bindings_[word.text] = {.export_step = index_};
        } else if (command == "read" || command == "for") {
            // The value is unknown, but an export lasts.
            Binding& binding = bindings_[word.text];
            binding = {.exported = binding.exported || exports_all_,
                       .is_export_certain = binding.is_export_certain,
                       .export_step = binding.export_step,
                       .has_unknown_value = true};
        }
    }

    void set_exported(Binding& binding, bool exports) const {
        binding.exported = exports || (binding.exported && !is_certain_);
        binding.is_export_certain = exports && (binding.is_export_certain || is_certain_);
        binding.export_step = is_certain_ ? index_ : binding.export_step;
    }

    Binding& assign(const Word& word) {
        const std::string name(assigned_name(word.text));
        Binding binding = binding_in(text_, word, name, Binding::Origin::shell);
        Binding& old = bindings_[name];
        binding.step = index_;
        binding.is_certain = binding.is_certain && is_certain_;
        binding.exported = old.exported || exports_all_;
        binding.is_export_certain = old.is_export_certain || surely_exports_all_;
        binding.export_step = surely_exports_all_ ? index_ : old.export_step;
        binding.literal = literal_of(text_, binding, bindings_);
        return old = std::move(binding);
    }

    /// A change after the step comes before it in a loop's next round, or in the next call of its function.
    void forget_what_changes_later(std::size_t end) {
        std::vector<bool> repeats(around_.size());
        for (std::size_t index = 1; index < around_.size(); ++index) {
            const Block& block = script_.blocks[index];
            repeats[index] = repeats[block.parent] || (around_[index] && block.kind == Block::Kind::loop);
        }
        const bool is_in_function = target_ < script_.steps.size() && is_in_own_function(target_);
        for (std::size_t index = target_ + 1; index < script_.steps.size(); ++index) {
            const Step& step = script_.steps[index];
            if (repeats[step.block]) {
                forget(step.command, [&](std::size_t holder) { return repeats[script_.steps[holder].block]; });
            } else if (is_in_function && index > end) {
                forget(step.command, [&](std::size_t holder) { return is_in_own_function(holder); });
            }
        }
    }

    /// `runs_again` tells whether a step before the target is repeated, and so makes up for the command's change.
    template <class Test> void forget(const ScriptCommand& command, const Test& runs_again) {
        const std::string_view verb = command.first_word();
        if (!verb.empty() && verb != "export" && verb != "unset") {
            return;
        }
        for (const Word& word : verb.empty() ? std::span(command.assignments) : std::span(command.words).subspan(1)) {
            const std::string_view name = assigned_name(word.text);
            Binding& binding = bindings_[name.empty() ? word.text : std::string(name)];
            const bool changes_value = !name.empty() || verb == "unset";
            if (changes_value && !(binding.origin == Binding::Origin::shell && runs_again(binding.step))) {
                binding.literal.reset();
                binding.is_certain = false;
            }
            if (binding.export_step && runs_again(*binding.export_step)) {
                continue;
            }
            if (verb == "unset") {
                binding.is_export_certain = false;
            } else if (verb == "export" || binding.exported || exports_all_) {
                binding.is_exported_later = true;
            }
        }
    }

    std::string_view text_;
    const Script& script_;
    std::size_t target_;
    std::vector<bool> around_;
    std::vector<bool> is_reachable_;
    /// For each block, the innermost function that holds it, or else the whole script.
    std::vector<std::size_t> function_of_;
    /// The steps of the functions that do not hold the target.
    std::map<std::string_view, std::vector<std::size_t>> bodies_;
    Bindings bindings_;
    bool exports_all_ = false;
    bool surely_exports_all_ = false;
    std::size_t index_ = 0;
    bool is_certain_ = false;
};

} // namespace

Bindings shell_bindings(std::string_view text, const Script& script, std::size_t index) {
    return Replay(text, script, index).run();
}

} // namespace iosage::jobfiles
