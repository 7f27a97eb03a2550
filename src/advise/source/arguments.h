#pragma once

#include <functional>

#include "advise/source/splicer.h"

namespace iosage::advise {

struct WantedArgument {
    std::string keyword;
    std::size_t position = 0;
    std::string value;
    std::function<bool(std::string_view present)> is_enough;
    /// The value must stand in the call itself.
    bool is_local = false;
};

struct ArgumentChange {
    /// As a number if it is one. Empty if the call does not give it.
    std::optional<std::string> present;
    const AstNode* place = nullptr;
    bool is_needed = true;
    /// The command-line option that gives it, if the job's command has one. Then the source is left alone.
    std::vector<std::string> options{};
};

/// The values that the dictionaries of a Python file have for a key.
Nodes entries_for(const std::string& key, const syntax::Tree& tree);

/// Gives a call's argument, or else the expression itself, a value where that value is written: in the call, or in a
/// constant, a default, a dictionary of keywords or argparse's default that serves nothing else.
ArgumentChange set_argument(const AstNode& call, const WantedArgument& wanted, const syntax::Program& program,
                            const JobSetup& setup, Splicer& splicer);

} // namespace iosage::advise
