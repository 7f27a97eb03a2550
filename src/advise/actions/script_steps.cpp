#include <fmt/format.h>

#include <algorithm>

#include "advise/actions/step.h"
#include "advise/edit.h"
#include "advise/source/sources.h"
#include "base/glob.h"
#include "base/text.h"
#include "support/jobfiles/layout.h"
#include "support/jobfiles/script.h"
#include "support/jobfiles/shell_lexer.h"

namespace iosage::advise {
namespace {

using jobfiles::JobFile;
using jobfiles::ScriptCommand;
using jobfiles::TextEdit;
using jobfiles::Word;

struct ScriptEdits {
    std::vector<TextEdit> bytes;
    std::string doubt{};
    std::string hazard{};
};

/// The file after the last ">" or "<" of a command, if that is its only redirection.
std::optional<Word> redirection_of(const JobFile& script, const ScriptCommand& command, std::string_view sign) {
    jobfiles::ShellLexer lexer(std::string_view(script.text).substr(0, command.end), [] {});
    lexer.move_to(command.words.empty() ? command.end : command.words.back().end);
    lexer.skip_gap();
    const std::size_t begin = lexer.at();
    if (!lexer.take(sign)) {
        return std::nullopt;
    }
    lexer.skip_gap();
    Word file = lexer.take_word();
    file.begin = begin;
    return lexer.done() && !file.text.empty() ? std::optional(file) : std::nullopt;
}

std::optional<Word> output_of(const JobFile& script, const ScriptCommand& command) {
    const auto option = std::ranges::find(command.words, "-o", &Word::text);
    return command.words.end() - option > 1 ? option[1] : redirection_of(script, command, ">");
}

/// Whether the word can only name files of the finding that the job removes again.
bool names_temporary_files(std::string_view word, const Facts& facts) {
    std::string pattern = "*/";
    const std::string_view name = base_name(word);
    for (std::size_t at = 0; at < name.size(); ++at) {
        pattern += name[at] == '$' ? '*' : name[at];
        if (name.substr(at).starts_with("${")) {
            at = std::min(name.find('}', at), name.size());
        }
        for (const bool is_variable = at < name.size() && name[at] == '$';
             is_variable && at + 1 < name.size() && is_name_character(name[at + 1]);) {
            ++at;
        }
    }
    bool is_found = false;
    for (const detect::FileUse& file : facts.job().activity().files) {
        if (file.amounts[detect::Amount::bytes_written] > 0 && matches_glob(pattern, file.name)) {
            is_found = true;
            if (!std::ranges::binary_search(facts.job().profile().removed, file.id)) {
                return false;
            }
        }
    }
    return is_found;
}

bool starts_with_words(const ScriptCommand& command, std::span<const std::string_view> words) {
    return command.words.size() >= words.size() &&
           std::ranges::equal(words, std::span(command.words).first(words.size()), {}, {},
                              [](const Word& word) { return base_name(word.text); });
}

/// A rule reads "samtools view -b => -u", or without an option to replace "gzip => -1".
std::optional<TextEdit> lighten(const ScriptCommand& command, std::string_view rule) {
    std::vector<std::string_view> words = split_words(rule.substr(0, rule.find("=>")));
    const std::string_view option = trim(rule.substr(rule.find("=>") + 2));
    const std::string_view old = words.back().starts_with('-') ? words.back() : "";
    words.resize(words.size() - (old.empty() ? 0 : 1));
    if (!starts_with_words(command, words)) {
        return std::nullopt;
    }
    if (!old.empty()) {
        const auto found = std::ranges::find(command.words, old, &Word::text);
        return found == command.words.end() ? std::nullopt : std::optional(jobfiles::replace_word(*found, option));
    }
    const bool is_plain = std::ranges::none_of(command.words, [](const Word& word) {
        return word.text.starts_with('-') && !is_among(word.text, "-c -f -n -o - --stdout");
    });
    return is_plain ? std::optional(jobfiles::insert_words(command, words.size() - 1, option)) : std::nullopt;
}

ScriptEdits compress_less(const Task& task, const JobFile& script) {
    ScriptEdits edits;
    for (const ScriptCommand& command : jobfiles::read_commands(script)) {
        const std::optional<Word> output = output_of(script, command);
        for (const std::string& rule : output&& names_temporary_files(output->text, task.facts)
                                           ? task.action.lines
                                           : std::vector<std::string>()) {
            if (const auto edit = contains(rule, " => ") ? lighten(command, rule) : std::nullopt) {
                edits.bytes.push_back(*edit);
                break;
            }
        }
    }
    return edits;
}

/// Makes the command read its standard input in place of the file.
std::optional<TextEdit> read_from_pipe(const Task& task, const JobFile& script, const ScriptCommand& command,
                                       const std::string& file) {
    if (const auto input = redirection_of(script, command, "<"); input && input->text == file) {
        return TextEdit{command.words.back().end, input->end, ""};
    }
    const bool takes_dash = std::ranges::any_of(
        task.action.of, [&](const std::string& reader) { return starts_with_words(command, split_words(reader)); });
    const auto word = std::ranges::find(command.words, file, &Word::text);
    return takes_dash && word != command.words.end() && !is_among(word[-1].text, "-f -o") &&
                   !contains(jobfiles::slice(script.text, command.begin, command.end), "FILENAME")
               ? std::optional(jobfiles::replace_word(*word, "-"))
               : std::nullopt;
}

/// Whether the reader's pipeline writes a file that the commands before it, from `start` on, would still be reading.
bool overwrites_an_input(const JobFile& script, std::span<const jobfiles::Step> from_reader, std::size_t start) {
    const std::string_view before = jobfiles::slice(script.text, start, from_reader[0].command.begin);
    return std::ranges::any_of(from_reader, [&](const jobfiles::Step& step) {
        const ScriptCommand& command = step.command;
        const auto output = step.chain == from_reader[0].chain ? output_of(script, command) : std::nullopt;
        const bool has_other_redirections = step.chain == from_reader[0].chain && !output &&
                                            contains(jobfiles::slice(script.text, command.begin, command.end), " >");
        return has_other_redirections || (output && count_mentions(before, base_name(output->text), ".") > 0);
    });
}

ScriptEdits join_with_pipes(const Task& task, const JobFile& script) {
    ScriptEdits edits;
    const std::vector<jobfiles::Step> steps = jobfiles::scan_script(script).steps;
    // Where the pipeline starts that the joins so far have made, and its last part.
    std::size_t start = 0;
    std::size_t joined = SIZE_MAX;
    for (std::size_t index = 0; index + 1 < steps.size(); ++index) {
        const jobfiles::Step& writer = steps[index];
        const jobfiles::Step& reader = steps[index + 1];
        const auto output = redirection_of(script, writer.command, ">");
        const std::string_view rest =
            trim(jobfiles::slice(script.text, writer.command.end, jobfiles::line_end(script.text, writer.command.end)));
        if (!output || !(rest.empty() || rest.starts_with('#')) || writer.follows_in_chain ||
            writer.block != reader.block || !names_temporary_files(output->text, task.facts) ||
            (index + 2 < steps.size() && steps[index + 2].follows_in_chain)) {
            continue;
        }
        const auto input = read_from_pipe(task, script, reader.command, output->text);
        const auto removal = std::ranges::find_if(steps, [&](const jobfiles::Step& step) {
            return step.command.first_word() == "rm" &&
                   std::ranges::count(step.command.words, output->text, &Word::text) > 0;
        });
        start = writer.chain == joined ? start : writer.chain;
        if (!input || count_mentions(script.text, output->text, ".") != (removal == steps.end() ? 2U : 3U) ||
            overwrites_an_input(script, std::span(steps).subspan(index + 1), start)) {
            continue;
        }
        joined = reader.chain;
        edits.bytes.insert(edits.bytes.end(), {{output->begin, output->end, "|"}, *input});
        if (removal != steps.end() && std::ranges::count(removal->command.words, "-f", &Word::text) == 0) {
            const TextEdit forced = jobfiles::insert_words(removal->command, 0, "-f");
            std::erase(edits.bytes, forced);
            edits.bytes.push_back(forced);
        }
    }
    edits.hazard = contains(script.text, "pipefail") ? "" : task.action.value;
    return edits;
}

/// Whether all that a program does with its arguments is to loop over them.
bool loops_over_arguments(const JobSetup& setup, std::string_view name) {
    const syntax::Program& program = setup.sources().program(syntax::Language::python);
    const Nodes& uses = program.named("argv");
    const auto is_in_it = [&](const AstNode* use) {
        return use->kind != "alias" && base_name(use->tree->path) == base_name(name);
    };
    const auto use = std::ranges::find_if(uses, is_in_it);
    if (std::ranges::count_if(uses, is_in_it) != 1 || (*use)->parent->field != "iter" ||
        (*use)->parent->parent->kind != "For" || !(*use)->parent->text().ends_with("[1:]")) {
        return false;
    }
    // Whatever else it does would be done once, and could carry something from one input to the next.
    const AstNode& loop = *(*use)->parent->parent;
    return std::ranges::all_of(loop.tree->nodes, [&](const AstNode& node) {
        const AstNode* function = node.enclosing(syntax::function_kinds);
        if (!node.is_statement || loop.holds(node) || node.holds(loop) ||
            (function != nullptr && !function->holds(loop))) {
            return node.kind != "Global";
        }
        const AstNode* value = node.child("value");
        const AstNode* runner = loop.enclosing(syntax::function_kinds);
        return node.is("Import ImportFrom FunctionDef ClassDef") ||
               (node.kind == "If" && contains(node.text(), "__main__")) ||
               (value != nullptr && runner != nullptr && value->callee() == runner->name) ||
               (value != nullptr && value->is("Constant Tuple") &&
                (node.kind == "Expr" ||
                 std::ranges::count_if(program.named(node.children[0]->name), &AstNode::is_store) == 1));
    });
}

/// "for x in LIST; do python3 script.py $x; done" becomes "python3 script.py LIST".
ScriptEdits start_python_once(const Task& task, const JobFile& script) {
    const jobfiles::Script scanned = jobfiles::scan_script(script);
    for (std::size_t index = 0; index + 1 < scanned.steps.size(); ++index) {
        const ScriptCommand& header = scanned.steps[index].command;
        const ScriptCommand& body = scanned.steps[index + 1].command;
        const bool is_costly = std::ranges::count(task.facts.finding().call_sites, body.line, &SourcePlace::line) > 0;
        if (!scanned.steps[index].is_loop_header || !is_costly || body.words.size() != 3 ||
            !body.words[1].text.ends_with(".py") || body.words[2].end != body.end ||
            !is_among(body.words[2].text, fmt::format("${0} ${{{0}}}", header.words[1].text))) {
            continue;
        }
        const std::string_view head = trim(jobfiles::slice(script.text, header.words[1].end, body.begin));
        const std::size_t done = script.text.find_first_not_of("; \t\r\n", body.end);
        if (!head.starts_with("in ") || !head.ends_with("do") || contains(head, "#") || done == std::string::npos ||
            !std::string_view(script.text).substr(done).starts_with("done")) {
            continue;
        }
        std::string_view list = trim(head.substr(3, head.size() - 5));
        list = trim(list.substr(0, list.size() - (list.ends_with(';') ? 1 : 0)));
        return {{{header.begin, done + 4,
                  fmt::format("{} {}", jobfiles::slice(script.text, body.begin, body.words[1].end), list)}},
                loops_over_arguments(task.setup(), body.words[1].text)
                    ? ""
                    : body.words[1].text + " must then loop over sys.argv[1:], and keep the inputs apart"};
    }
    return {};
}

} // namespace

Step plan_script(const Task& task) {
    Step step;
    step.state = Step::State::absent;
    const std::string& kind = task.action.key;
    const auto change =
        kind == "pipes" ? join_with_pipes : (kind == "uncompressed" ? compress_less : start_python_once);
    for (const JobFile& script : task.setup().folder.files) {
        const auto is_in_it = [&](const SourcePlace& site) {
            return file_of_site(task.setup().folder, site) == &script;
        };
        if (script.syntax != jobfiles::Syntax::shell ||
            std::ranges::none_of(task.facts.finding().call_sites, is_in_it)) {
            continue;
        }
        ScriptEdits edits = change(task, script);
        if (auto edit = make_edit(script, "", "", "", std::move(edits.bytes))) {
            step.state = Step::State::needed;
            step.hazard = edits.hazard;
            (edits.doubt.empty() ? step.edits : step.suggestion.emplace(Suggestion{{}, edits.doubt}).edits)
                .push_back(std::move(*edit));
        }
    }
    return step;
}

} // namespace iosage::advise
