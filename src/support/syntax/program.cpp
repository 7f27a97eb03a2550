#include "support/syntax/program.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "base/text.h"

namespace iosage::syntax {
namespace {

constexpr std::string_view scope_kinds = "FunctionDef AsyncFunctionDef Lambda ClassDef ListComp SetComp DictComp "
                                         "GeneratorExp Module";
/// Steps from a use to its value. Real code needs a handful.
constexpr int longest_chain = 24;
constexpr std::size_t most_origins = 2000;

std::size_t index_among(const Nodes& nodes, const AstNode* node) {
    return static_cast<std::size_t>(std::ranges::find(nodes, node) - nodes.begin());
}

/// As in MPI_File_open(..., &file) or open(newunit=unit, ...).
const AstNode* call_that_fills(const AstNode& name) {
    const AstNode* outer = name.parent;
    const bool is_filled = outer->kind == "keyword" ? outer->name == "newunit"
                                                    : outer->kind == "Sequence" && outer->children.size() == 2 &&
                                                          outer->children[0]->name == "&";
    return is_filled && outer->parent->kind == "Call" ? outer->parent : nullptr;
}

/// The array that "long sizes[2] = {...}" declares.
bool is_declared_array(const AstNode& name) {
    return name.field == "value" && name.parent->is_store && name.statement()->kind == "Expr" &&
           name.statement()->children[0]->child("elts") != nullptr;
}

bool is_binding(const AstNode& node) {
    return node.kind == "Name" ? node.is_store || call_that_fills(node) != nullptr || is_declared_array(node)
                               : node.kind != "Attribute";
}

/// Python makes a variable local unless it is declared global. The others make it local by declaring it.
const AstNode* scope_of(const AstNode& binding) {
    const AstNode* scope = binding.enclosing(scope_kinds);
    const auto is_global = [&](const AstNode* statement) {
        return statement->kind == "Global" && is_among(binding.name, statement->name);
    };
    if (binding.tree->language == Language::python) {
        return std::ranges::any_of(scope->children, is_global) ? &binding.tree->root() : scope;
    }
    const auto declares = [&](const AstNode* node) {
        return node->name == binding.name && (node->kind == "arg" || node->statement()->child("value") == nullptr ||
                                              node->statement()->child("value")->child("elts") != nullptr);
    };
    const Nodes all = scope->descendants();
    return declares(*std::ranges::find(all, binding.name, &AstNode::name)) ? scope : &binding.tree->root();
}

/// Whether the binding has always happened when `use` is reached.
bool dominates(const AstNode& binding, const AstNode& use) {
    const AstNode* statement = binding.statement();
    if (statement->holds(use)) {
        return statement != use.statement();
    }
    return statement->end <= use.begin && !statement->is(loop_kinds) &&
           std::ranges::any_of(statement->siblings(), [&](const AstNode* later) { return later->holds(use); });
}

void add_results(const AstNode& function, std::vector<Flow>& flows) {
    for (const AstNode* node : function.descendants()) {
        if (node->is("Return Yield") && node->enclosing(function_kinds) == &function) {
            flows.push_back({node->child("value"), node->kind == "Return"});
        }
    }
}

Flow flow_into_target(const AstNode& target) {
    const AstNode& outer = *target.parent;
    if (outer.is("Tuple List")) {
        const Flow whole = flow_into_target(outer);
        const bool is_parallel = whole.from != nullptr && whole.is_exact && whole.from->is("Tuple List") &&
                                 whole.from->children.size() == outer.children.size();
        return is_parallel ? Flow{whole.from->children[index_among(outer.children, &target)]} : Flow{whole.from, false};
    }
    if (outer.is("For AsyncFor comprehension")) {
        return {outer.child("iter"), false};
    }
    if (outer.kind == "withitem") {
        return {outer.child("context_expr")};
    }
    return {outer.child("value"), outer.kind != "AugAssign" && outer.field != "header"};
}

std::optional<double> combine(std::string_view sign, double left, double right) {
    if (is_among(sign, "Mult * Add +")) {
        return is_among(sign, "Mult *") ? left * right : left + right;
    }
    if (is_among(sign, "Pow LShift <<")) {
        return sign == "Pow" ? std::pow(left, right) : left * std::pow(2, right);
    }
    return std::nullopt;
}

} // namespace

std::string_view imported_as(const AstNode& alias) {
    const std::vector<std::string_view> names = split_words(alias.name);
    return names.size() > 1 ? names[1] : names[0].substr(0, names[0].find('.'));
}

std::string imported_name(const AstNode& alias) {
    const std::vector<std::string_view> names = split_words(alias.name);
    if (alias.parent->kind == "ImportFrom") {
        return alias.parent->name + '.' + std::string(names[0]);
    }
    return std::string(names.size() > 1 ? names[0] : imported_as(alias));
}

Program::Program(Trees trees) : trees_(std::move(trees)) {
    for (const auto& tree : trees_) {
        for (const AstNode* node : tree->nodes.empty() ? Nodes() : tree->root().descendants()) {
            if (node->is("Name Attribute arg FunctionDef AsyncFunctionDef ClassDef alias")) {
                by_name_[std::string(node->kind == "alias" ? imported_as(*node) : node->name)].push_back(node);
            }
        }
    }
}

const Nodes& Program::named(std::string_view name) const {
    static const Nodes none;
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? none : found->second;
}

Nodes Program::calls_of(std::string_view name) const {
    Nodes calls;
    for (const AstNode* node : named(name)) {
        if (node->field == "func") {
            calls.push_back(node->parent);
        }
    }
    return calls;
}

Nodes Program::bindings_in(const AstNode& scope, std::string_view name) const {
    Nodes found;
    std::ranges::copy_if(named(name), std::back_inserter(found), [&](const AstNode* node) {
        return node->tree == scope.tree && is_binding(*node) && scope_of(*node) == &scope;
    });
    return found;
}

Nodes Program::in_module(std::string_view module, std::string_view name) const {
    const std::string file = std::string(module.substr(module.rfind('.') + 1)) + ".py";
    for (const auto& tree : trees_) {
        if (base_name(tree->path) == file && !tree->nodes.empty()) {
            return bindings_in(tree->root(), name);
        }
    }
    return {};
}

Nodes Program::definitions(const AstNode& use) const {
    const AstNode* scope = &use;
    Nodes found;
    while (found.empty() && (scope = scope->enclosing(scope_kinds)) != nullptr) {
        // A method does not see the names of its class.
        if (scope->kind != "ClassDef" || use.enclosing(scope_kinds) == scope) {
            found = bindings_in(*scope, use.name);
        }
    }
    const auto is_local = [&](const AstNode* one) {
        return one->enclosing(function_kinds) == use.enclosing(function_kinds);
    };
    const auto last = std::find_if(found.rbegin(), found.rend(), [&](auto* one) { return dominates(*one, use); });
    if (last == found.rend() || !std::ranges::all_of(found, is_local)) {
        return found;
    }
    std::erase_if(found, [&, sure = *last](const AstNode* one) {
        const AstNode* loop = one->enclosing(loop_kinds);
        while (loop != nullptr && !loop->holds(use)) {
            loop = loop->enclosing(loop_kinds);
        }
        const bool comes_round = loop != nullptr && !loop->holds(*sure);
        const bool is_later = one->begin > use.begin || one->statement() == use.statement();
        return one != sure && (one->begin < sure->begin || (is_later && !comes_round));
    });
    return found;
}

std::string Program::qualified_name(const AstNode& node) const {
    if (node.kind == "Attribute") {
        const std::string owner = qualified_name(*node.child("value"));
        return owner.empty() ? "" : owner + '.' + node.name;
    }
    if (node.kind != "Name") {
        return "";
    }
    if (node.tree->language != Language::python) {
        return node.name.starts_with("std::") ? node.name.substr(5) : node.name;
    }
    const Nodes found = definitions(node);
    if (found.empty()) {
        return node.name;
    }
    return std::ranges::all_of(found, [](const AstNode* one) { return one->kind == "alias"; })
               ? imported_name(*found[0])
               : "";
}

std::vector<Flow> Program::flows_of_parameter(const AstNode& parameter) const {
    const AstNode* function = parameter.enclosing(function_kinds);
    if (function == nullptr || !is_among(parameter.field, "args kwonlyargs")) {
        return {{}};
    }
    const Nodes parameters = parameter.parent->all("args");
    const std::size_t index = index_among(parameters, &parameter);
    const bool is_method = !parameters.empty() && is_among(parameters[0]->name, "self cls");
    const Nodes defaults = parameter.parent->all("defaults");
    const AstNode* usual = index < parameters.size() && index + defaults.size() >= parameters.size()
                               ? defaults[index + defaults.size() - parameters.size()]
                               : nullptr;
    const std::size_t position = index == parameters.size() ? 0 : index + (is_method ? 0 : 1);
    std::vector<Flow> flows;
    for (const AstNode* call : calls_of(function->name == "__init__" ? function->parent->name : function->name)) {
        const AstNode* given = call->argument(parameter.name, position);
        const bool is_hidden = std::ranges::any_of(call->children, [](const AstNode* one) {
            return one->kind == "Starred" || (one->kind == "keyword" && one->name.empty());
        });
        const AstNode* value = given != nullptr || is_hidden ? given : usual;
        if (std::ranges::count(flows, value, &Flow::from) == 0) {
            flows.push_back({value});
        }
    }
    return flows.empty() ? std::vector<Flow>{{}} : flows;
}

std::vector<Flow> Program::flows_of_definition(const AstNode& definition) const {
    if (definition.kind == "arg") {
        return flows_of_parameter(definition);
    }
    if (definition.kind == "alias") {
        const Nodes found = in_module(definition.parent->name, split_words(definition.name)[0]);
        return {found.size() == 1 && found[0]->kind == "Name" ? flow_into_target(*found[0]) : Flow()};
    }
    if (!definition.is("Name Attribute")) {
        return {{}};
    }
    if (const AstNode* call = call_that_fills(definition)) {
        return {{call, false}};
    }
    return {flow_into_target(definition.is_store ? definition : *definition.parent)};
}

std::vector<Flow> Program::flows_of_attribute(const AstNode& attribute) const {
    const AstNode& owner = *attribute.child("value");
    std::vector<Flow> flows;
    if (const std::string module = qualified_name(owner); !module.empty() && owner.tree->language == Language::python) {
        for (const AstNode* definition : in_module(module, attribute.name)) {
            std::ranges::copy(flows_of_definition(*definition), std::back_inserter(flows));
        }
        return flows;
    }
    for (const AstNode* node : named(attribute.name)) {
        if (owner.name == "self" && node->enclosing("ClassDef") != attribute.enclosing("ClassDef")) {
            continue;
        }
        if (node->is_store && (node->kind == "Attribute" || node->statement()->parent->kind == "ClassDef")) {
            flows.push_back(flow_into_target(*node));
        } else if (node->kind == "FunctionDef" && node->child("decorator_list") != nullptr) {
            add_results(*node, flows);
        }
    }
    return flows.empty() ? std::vector<Flow>{{&owner, false}} : flows;
}

std::vector<Flow> Program::flows_of_call(const AstNode& call) const {
    std::vector<Flow> flows;
    const AstNode& function = *call.child("func");
    const std::string name = qualified_name(function);
    for (const AstNode* node : named(call.callee())) {
        const bool is_elsewhere = call.tree->language == Language::python && contains(name, ".") &&
                                  in_module(name.substr(0, name.rfind('.')), call.callee()).empty();
        if (node->kind == "FunctionDef" && !is_elsewhere) {
            add_results(*node, flows);
        }
    }
    if (!flows.empty()) {
        return flows;
    }
    // A method gives a part of its object, and a function something made from its arguments.
    if (function.kind == "Attribute" && name.empty() && function.name != "enter_context") {
        return {{function.child("value"), false}};
    }
    for (const AstNode* given : call.all("args")) {
        flows.push_back({given, false});
    }
    return flows;
}

std::vector<Flow> Program::flows_into(const AstNode& node) const {
    std::vector<Flow> flows;
    if (node.kind == "Name") {
        for (const AstNode* definition : definitions(node)) {
            std::ranges::copy(flows_of_definition(*definition), std::back_inserter(flows));
        }
    } else if (node.is("Attribute Call")) {
        flows = node.kind == "Call" ? flows_of_call(node) : flows_of_attribute(node);
    } else {
        for (const AstNode* part : node.children) {
            if (!is_among(part->field, "slice keys key generators test op")) {
                flows.push_back({part, false});
            }
        }
    }
    return flows;
}

Nodes Program::origins(const AstNode& node, const std::function<bool(const AstNode&)>& ends) const {
    Nodes found{&node};
    std::set<const AstNode*> seen{&node, nullptr};
    for (std::size_t at = 0; at < found.size() && at < most_origins; ++at) {
        for (const Flow& flow : ends&& ends(*found[at]) ? std::vector<Flow>() : flows_into(*found[at])) {
            if (seen.insert(flow.from).second) {
                found.push_back(flow.from);
            }
        }
    }
    return found;
}

const AstNode& Program::resolved(const AstNode& node) const {
    const AstNode* value = &node;
    for (int step = 0; step < longest_chain && value->is("Name Attribute"); ++step) {
        const std::vector<Flow> flows = flows_into(*value);
        if (flows.size() != 1 || flows[0].from == nullptr || !flows[0].is_exact) {
            break;
        }
        value = flows[0].from;
    }
    return *value;
}

std::optional<double> Program::number(const AstNode& node, int depth) const {
    const AstNode& value = resolved(node);
    if (value.kind == "Constant") {
        return parse_real(value.name);
    }
    // Each level may double the work.
    if (!value.is("BinOp Sequence") || value.children.size() != 3 || depth > 8) {
        return std::nullopt;
    }
    const auto left = number(*value.children[0], depth + 1);
    const auto right = left ? number(*value.children[2], depth + 1) : std::nullopt;
    const AstNode& sign = *value.children[1];
    return left && right ? combine(sign.name.empty() ? sign.kind : sign.name, *left, *right) : std::nullopt;
}

Nodes Program::other_uses(const AstNode& use) const {
    const Nodes own = use.kind == "Name" ? definitions(use) : Nodes();
    const auto shares_a_definition = [&](const AstNode& other) {
        return std::ranges::any_of(definitions(other), [&](const AstNode* definition) {
            return definition->kind == "alias" || std::ranges::count(own, definition) > 0;
        });
    };
    Nodes uses;
    std::ranges::copy_if(named(use.name), std::back_inserter(uses), [&](const AstNode* other) {
        if (other == &use || other->is_store || !other->is("Name Attribute") || is_binding(*other)) {
            return false;
        }
        return other->kind == "Attribute" ? use.kind == "Attribute" || !qualified_name(*other).empty()
                                          : use.kind == "Name" && shares_a_definition(*other);
    });
    return uses;
}

} // namespace iosage::syntax
