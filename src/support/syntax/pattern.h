#pragma once

#include <map>

#include "support/syntax/program.h"

namespace iosage::syntax {

/// Code that a pattern fits.
struct Match {
    /// An expression, or statements that follow each other.
    Nodes nodes;
    /// By their names, without the dollar.
    std::map<std::string, const AstNode*, std::less<>> parts{};

    [[nodiscard]] const AstNode& first() const { return *nodes.front(); }
    [[nodiscard]] const AstNode* part(std::string_view name) const;
};

/// Patterns are code in which $NAME stands for any expression, and "..." for a call's other arguments. A dotted name
/// fits however it was imported, and `*.name` fits that name from any module.
class Patterns {
public:
    /// Each text is parsed once in the life of the process.
    Patterns(const std::vector<std::string>& texts, Language language);

    /// One for each pattern that fits at this node.
    [[nodiscard]] std::vector<Match> matches(const AstNode& node, const Program& program) const;
    /// Empty if all could be parsed.
    [[nodiscard]] std::string fault() const;

private:
    std::vector<const Tree*> trees_;
};

} // namespace iosage::syntax
