#include <algorithm>
#include <set>

#include "advise/source/checks.h"
#include "base/text.h"

namespace iosage::advise {
namespace {

using syntax::loop_kinds;

bool has_any(const AstNode& code, const std::function<bool(const AstNode*)>& test) {
    return std::ranges::any_of(code.descendants(), test);
}

/// What follows such a loop may never run.
bool may_leave(const AstNode& loop) {
    return has_any(loop, [](const AstNode* node) {
        return node->is("Return Yield YieldFrom") || (node->kind == "Raise" && contains(node->text(), "SystemExit")) ||
               is_among(node->callee(), "exit _exit quit");
    });
}

bool stays_the_same(const AstNode& part, const AstNode& loop, const syntax::Program& program) {
    return !has_any(part, [&](const AstNode* piece) {
        const Nodes& namesakes = program.named(piece->name);
        // Any method that the loop calls may set an attribute.
        const bool is_set_again = piece->kind == "Attribute" && piece->field != "func" &&
                                  std::ranges::count_if(namesakes, &AstNode::is_store) > 1;
        return (piece->kind == "Call" && piece->callee() != "fileno") || is_set_again ||
               std::ranges::any_of(namesakes, [&](const AstNode* other) {
                   const AstNode* user = other->parent->kind == "Attribute" ? other->parent : nullptr;
                   return loop.holds(*other) && (other->is_store || (user != nullptr && user->name == "close"));
               });
    });
}

/// Every so many turns, as in "if step % 10 == 0". Any other condition may be what makes the statement valid.
bool is_periodic(const AstNode& branch) {
    const AstNode* test = branch.child("test") != nullptr ? branch.child("test") : branch.child("header");
    return test != nullptr && test->kind != "BoolOp" && !has_any(*test, [](auto* one) { return one->name == "&&"; }) &&
           has_any(*test, [](const AstNode* one) { return one->kind == "Mod" || is_among(one->name, "% mod"); });
}

/// 0 for a constant, 1 for a multiple of the counter plus a constant, and more for anything else.
int degree_of(const AstNode& code, const AstNode& counter, const Found& found) {
    constexpr int other = 9;
    if (!has_any(code, [&](const AstNode* one) { return same_code(*one, counter); })) {
        return stays_the_same(code, *found.loop, found.program) || code.callee() == "sizeof" ? 0 : other;
    }
    if (code.kind == "Name") {
        return 1;
    }
    int highest = 0;
    int term = 0;
    for (const AstNode* part : code.is("BinOp Sequence Tuple") ? code.children : Nodes()) {
        if (part->is("Add Sub") || is_among(part->name, "+ -")) {
            term = 0;
        } else if (part->field == "op" || part->kind == "Sign") {
            term += part->kind == "Mult" || part->name == "*" ? 0 : other;
        } else {
            term += degree_of(*part, counter, found);
        }
        highest = std::max(highest, term);
    }
    return highest == 0 ? other : highest;
}

} // namespace

Nodes callers_of(const AstNode& function, const syntax::Program& program) {
    return program.calls_of(function.name == "__init__" ? function.parent->name : function.name);
}

bool may_call(const AstNode& call, const AstNode& function, const syntax::Program& program) {
    const AstNode* object = call.child("func")->child("value");
    if (function.parent->kind != "ClassDef" || object == nullptr) {
        return function.parent->kind != "ClassDef";
    }
    return (object->name == "self" && function.parent->holds(call)) ||
           std::ranges::any_of(program.origins(*object),
                               [&](auto* origin) { return origin->callee() == function.parent->name; });
}

Nodes reached_from(const AstNode& code, const syntax::Program& program) {
    Nodes nodes = code.descendants();
    std::set<const AstNode*> entered;
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        for (const AstNode* function : program.named(nodes[index]->callee())) {
            if (function->is("FunctionDef ClassDef") && !function->holds(code) && entered.insert(function).second) {
                std::ranges::copy(function->descendants(), std::back_inserter(nodes));
            }
        }
    }
    return nodes;
}

bool is_uncaught(Found& found, std::span<const std::string> /*unused*/) {
    Nodes places{&found.node()};
    std::set<const AstNode*> seen{nullptr};
    for (std::size_t index = 0; index < places.size(); ++index) {
        for (const AstNode* attempt = places[index]->enclosing("Try"); attempt != nullptr;
             attempt = attempt->enclosing("Try")) {
            if (attempt->child("handlers") != nullptr) {
                return false;
            }
        }
        if (const AstNode* function = places[index]->enclosing(syntax::function_kinds); seen.insert(function).second) {
            std::ranges::copy(callers_of(*function, found.program), std::back_inserter(places));
        }
    }
    return true;
}

bool is_repeated(const AstNode& node, const syntax::Program& program, int depth) {
    const AstNode* function = node.enclosing(syntax::function_kinds);
    const AstNode* loop = node.enclosing("For While ListComp SetComp DictComp GeneratorExp");
    if (loop != nullptr && (function == nullptr || function->holds(*loop))) {
        return true;
    }
    if (function == nullptr || depth > 3) {
        return false;
    }
    // A property, a special method or a callback is called without its name.
    return (function->name.starts_with("__") && !is_among(function->name, "__init__ __enter__ __exit__ __del__")) ||
           std::ranges::any_of(program.named(function->name == "__init__" ? function->parent->name : function->name),
                               [&](const AstNode* use) {
                                   return use->is("Name Attribute") &&
                                          (use->field == "args" || is_repeated(*use, program, depth + 1));
                               });
}

bool outlives_the_call(Found& found, std::span<const std::string> /*unused*/) {
    const AstNode* function = found.node().enclosing(syntax::function_kinds);
    const AstNode* loop = found.node().enclosing("For While ListComp SetComp DictComp GeneratorExp");
    const AstNode* turn = loop != nullptr && (function == nullptr || function->holds(*loop)) ? loop : function;
    if (turn == nullptr || found.origin != nullptr) {
        return turn != nullptr &&
               (!turn->holds(*found.origin) || is_among(found.origin->callee(), "open_once opened_once"));
    }
    return !has_any(*turn, [](const AstNode* node) { return is_among(node->callee(), "fopen open fclose close"); });
}

bool is_steady(Found& found, std::span<const std::string> words) {
    const auto suits = [&](const AstNode& loop) {
        return !may_leave(loop) && std::ranges::all_of(words, [&](const std::string& word) {
            return found.part(word) == nullptr || stays_the_same(*found.part(word), loop, found.program);
        });
    };
    if (found.loop != nullptr) {
        return suits(*found.loop);
    }
    for (const AstNode* outer = found.node().statement()->parent; outer != nullptr; outer = outer->parent) {
        if (outer->is(loop_kinds) ? !suits(*outer) : !(outer->kind == "If" && is_periodic(*outer))) {
            break;
        }
        found.loop = outer->is(loop_kinds) ? outer : found.loop;
    }
    return found.loop != nullptr;
}

bool is_counter(Found& found, std::span<const std::string> words) {
    const AstNode* counter = found.part(words[0]);
    const AstNode* loop = found.node().kind == "For" ? &found.node() : found.node().statement()->parent;
    if (counter == nullptr || counter->kind != "Name" || loop->kind != "For" ||
        has_any(*loop, [](const AstNode* node) { return node->kind == "Continue"; })) {
        return false;
    }
    found.loop = loop;
    if (loop == &found.node()) {
        return true;
    }
    const Nodes definitions = found.program.definitions(*counter);
    const AstNode& values = *loop->child("iter");
    const AstNode* target = loop->child("target");
    if (values.callee() == "enumerate" && target->kind == "Tuple") {
        target = target->children[0];
    } else if (values.callee() != "range" || values.all("args").size() > 2) {
        return false;
    }
    return definitions == Nodes{target};
}

bool is_unused_in_loop(Found& found, std::span<const std::string> words) {
    const AstNode& part = *found.part(words[0]);
    const AstNode& value = found.program.resolved(part);
    const auto is_other_use = [&](const AstNode* other) {
        const bool is_it =
            same_code(*other, part) || (other->is("Name Attribute") && &found.program.resolved(*other) == &value);
        return is_it && std::ranges::none_of(found.match.nodes, [&](const AstNode* own) { return own->holds(*other); });
    };
    return found.loop != nullptr && std::ranges::none_of(reached_from(*found.loop, found.program), is_other_use);
}

bool is_linear(Found& found, std::span<const std::string> words) {
    const AstNode& counter = *found.part(words[0]);
    return found.loop != nullptr && std::ranges::all_of(words.subspan(1), [&](const std::string& word) {
               return degree_of(*found.part(word), counter, found) == 1;
           });
}

} // namespace iosage::advise
