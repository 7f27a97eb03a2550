#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Syntax trees of source code, with the bytes that each part stands for.
namespace iosage::syntax {

/// C stands for C++ too. Fortran is that of the free form.
enum class Language { python, c, fortran, r };

std::optional<Language> language_of(std::string_view path);
std::optional<Language> language_named(std::string_view name);

struct Tree;
struct AstNode;
using Nodes = std::vector<const AstNode*>;

/// Kinds and fields are named as in Python's `ast`, in all languages.
struct AstNode {
    std::string kind;
    /// Its role in its parent.
    std::string field{};
    /// An identifier, an operator or a literal.
    std::string name{};
    std::size_t begin = 0;
    std::size_t end = 0;
    /// It is assigned to.
    bool is_store = false;
    bool is_statement = false;
    const AstNode* parent = nullptr;
    Nodes children{};
    const Tree* tree = nullptr;

    /// `kinds` are separated by blanks.
    [[nodiscard]] bool is(std::string_view kinds) const;
    [[nodiscard]] std::string_view text() const;
    [[nodiscard]] std::size_t line() const;
    /// The first with that field; null if there is none.
    [[nodiscard]] const AstNode* child(std::string_view role) const;
    [[nodiscard]] Nodes all(std::string_view role) const;
    /// The nearest ancestor of one of those kinds.
    [[nodiscard]] const AstNode* enclosing(std::string_view kinds) const;
    /// The one that it is or lies in.
    [[nodiscard]] const AstNode* statement() const;
    [[nodiscard]] bool holds(const AstNode& other) const;
    /// Itself and all below it, parents first.
    [[nodiscard]] Nodes descendants() const;
    /// The statements of its block, itself among them.
    [[nodiscard]] Nodes siblings() const { return parent == nullptr ? Nodes() : parent->all(field); }
    /// The content of a string literal, with its escapes as they are.
    [[nodiscard]] std::optional<std::string> string() const;
    /// Of a call: the last part of the called name.
    [[nodiscard]] std::string_view callee() const;
    /// Of a call: the value of a keyword argument, or else of the one at `position`, from 1.
    [[nodiscard]] const AstNode* argument(std::string_view keyword, std::size_t position = 0) const;
};

inline constexpr std::string_view function_kinds = "FunctionDef AsyncFunctionDef Lambda";
inline constexpr std::string_view loop_kinds = "For While";
inline constexpr std::string_view comprehension_kinds = "ListComp SetComp DictComp GeneratorExp";

/// Whether two parts are written alike, apart from spacing and comments.
bool same_code(const AstNode& one, const AstNode& other);

struct Source {
    std::string path;
    std::string text;
    Language language = Language::python;
};

struct Tree : Source {
    /// The first is the root. Empty if the text could not be parsed; then `fault` says why.
    std::deque<AstNode> nodes{};
    std::string fault{};

    [[nodiscard]] const AstNode& root() const { return nodes.front(); }
};

using Trees = std::vector<std::unique_ptr<const Tree>>;

/// A tree for each. Python is parsed by one run of the `python3` in PATH, which executes none of it. The others are
/// parsed as far as statements, calls and assignments, without their headers or macros.
Trees parse(std::vector<Source> sources);

} // namespace iosage::syntax
