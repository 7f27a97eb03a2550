#pragma once

#include "advise/source/sources.h"

namespace iosage::advise {

/// Collects changes to syntax trees, as edits of their bytes in each file's own indentation and line endings.
class Splicer {
public:
    explicit Splicer(const syntax::Program& program) : program_(program) {}

    /// An expression, or statements that follow each other. Without code, the statements are removed.
    void replace(const Nodes& nodes, std::string_view code);
    void insert_before(const AstNode& statement, std::string_view code);
    void insert_after(const AstNode& statement, std::string_view code);
    /// Replaces all of a call up to its first argument: `code` has the opening parenthesis.
    void replace_function(const AstNode& call, std::string_view code);
    /// `argument` is as it is typed, with its keyword.
    void add_argument(const AstNode& call, std::string_view argument);
    /// Puts a Python function above the code that holds `user`, unless the file has it.
    void define(const AstNode& user, std::string_view code);
    /// The name that a module has there. It is imported if need be.
    std::string module_name(const AstNode& user, const std::string& module);
    /// One that the program does not use.
    std::string new_name(std::string_view wish);

    /// Notes why the changes may be wrong. The first reason stays.
    void doubt(std::string_view reason) { doubt_ = doubt_.empty() ? reason : doubt_; }
    [[nodiscard]] const std::string& doubt() const { return doubt_; }

    /// By the files' paths.
    std::map<std::string, std::vector<jobfiles::TextEdit>> finish();

private:
    void add(const syntax::Tree& tree, jobfiles::TextEdit edit);
    /// Of what is added at one place, imports come first, then functions, and then the rest.
    void add_first(const syntax::Tree& tree, jobfiles::TextEdit edit);
    void insert(const AstNode& statement, std::size_t offset, std::string_view code);
    void require_own_lines(const AstNode& statement);
    void remove(const AstNode& statement);

    const syntax::Program& program_;
    std::map<const syntax::Tree*, std::vector<jobfiles::TextEdit>> edits_;
    std::set<const AstNode*> removed_;
    std::set<std::string> names_;
    std::string doubt_;
};

/// The code of a part, with the parentheses that the parser leaves out of an argument.
std::string code_of(const AstNode& node);

} // namespace iosage::advise
