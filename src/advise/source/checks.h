#pragma once

#include "advise/facts.h"
#include "advise/source/rewrite.h"
#include "advise/source/sources.h"

namespace iosage::advise {

/// Code that a rewrite has found, and what its checks learn of it.
struct Found {
    syntax::Match match;
    const syntax::Program& program;
    const CostlyCode& costly;
    const Facts& facts;
    /// The call that $F comes from.
    const AstNode* origin = nullptr;
    const AstNode* loop = nullptr;
    /// Fortran's statement that opens the unit, and the statements that close the file.
    const AstNode* open = nullptr;
    Nodes closes{};
    /// The value of a dictionary that is set in place of an argument.
    const AstNode* entry = nullptr;
    /// The value names variables of the call, and so must stand in it.
    bool has_local_value = false;
    /// Parts that are worked out, such as $CHUNKS.
    std::map<std::string, std::string, std::less<>> texts{};

    [[nodiscard]] const AstNode& node() const { return match.first(); }
    /// The match, or the value of its statement; null if that is no call.
    [[nodiscard]] const AstNode* call() const {
        const AstNode* value = node().is_statement ? node().child("value") : &node();
        return value != nullptr && value->kind == "Call" ? value : nullptr;
    }
    /// By its name with the dollar; null if the pattern has none.
    [[nodiscard]] const AstNode* part(std::string_view name) const { return match.part(name.substr(1)); }
};

struct Check {
    std::string_view name;
    bool (*holds)(Found& found, std::span<const std::string> words);
    /// What its failure leaves open, to follow "as".
    std::string_view doubt;
    std::size_t least_words = 0;
};

/// Whether an expression is something read or worked out from a file, and no longer that file or a part of it.
bool is_data(const AstNode& node, const syntax::Program& program);

const Check* find_check(std::string_view name);
std::string check_names();

// Those of other files.
bool is_steady(Found& found, std::span<const std::string> words);
bool is_counter(Found& found, std::span<const std::string> words);
bool is_unused_in_loop(Found& found, std::span<const std::string> words);
bool is_linear(Found& found, std::span<const std::string> words);
bool is_repeated(const AstNode& node, const syntax::Program& program, int depth = 0);
bool outlives_the_call(Found& found, std::span<const std::string> words);
bool is_uncaught(Found& found, std::span<const std::string> words);
/// The calls of a function, or for a constructor those of its class.
Nodes callers_of(const AstNode& function, const syntax::Program& program);
/// A method is called only on an object of its class.
bool may_call(const AstNode& call, const AstNode& function, const syntax::Program& program);
/// All of some code, and of the program's functions that it may call.
Nodes reached_from(const AstNode& code, const syntax::Program& program);
bool is_alone(Found& found, std::span<const std::string> words);
bool is_undisturbed(Found& found, std::span<const std::string> words);
bool has_unread_outputs(Found& found, std::span<const std::string> words);
bool is_sole_opener(Found& found, std::span<const std::string> words);
bool has_chunks(Found& found, std::span<const std::string> words);
bool is_the_data_set(Found& found, std::span<const std::string> words);

} // namespace iosage::advise
