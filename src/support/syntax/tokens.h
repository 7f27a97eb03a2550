#pragma once

#include "support/syntax/tree.h"

namespace iosage::syntax {

struct Token {
    enum class Kind { name, literal, sign, directive };

    Kind kind = Kind::sign;
    /// In lower case for a name of Fortran, whose statements all end in ";" here.
    std::string text;
    std::size_t begin = 0;
    std::size_t end = 0;
    /// Of a bracket: the index of the other one.
    std::size_t partner = 0;
};

/// Of C, C++, Fortran or R, without comments. Empty if brackets do not pair up, or are nested too deeply.
std::optional<std::vector<Token>> tokens_of(std::string_view text, Language language);

} // namespace iosage::syntax
