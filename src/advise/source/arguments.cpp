#include "advise/source/arguments.h"

#include <fmt/format.h>

#include <algorithm>

#include "advise/actions/step.h"
#include "base/text.h"
#include "base/units.h"

namespace iosage::advise {
namespace {

std::vector<std::string> options_of(const AstNode& declaration) {
    std::vector<std::string> options;
    for (const AstNode* name : declaration.all("args")) {
        options.push_back(name->string().value_or(""));
    }
    return options;
}

/// The call of add_argument that an attribute of the parsed options comes from.
const AstNode* declaration_of(const AstNode& value, const syntax::Program& program) {
    for (const AstNode* call : value.kind == "Attribute" ? program.calls_of("add_argument") : Nodes()) {
        std::vector<std::string> names = options_of(*call);
        if (const AstNode* destination = call->argument("dest")) {
            names = {destination->string().value_or("")};
        }
        for (std::string& name : names) {
            std::ranges::replace(name, '-', '_');
            if (name == value.name || name == "__" + value.name || (names.size() == 1 && name == "_" + value.name)) {
                return call;
            }
        }
    }
    return nullptr;
}

class ArgumentSetter {
public:
    ArgumentSetter(const WantedArgument& wanted, const syntax::Program& program, const JobSetup& setup,
                   Splicer& splicer)
        : wanted_(wanted), program_(program), setup_(setup), splicer_(splicer) {}

    ArgumentChange set(const AstNode& call) {
        if (const AstNode* given = call.kind == "Call" ? call.argument(wanted_.keyword, wanted_.position) : &call) {
            return change(*given);
        }
        for (const AstNode* part : call.children) {
            const bool is_unpacked = part->kind == "keyword" && part->name.empty();
            const Nodes entries = is_unpacked ? entries_for(wanted_.keyword, *call.tree) : Nodes();
            const auto reaches_call = [&](const AstNode* entry) {
                const AstNode* owner = entry->statement()->child("targets");
                const Nodes origins = program_.origins(*part->child("value"));
                return std::ranges::count(origins, entry) > 0 ||
                       std::ranges::count(origins, entry->enclosing("Dict Call")) > 0 ||
                       (owner != nullptr &&
                        contains(call.tree->text,
                                 fmt::format("{}.update({})", part->child("value")->text(), owner->text())));
            };
            if (const auto entry = std::ranges::find_if(entries, reaches_call); entry != entries.end()) {
                return change(**entry);
            }
            const AstNode* all = is_unpacked ? &program_.resolved(*part->child("value")) : nullptr;
            const bool is_known = all != nullptr && entries.empty() && (all->kind == "Dict" || all->callee() == "dict");
            if ((is_unpacked && !is_known) || (part->kind == "Starred" && wanted_.position > 0)) {
                splicer_.doubt(
                    fmt::format("the source does not show whether the call gets {} already", wanted_.keyword));
            }
        }
        if (!wanted_.keyword.empty()) {
            splicer_.add_argument(call, fmt::format("{}={}", wanted_.keyword, wanted_.value));
        }
        return {std::nullopt, &call};
    }

private:
    [[nodiscard]] bool is_written_out(const AstNode& value) const {
        return value.is("Constant Tuple List") || program_.number(value) || is_among(value.name, "TRUE FALSE T F");
    }

    /// Other uses that only print or test the value, or pass it on under the same keyword, do not mind a change.
    [[nodiscard]] bool serves_nothing_else(const AstNode& use) const {
        return std::ranges::all_of(program_.other_uses(use), [&](const AstNode* other) {
            const AstNode* call = other->enclosing("Call");
            return (other->parent->kind == "keyword" && other->parent->name == wanted_.keyword) ||
                   (other->parent->kind == "Compare" && other->parent->field == "value") ||
                   (call != nullptr && is_among(call->callee(), "print info debug"));
        });
    }

    ArgumentChange write_at(const AstNode& place, const AstNode& value) {
        const auto number = program_.number(value);
        const std::string present =
            number ? fmt::format("{}", *number) : value.string().value_or(std::string(value.text()));
        ArgumentChange result{present, &place, !wanted_.is_enough(present)};
        if (result.is_needed) {
            splicer_.replace({&place}, wanted_.value);
        }
        return result;
    }

    ArgumentChange change_option(const AstNode& use, const AstNode& declaration) {
        const std::vector<std::string> options = options_of(declaration);
        std::vector<jobfiles::Word> words;
        words.reserve(setup_.words.size());
        for (const std::string& word : setup_.words) {
            words.push_back({word});
        }
        const auto given = find_option(setup_.launch ? setup_.launch->command().words : words, 1, options, true);
        const bool is_named = std::ranges::any_of(setup_.folder.files, [&](const jobfiles::JobFile& file) {
            return file.syntax == jobfiles::Syntax::shell && contains(file.text, options.back());
        });
        const AstNode* usual = declaration.argument("default");
        const bool is_number = parse_scaled(wanted_.value).has_value() || contains(wanted_.value, "*");
        if (!serves_nothing_else(use) || wanted_.is_local || (!is_number && (given || is_named || usual == nullptr))) {
            splicer_.doubt(fmt::format("the value comes from the option {}", options.back()));
            return write_at(use, use);
        }
        if (given || is_named || usual == nullptr || !options[0].starts_with('-')) {
            return {given ? given->value : std::string(use.text()), &use, !given || !wanted_.is_enough(given->value),
                    options};
        }
        return change(*usual);
    }

    ArgumentChange change(const AstNode& given) {
        const AstNode& value = program_.resolved(given);
        if (const AstNode* declaration = declaration_of(value, program_)) {
            return change_option(value, *declaration);
        }
        if (!is_written_out(value)) {
            splicer_.doubt(fmt::format("the source does not show the present value of {}",
                                       wanted_.keyword.empty() ? given.text() : wanted_.keyword));
        }
        // A constant that serves something else keeps its value, and the call gets its own.
        const AstNode* place = &given;
        while (place != &value && !wanted_.is_local && serves_nothing_else(*place) && is_written_out(value)) {
            place = program_.flows_into(*place)[0].from;
        }
        if (place != &value && given.tree->language == syntax::Language::c && value.kind == "List") {
            splicer_.doubt(fmt::format("{} serves other calls too", given.text()));
            place = &value;
        }
        return write_at(*place, value);
    }

    const WantedArgument& wanted_;
    const syntax::Program& program_;
    const JobSetup& setup_;
    Splicer& splicer_;
};

} // namespace

Nodes entries_for(const std::string& key, const syntax::Tree& tree) {
    Nodes values;
    for (const AstNode& node : tree.nodes) {
        const Nodes keys = node.all("keys");
        const auto own = std::ranges::find(keys, key, [](const AstNode* one) { return one->string(); });
        if (own != keys.end() && keys.size() == node.all("values").size()) {
            values.push_back(node.all("values")[static_cast<std::size_t>(own - keys.begin())]);
        } else if (is_among(node.callee(), "dict update") && node.argument(key) != nullptr) {
            values.push_back(node.argument(key));
        } else if (node.kind == "Subscript" && node.is_store && node.child("slice")->string() == key &&
                   node.parent->kind == "Assign") {
            values.push_back(node.parent->child("value"));
        }
    }
    return values;
}

ArgumentChange set_argument(const AstNode& call, const WantedArgument& wanted, const syntax::Program& program,
                            const JobSetup& setup, Splicer& splicer) {
    return ArgumentSetter(wanted, program, setup, splicer).set(call);
}

} // namespace iosage::advise
