#include "advise/source/templates.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "support/jobfiles/layout.h"

namespace iosage::advise {
namespace {

std::string_view text_between(const AstNode& first, const AstNode& last) {
    return jobfiles::slice(first.tree->text, first.begin, last.end);
}

/// The call's arguments that are no part of the pattern, each after a comma.
std::string other_arguments(const Found& found) {
    const syntax::Match& match = found.match;
    std::string text;
    for (const AstNode* argument : found.call() == nullptr ? Nodes() : found.call()->children) {
        const auto is_it = [&](const auto& part) {
            return part.second == argument || (argument->kind == "keyword" && part.second->parent == argument);
        };
        if (argument->field != "func" && std::ranges::none_of(match.parts, is_it)) {
            text += ", " + code_of(*argument);
        }
    }
    return text;
}

/// A part's code, with another value for the loop's counter.
std::string at_turn(const AstNode& part, const AstNode& counter, std::string_view turn) {
    std::vector<jobfiles::TextEdit> edits;
    for (const AstNode* piece : part.descendants()) {
        if (same_code(*piece, counter)) {
            edits.push_back({piece->begin - part.begin, piece->end - part.begin, std::string(turn)});
        }
    }
    return jobfiles::apply_edits(part.text(), edits);
}

/// `rest` is the template after the part's name, and `done` what stands before it.
std::string part_code(const AstNode& part, std::string_view& rest, std::string_view done, const Found& found) {
    std::string code = code_of(part);
    if (rest.starts_with('@') && found.part("$I") != nullptr) {
        code = at_turn(part, *found.part("$I"), rest.substr(1, 1));
        rest.remove_prefix(2);
    }
    const bool stands_alone = (trim(done).empty() || contains("([,=", trim(done).substr(trim(done).size() - 1))) &&
                              (rest.empty() || contains(",)]\n;$", rest.substr(0, 1)));
    const bool is_whole = part.is("Name Attribute Call Subscript Constant List Dict JoinedStr Items") ||
                          (part.kind == "Tuple" && (code.starts_with('(') || done.ends_with('[')));
    return is_whole || (stands_alone && part.kind != "Tuple") ? code : '(' + code + ')';
}

std::string value_of(const std::string& name, std::string_view& rest, std::string_view done, Found& found,
                     Splicer& splicer) {
    const AstNode& node = found.node();
    if (const auto known = found.texts.find(name); known != found.texts.end()) {
        return known->second;
    }
    if (const AstNode* part = found.match.part(name)) {
        return part_code(*part, rest, done, found);
    }
    if (name.starts_with('_')) {
        return found.texts[name] = splicer.new_name(name.substr(1));
    }
    if (name == "MATCH" || name == "OTHERS") {
        return name == "MATCH" ? std::string(text_between(node, *found.match.nodes.back())) : other_arguments(found);
    }
    if (name == "FUNCTION" && found.call() != nullptr) {
        return std::string(found.call()->child("func")->text());
    }
    if (name.empty() || is_capital(name[0])) {
        splicer.doubt(fmt::format("the remedy's pattern has no ${}", name));
        return name;
    }
    // A part of a package that must be imported by its own name.
    if (rest.starts_with(".MPI")) {
        rest.remove_prefix(4);
        return splicer.module_name(node, name + ".MPI");
    }
    return splicer.module_name(node, name);
}

} // namespace

std::string fill_code(std::string_view code, Found& found, Splicer& splicer) {
    const std::string with_facts = found.facts.fill(code);
    std::string done;
    for (std::string_view rest = with_facts; !rest.empty();) {
        const std::size_t dollar = std::min(rest.find('$'), rest.size());
        done += rest.substr(0, dollar);
        if (dollar == rest.size()) {
            break;
        }
        rest.remove_prefix(dollar + 1);
        // A part's name is all capitals, so that "_" may follow it.
        const auto* const end = !rest.empty() && is_capital(rest[0])
                                    ? std::ranges::find_if_not(rest, is_capital)
                                    : std::ranges::find_if_not(rest, is_name_character);
        const std::string name(rest.begin(), end);
        rest.remove_prefix(name.size());
        done += value_of(name, rest, done, found, splicer);
    }
    return done;
}

} // namespace iosage::advise
