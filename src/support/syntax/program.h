#pragma once

#include <functional>
#include <map>

#include "support/syntax/tree.h"

namespace iosage::syntax {

/// One way in which a value may get to an expression.
struct Flow {
    /// Null if it comes from outside the program, or cannot be followed.
    const AstNode* from = nullptr;
    /// The value itself, and not one that is taken or made from it.
    bool is_exact = true;
};

/// A job's source files, and where their names get their values. It follows assignments, attributes, parameters,
/// results and imports, without running anything.
class Program {
public:
    explicit Program(Trees trees);

    [[nodiscard]] const Trees& trees() const { return trees_; }
    /// The variables, attributes, parameters, functions and imports of that name, in all files.
    [[nodiscard]] const Nodes& named(std::string_view name) const;
    /// By the last part of the called name.
    [[nodiscard]] Nodes calls_of(std::string_view name) const;

    /// With imports resolved: "numpy.load" for np.load. Empty unless it is a dotted name from outside the program.
    [[nodiscard]] std::string qualified_name(const AstNode& node) const;
    /// The places that give a variable the value that it may have at `use`.
    [[nodiscard]] Nodes definitions(const AstNode& use) const;
    [[nodiscard]] std::vector<Flow> flows_into(const AstNode& node) const;
    /// The node and all that it may be made from, the nearest first. It looks no further than a node that `ends`.
    [[nodiscard]] Nodes origins(const AstNode& node, const std::function<bool(const AstNode&)>& ends = {}) const;
    /// The expression that a variable stands for, if it has only one; otherwise the last that is sure.
    [[nodiscard]] const AstNode& resolved(const AstNode& node) const;
    /// Of whole numbers, and their sums, products, powers and shifts.
    [[nodiscard]] std::optional<double> number(const AstNode& node, int depth = 0) const;
    /// The other places that read the variable or attribute which `use` reads.
    [[nodiscard]] Nodes other_uses(const AstNode& use) const;

private:
    [[nodiscard]] Nodes bindings_in(const AstNode& scope, std::string_view name) const;
    [[nodiscard]] Nodes in_module(std::string_view module, std::string_view name) const;
    [[nodiscard]] std::vector<Flow> flows_of_definition(const AstNode& definition) const;
    [[nodiscard]] std::vector<Flow> flows_of_parameter(const AstNode& parameter) const;
    [[nodiscard]] std::vector<Flow> flows_of_attribute(const AstNode& attribute) const;
    [[nodiscard]] std::vector<Flow> flows_of_call(const AstNode& call) const;

    Trees trees_;
    std::map<std::string, Nodes, std::less<>> by_name_;
};

/// The name that an import binds: "np" for "import numpy as np".
std::string_view imported_as(const AstNode& alias);
/// What that name stands for: "numpy".
std::string imported_name(const AstNode& alias);

} // namespace iosage::syntax
