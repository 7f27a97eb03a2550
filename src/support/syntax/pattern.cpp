#include "support/syntax/pattern.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "base/text.h"

namespace iosage::syntax {
namespace {

/// Neither is a name that code has, and both are names in every language.
constexpr std::string_view part_mark = "any0part0";
constexpr std::string_view module_mark = "any0module0";

std::string with_marks(std::string_view pattern) {
    std::string code;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        if (pattern[at] == '$' || pattern.substr(at).starts_with("*.")) {
            code += pattern[at] == '$' ? part_mark : module_mark;
        } else {
            code += pattern[at];
        }
    }
    return code;
}

/// Fortran's names have lost their case.
std::string part_name(const AstNode& pattern) {
    return pattern.kind == "Name" && pattern.name.starts_with(part_mark)
               ? std::string(pattern.text().substr(part_mark.size()))
               : "";
}

/// Empty unless the pattern is a dotted name without parts.
std::string dotted_name(const AstNode& pattern) {
    if (pattern.kind == "Attribute") {
        const std::string owner = dotted_name(*pattern.child("value"));
        return owner.empty() ? "" : owner + '.' + pattern.name;
    }
    return pattern.kind == "Name" && part_name(pattern).empty() ? pattern.name : "";
}

bool is_ellipsis(const AstNode* node) {
    return node->name == "Ellipsis" || node->name == "...";
}

class Matcher {
public:
    explicit Matcher(const Program& program) : program_(program) {}

    bool fits(const AstNode& pattern, const AstNode& node) {
        if (const std::string name = part_name(pattern); !name.empty()) {
            const auto [known, is_new] = match.parts.try_emplace(name, &node);
            return node.kind != "Starred" && (is_new || same_code(*known->second, node));
        }
        if (const std::string name = dotted_name(pattern); !name.empty()) {
            return name.starts_with(module_mark) ? has_last_name(node, pattern.name)
                                                 : program_.qualified_name(node) == name;
        }
        if (pattern.kind == "Constant") {
            const AstNode& value = program_.resolved(node);
            return pattern.string() ? lower_case(value.string().value_or("?")) == pattern.string()
                                    : value.kind == "Constant" && value.name == pattern.name;
        }
        if (pattern.kind == "Items" && pattern.children.size() == 1 && node.kind == "Items") {
            return fits(*pattern.children[0], node);
        }
        if (pattern.kind != node.kind || pattern.name != node.name) {
            return false;
        }
        return pattern.kind == "Call" ? fits_call(pattern, node) : fit(pattern.children, node.children);
    }

    bool fit(std::span<const AstNode* const> patterns, std::span<const AstNode* const> nodes) {
        return std::ranges::equal(patterns, nodes, [&](const AstNode* pattern, const AstNode* node) {
            return pattern->field == node->field && fits(*pattern, *node);
        });
    }

    Match match;

private:
    [[nodiscard]] bool has_last_name(const AstNode& node, const std::string& name) const {
        const std::string whole = program_.qualified_name(node);
        return whole == name || whole.ends_with('.' + name);
    }

    bool fits_call(const AstNode& pattern, const AstNode& call) {
        // Most calls differ in this, which takes no look-up.
        if (call.child("func")->kind == "Attribute" && !pattern.callee().starts_with(part_mark) &&
            call.callee() != pattern.callee()) {
            return false;
        }
        Nodes wanted = pattern.all("args");
        const bool is_open = std::erase_if(wanted, is_ellipsis) > 0;
        const Nodes given = call.all("args");
        const Nodes keywords = pattern.all("keywords");
        if (is_open ? given.size() < wanted.size()
                    : given.size() != wanted.size() || call.all("keywords").size() != keywords.size()) {
            return false;
        }
        return fits(*pattern.child("func"), *call.child("func")) &&
               fit(wanted, std::span(given).first(wanted.size())) &&
               std::ranges::all_of(keywords, [&](const AstNode* keyword) {
                   const AstNode* value = call.argument(keyword->name);
                   return value != nullptr && fits(*keyword->child("value"), *value);
               });
    }

    const Program& program_;
};

std::optional<Match> match_one(const Tree& pattern, const AstNode& node, const Program& program) {
    const Nodes& statements = pattern.root().children;
    Matcher matcher(program);
    const bool is_expression = statements.size() == 1 && statements[0]->kind == "Expr" &&
                               statements[0]->children.size() == 1 && !pattern.text.ends_with(';');
    if (is_expression || pattern.language == Language::r) {
        matcher.match.nodes = {&node};
        return matcher.fits(is_expression ? *statements[0]->children[0] : *statements[0], node)
                   ? std::optional(std::move(matcher.match))
                   : std::nullopt;
    }
    if (!node.is_statement || node.kind != statements[0]->kind) {
        return std::nullopt;
    }
    const Nodes block = node.siblings();
    auto next = std::ranges::find(block, &node);
    for (const AstNode* statement : statements) {
        if (next == block.end() || !matcher.fits(*statement, **next)) {
            return std::nullopt;
        }
        matcher.match.nodes.push_back(*next++);
    }
    return std::move(matcher.match);
}

} // namespace

const AstNode* Match::part(std::string_view name) const {
    const auto found = parts.find(name);
    return found == parts.end() ? nullptr : found->second;
}

Patterns::Patterns(const std::vector<std::string>& texts, Language language) {
    static std::mutex mutex;
    static std::map<std::pair<Language, std::string>, std::unique_ptr<const Tree>> known;
    const std::lock_guard lock(mutex);
    std::vector<Source> sources;
    for (const std::string& text : std::set(texts.begin(), texts.end())) {
        if (!known.contains({language, text})) {
            sources.push_back({text, with_marks(trim(text)), language});
        }
    }
    for (std::unique_ptr<const Tree>& tree : parse(std::move(sources))) {
        const std::string text = tree->path;
        known[{language, text}] = std::move(tree);
    }
    for (const std::string& text : texts) {
        trees_.push_back(known.at({language, text}).get());
    }
}

std::string Patterns::fault() const {
    for (const auto& tree : trees_) {
        if (tree->nodes.empty() || tree->root().children.empty()) {
            return tree->path + ": " + (tree->fault.empty() ? "it is empty" : tree->fault);
        }
    }
    return "";
}

std::vector<Match> Patterns::matches(const AstNode& node, const Program& program) const {
    std::vector<Match> all;
    for (const Tree* tree : trees_) {
        if (auto found =
                tree->nodes.empty() || tree->root().children.empty() ? std::nullopt : match_one(*tree, node, program)) {
            all.push_back(std::move(*found));
        }
    }
    return all;
}

} // namespace iosage::syntax
