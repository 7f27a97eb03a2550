#include "support/syntax/tree.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/text.h"
#include "support/syntax/parsers.h"

namespace iosage::syntax {

std::optional<Language> language_of(std::string_view path) {
    const std::string extension = lower_case(std::filesystem::path(path).extension().native());
    constexpr auto extensions = std::to_array<std::string_view>(
        {".py", ".c .cc .cpp .cxx .cu .h .hh .hpp .hxx", ".f90 .f95 .f03 .f08 .f18", ".r"});
    const auto* const found = std::ranges::find_if(extensions, [&](auto list) { return is_among(extension, list); });
    return found == extensions.end() ? std::nullopt : std::optional(static_cast<Language>(found - extensions.begin()));
}

std::optional<Language> language_named(std::string_view name) {
    constexpr auto names = std::to_array<std::string_view>({"python", "c", "fortran", "r"});
    const auto* const found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt : std::optional(static_cast<Language>(found - names.begin()));
}

bool AstNode::is(std::string_view kinds) const {
    return contains(kinds, kind) && is_among(kind, kinds);
}

std::string_view AstNode::text() const {
    return std::string_view(tree->text).substr(begin, end - begin);
}

std::size_t AstNode::line() const {
    return 1 + static_cast<std::size_t>(std::ranges::count(std::string_view(tree->text).substr(0, begin), '\n'));
}

const AstNode* AstNode::child(std::string_view role) const {
    const auto found = std::ranges::find(children, role, &AstNode::field);
    return found == children.end() ? nullptr : *found;
}

Nodes AstNode::all(std::string_view role) const {
    Nodes found;
    std::ranges::copy_if(children, std::back_inserter(found), [&](const AstNode* one) { return one->field == role; });
    return found;
}

const AstNode* AstNode::enclosing(std::string_view kinds) const {
    const AstNode* outer = parent;
    while (outer != nullptr && !outer->is(kinds)) {
        outer = outer->parent;
    }
    return outer;
}

const AstNode* AstNode::statement() const {
    const AstNode* outer = this;
    while (!outer->is_statement && outer->parent != nullptr) {
        outer = outer->parent;
    }
    return outer;
}

bool AstNode::holds(const AstNode& other) const {
    const AstNode* outer = &other;
    while (outer != nullptr && outer != this) {
        outer = outer->parent;
    }
    return outer != nullptr;
}

Nodes AstNode::descendants() const {
    Nodes found;
    for (Nodes waiting{this}; !waiting.empty();) {
        found.push_back(waiting.back());
        waiting.pop_back();
        waiting.insert(waiting.end(), found.back()->children.rbegin(), found.back()->children.rend());
    }
    return found;
}

std::optional<std::string> AstNode::string() const {
    return kind == "Constant" && name.size() >= 2 && is_quote(name[0]) ? std::optional(name.substr(1, name.size() - 2))
                                                                       : std::nullopt;
}

std::string_view AstNode::callee() const {
    const AstNode* function = kind == "Call" ? child("func") : nullptr;
    return function == nullptr ? std::string_view() : function->name;
}

const AstNode* AstNode::argument(std::string_view keyword, std::size_t position) const {
    for (const AstNode* named : all("keywords")) {
        if (!keyword.empty() && named->name == keyword) {
            return named->child("value");
        }
    }
    const Nodes given = all("args");
    if (position == 0 || position > given.size() ||
        std::ranges::count(std::span(given).first(position), "Starred", &AstNode::kind) > 0) {
        return nullptr;
    }
    return given[position - 1];
}

bool same_code(const AstNode& one, const AstNode& other) {
    return one.kind == other.kind && one.name == other.name &&
           std::ranges::equal(one.children, other.children,
                              [](const AstNode* a, const AstNode* b) { return same_code(*a, *b); });
}

Trees parse(std::vector<Source> sources) {
    Trees trees;
    std::vector<Tree*> of_python;
    for (Source& source : sources) {
        auto tree = std::make_unique<Tree>(Tree{std::move(source)});
        if (tree->language == Language::python) {
            of_python.push_back(tree.get());
        } else {
            parse_tokens(*tree);
        }
        trees.push_back(std::move(tree));
    }
    if (!of_python.empty()) {
        parse_python(of_python);
    }
    return trees;
}

} // namespace iosage::syntax
