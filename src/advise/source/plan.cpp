#include <fmt/format.h>

#include <algorithm>

#include "advise/actions/step.h"
#include "advise/edit.h"
#include "advise/source/arguments.h"
#include "advise/source/templates.h"
#include "base/glob.h"
#include "base/text.h"

namespace iosage::advise {
namespace {

/// Makes one rewrite wherever it fits.
class Rewriter {
public:
    Rewriter(const Task& task, const Rewrite& rewrite)
        : task_(task), rewrite_(rewrite), find_(rewrite.find, rewrite.language), from_(rewrite.from, rewrite.language),
          except_(rewrite.except, rewrite.language), sources_(task.setup().sources()),
          costly_(sources_.costly_code(task.facts.finding(), rewrite.language)),
          program_(sources_.program(rewrite.language)), splicer_(program_) {}

    /// Absent if it fits nowhere.
    Step plan() {
        Step step;
        step.state = Step::State::absent;
        for (Found& found : find_all()) {
            for (const CheckCall& call : rewrite_.sure_if) {
                splicer_.doubt(holds(call, found) ? "" : find_check(call[0])->doubt);
            }
            write(found, step);
        }
        splicer_.doubt(rewrite_.unsure);
        for (auto& [path, bytes] : splicer_.finish()) {
            // Another value of a number cannot break what the first one has not.
            if (any_overlap(bytes) || (!task_.facts.is_scaled() && !sources_.parses(path, bytes))) {
                splicer_.doubt("the edits do not fit together");
                continue;
            }
            const bool is_argument = !rewrite_.value.empty();
            if (auto edit = make_edit(*task_.setup().folder.find(path), rewrite_.argument, old_value_,
                                      is_argument ? value_ : "", std::move(bytes))) {
                step.edits.push_back(std::move(*edit));
            }
        }
        if (!splicer_.doubt().empty() && step.state == Step::State::needed) {
            step.suggestion = {std::exchange(step.edits, {}), splicer_.doubt()};
        }
        return step;
    }

private:
    static bool holds(const CheckCall& call, Found& found) {
        const auto words = std::span(call).subspan(1);
        const auto lacks = [&](const std::string& word) {
            return word.starts_with('$') && found.part(word) == nullptr;
        };
        // A check on a part that this pattern lacks has nothing to object to.
        return (!words.empty() && lacks(words[0])) ||
               (std::ranges::none_of(words, lacks) && find_check(call[0])->holds(found, words));
    }

    /// A name that is written out must be that of one of the finding's files, or of a folder that holds them.
    [[nodiscard]] bool names_the_files(const Found& found) const {
        const AstNode* part = found.part("$PATH");
        const auto path = part == nullptr ? std::nullopt : program_.resolved(*part).string();
        const Facts& facts = task_.facts;
        return !path || contains(*path, "\\") || std::ranges::any_of(facts.files(), [&](std::uint32_t index) {
            const std::string name = std::string(facts.job().activity().files[index].name) + '/';
            return matches_glob(fmt::format("*/{}/*", base_name(*path)), name) || base_name(*path).empty();
        });
    }

    bool find_origin(Found& found) const {
        const AstNode* file = found.part("$F");
        const auto ends = [&](const AstNode& node) {
            return is_data(node, program_) || !from_.matches(node, program_).empty();
        };
        for (const AstNode* node : file == nullptr ? Nodes() : program_.origins(*file, ends)) {
            if (std::vector<syntax::Match> matches = from_.matches(*node, program_); !matches.empty()) {
                found.origin = node;
                found.match.parts.merge(matches[0].parts);
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] bool is_within_reach(const Found& found) const {
        const auto is_costly = [&](const AstNode* node) {
            return std::ranges::any_of(node->descendants(), [&](auto* part) { return costly_.lines.contains(part); });
        };
        if (rewrite_.reach == Reach::anywhere || std::ranges::any_of(found.match.nodes, is_costly)) {
            return true;
        }
        if (rewrite_.reach != Reach::same_file) {
            return rewrite_.reach == Reach::origin && costly_.origins.contains(found.call());
        }
        const AstNode* file = found.part("$F");
        const auto is_same = [&](const AstNode* node) {
            return same_code(*node, *file) &&
                   node->enclosing(syntax::function_kinds) == file->enclosing(syntax::function_kinds);
        };
        return found.origin != nullptr ? costly_.origins.contains(found.origin)
                                       : file != nullptr && std::ranges::any_of(costly_.lines, is_same);
    }

    [[nodiscard]] bool fits(Found& found) const {
        if (found.node().enclosing("JoinedStr") != nullptr || (!rewrite_.from.empty() && !find_origin(found)) ||
            !except_.matches(found.node(), program_).empty()) {
            return false;
        }
        return std::ranges::all_of(rewrite_.require, [&](const CheckCall& call) { return holds(call, found); }) &&
               is_within_reach(found) && names_the_files(found);
    }

    void add_if_it_fits(const AstNode& node, std::vector<Found>& all) const {
        const auto holds_it = [&](const Found& other) { return other.node().holds(node); };
        for (syntax::Match& match :
             node.parent == nullptr ? std::vector<syntax::Match>() : find_.matches(node, program_)) {
            if (Found found{std::move(match), program_, costly_, task_.facts};
                std::ranges::none_of(all, holds_it) && fits(found)) {
                all.push_back(std::move(found));
            }
        }
    }

    [[nodiscard]] std::vector<Found> find_all() const {
        std::vector<Found> all;
        for (const auto& tree : program_.trees()) {
            const auto is_here = [&](const AstNode* node) { return node->tree == tree.get(); };
            const bool is_near = rewrite_.reach != Reach::line || std::ranges::any_of(costly_.lines, is_here);
            for (const AstNode* node : tree->nodes.empty() || !is_near ? Nodes() : tree->root().descendants()) {
                add_if_it_fits(*node, all);
            }
        }
        return all;
    }

    void write_argument(Found& found, Step& step) {
        value_ = fill_code(rewrite_.value, found, splicer_);
        const auto is_enough = [&](std::string_view present) {
            return meets(present, value_) || std::ranges::any_of(rewrite_.enough, [&](const std::string& demand) {
                       return meets(present, task_.facts.fill(demand));
                   });
        };
        const ArgumentChange change =
            set_argument(found.entry != nullptr ? *found.entry : found.node(),
                         {rewrite_.argument, rewrite_.position, value_, is_enough, found.has_local_value}, program_,
                         task_.setup(), splicer_);
        if (step.state != Step::State::needed) {
            step.state = change.is_needed ? Step::State::needed : Step::State::set_already;
            step.file = change.place->tree->path;
            step.line = change.place->line();
            step.present = rewrite_.argument + " = " + change.present.value_or("");
            old_value_ = change.present.value_or("");
        }
        if (change.is_needed && !change.options.empty()) {
            Action action;
            action.kind = ActionKind::option;
            action.key = change.options.back();
            action.options = change.options;
            action.value = value_;
            Step of_option = plan_option({action, task_.stack, task_.facts});
            step.loose = of_option.loose;
            std::ranges::move(of_option.edits, std::back_inserter(step.edits));
            splicer_.doubt(of_option.edits.empty() ? "the value comes from the option " + action.key : "");
        }
    }

    void write_code(std::string_view key, const std::string& code, const Found& found) {
        if (key == "replace") {
            splicer_.replace(found.match.nodes, code);
        } else if (key == "define") {
            splicer_.define(found.node(), code);
        } else if (key == "before" || key == "after") {
            const AstNode& statement = *found.node().statement();
            key == "after" ? splicer_.insert_after(statement, code) : splicer_.insert_before(statement, code);
        } else if (is_among(key, "call add_arguments") && found.call() != nullptr) {
            key == "call" ? splicer_.replace_function(*found.call(), code) : splicer_.add_argument(*found.call(), code);
        } else if (key == "add_to_open" && found.open != nullptr) {
            splicer_.add_argument(*found.open, code);
        } else if (key.ends_with("_loop") && found.loop != nullptr) {
            key == "after_loop" ? splicer_.insert_after(*found.loop, code) : splicer_.insert_before(*found.loop, code);
        } else if (!key.ends_with("_close") || found.closes.empty()) {
            splicer_.doubt("not all the places that must change were found");
        }
    }

    void write(Found& found, Step& step) {
        if (!rewrite_.value.empty()) {
            write_argument(found, step);
            return;
        }
        step.state = Step::State::needed;
        for (const auto& [key, code] : rewrite_.code) {
            write_code(key, key.ends_with("_close") ? "" : fill_code(code, found, splicer_), found);
            for (const AstNode* close : key.ends_with("_close") ? found.closes : Nodes()) {
                // The file may have another name there.
                Found there = found;
                const AstNode* function =
                    close->child("value") == nullptr ? nullptr : close->child("value")->child("func");
                if (function != nullptr && function->kind == "Attribute") {
                    there.match.parts["F"] = function->child("value");
                }
                const std::string filled = fill_code(code, there, splicer_);
                key == "before_close" ? splicer_.insert_before(*close, filled) : splicer_.replace({close}, filled);
            }
        }
    }

    const Task& task_;
    const Rewrite& rewrite_;
    syntax::Patterns find_;
    syntax::Patterns from_;
    syntax::Patterns except_;
    Sources& sources_;
    const CostlyCode& costly_;
    const syntax::Program& program_;
    Splicer splicer_;
    std::string old_value_;
    std::string value_;
};

/// Patterns are kept once they are parsed, and one start of Python does for all of a file of remedies.
void parse_python_patterns(const Stack& stack) {
    std::vector<std::string> all;
    for (const Remedy& remedy : stack.remedies) {
        for (const Rewrite& rewrite : remedy.change.empty() ? std::span<const Rewrite>() : remedy.change[0].rewrites) {
            for (const auto* texts : {&rewrite.find, &rewrite.from, &rewrite.except}) {
                all.insert(all.end(), texts->begin(),
                           rewrite.language == syntax::Language::python ? texts->end() : texts->begin());
            }
        }
    }
    static_cast<void>(syntax::Patterns(all, syntax::Language::python));
}

} // namespace

Step plan_source(const Task& task) {
    Step best;
    best.state = Step::State::absent;
    Sources& sources = task.setup().sources();
    for (const Rewrite& rewrite : task.action.rewrites) {
        if (!sources.has(rewrite.language) || !task.facts.all_hold(rewrite.when) ||
            (rewrite.reach != Reach::anywhere &&
             sources.costly_code(task.facts.finding(), rewrite.language).lines.empty())) {
            continue;
        }
        if (rewrite.language == syntax::Language::python) {
            parse_python_patterns(task.stack);
        }
        Step step = Rewriter(task, rewrite).plan();
        if (!step.edits.empty()) {
            return step;
        }
        best = best.suggestion || !step.suggestion ? best : step;
    }
    return best;
}

Step plan_argument(const Task& task) {
    const Action& action = task.action;
    Step usual = task.judge(
        std::nullopt, fmt::format("{}(..., {}={})", action.of.empty() ? "" : action.of[0], action.key, task.value()));
    Rewrite rewrite{.reach = Reach::anywhere,
                    .argument = action.key,
                    .position = action.position,
                    .value = action.value,
                    .enough = action.enough};
    for (const std::string& name : action.of) {
        rewrite.find.push_back(fmt::format("*.{}(...)", name));
    }
    Step step = task.setup().sources().has(rewrite.language) ? Rewriter(task, rewrite).plan() : usual;
    if (step.state == Step::State::absent || (usual.state != Step::State::needed && step.present.ends_with("= "))) {
        return usual;
    }
    step.loose = step.loose.text.empty() ? usual.loose : step.loose;
    return step;
}

} // namespace iosage::advise
