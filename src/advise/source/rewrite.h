#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/expression.h"
#include "base/node.h"
#include "support/syntax/tree.h"

// docs/source-edits.md describes every field here, under the name that it has in the files.
namespace iosage::advise {

/// How the code to change stands to the lines that take the time.
enum class Reach { line, origin, same_file, anywhere };

/// A check's name, and what it is given: "steady $F".
using CheckCall = std::vector<std::string>;

/// An edit of source code: what to find, when it is safe, and what to write.
struct Rewrite {
    syntax::Language language = syntax::Language::python;
    std::vector<std::string> find{};
    std::vector<std::string> except{};
    /// Patterns for the call that $F comes from.
    std::vector<std::string> from{};
    Reach reach = Reach::line;
    std::vector<Expression> when{};
    /// Without these it does not fit; without the others it is only suggested.
    std::vector<CheckCall> require{};
    std::vector<CheckCall> sure_if{};
    /// Why it is never more than a suggestion; empty if it may be.
    std::string unsure{};

    /// By their keys, such as "replace" and "after_loop".
    std::map<std::string, std::string, std::less<>> code{};

    std::string argument{};
    std::size_t position = 0;
    std::string value{};
    std::vector<std::string> enough{};
};

/// `functions` is the file's table of that name, or null.
Rewrite read_rewrite(const Node& table, const Node* functions);

} // namespace iosage::advise
