#include "advise/source/splicer.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "support/jobfiles/layout.h"

namespace iosage::advise {
namespace {

using syntax::Language;

/// Templates are indented by four blanks.
std::string indented(std::string_view code, const std::string& margin, std::string_view text) {
    const bool has_tabs = contains(text, "\n\t");
    std::vector<std::string> lines;
    for (std::string_view line : split(code, '\n')) {
        std::string start = line.empty() ? "" : margin;
        for (; has_tabs && line.starts_with("    "); line.remove_prefix(4)) {
            start += '\t';
        }
        lines.push_back(start + std::string(line.substr(0, line.find_last_not_of('\r') + 1)));
    }
    return join(lines, "\n");
}

bool ends_its_line(const AstNode& statement) {
    const std::string& text = statement.tree->text;
    const std::string_view rest = trim(jobfiles::slice(text, statement.end, jobfiles::line_end(text, statement.end)));
    return rest.empty() || rest.starts_with('#') || rest.starts_with('!') || rest.starts_with("//") ||
           (rest.starts_with("/*") && rest.ends_with("*/"));
}

/// The whole body of an "if" or a loop that has no braces or "end".
bool is_bare_body(const AstNode& statement) {
    const AstNode& outer = *statement.parent;
    const std::string_view before = trim(std::string_view(statement.tree->text).substr(0, statement.begin));
    return statement.tree->language != Language::python && outer.is("For While If") &&
           (outer.end == statement.end ||
            (statement.tree->language == Language::c && (before.ends_with(')') || before.ends_with("else"))));
}

const AstNode& top_statement(const AstNode& node) {
    const AstNode* top = &node;
    while (top->parent->parent != nullptr) {
        top = top->parent;
    }
    return *top;
}

/// Above its decorators, and the comments that belong to it.
std::size_t start_of_definition(const AstNode& statement) {
    const std::string& text = statement.tree->text;
    const AstNode* decorator = statement.child("decorator_list");
    std::size_t start = jobfiles::line_start(text, decorator == nullptr ? statement.begin : decorator->begin);
    const bool is_first = statement.parent->children[0] == &statement;
    while (!is_first && start > 0 && text[jobfiles::line_start(text, start - 1)] == '#') {
        start = jobfiles::line_start(text, start - 1);
    }
    return std::max(start, jobfiles::content_start(text));
}

/// Lines that are added to a text without a final newline start with one, which is too many if its last line is
/// removed.
void join_at_open_end(std::string_view text, std::vector<jobfiles::TextEdit>& edits) {
    const auto removes_last_line = [&](const jobfiles::TextEdit& edit) {
        return edit.end == text.size() && edit.replacement.empty() && text.substr(0, edit.begin).ends_with('\n');
    };
    const auto added = std::ranges::find(edits, text.size(), &jobfiles::TextEdit::begin);
    if (!text.ends_with('\n') && added != edits.end() && std::ranges::any_of(edits, removes_last_line)) {
        added->replacement.erase(0, jobfiles::line_ending(text).size());
    }
}

} // namespace

std::string code_of(const AstNode& node) {
    const bool needs_parentheses = node.is("GeneratorExp NamedExpr Yield") && !node.text().starts_with('(');
    return needs_parentheses ? fmt::format("({})", node.text()) : std::string(node.text());
}

void Splicer::add(const syntax::Tree& tree, jobfiles::TextEdit edit) {
    if (std::ranges::count(edits_[&tree], edit) == 0) {
        edits_[&tree].push_back(std::move(edit));
    }
}

void Splicer::add_first(const syntax::Tree& tree, jobfiles::TextEdit edit) {
    std::vector<jobfiles::TextEdit>& edits = edits_[&tree];
    const auto is_import = [](const jobfiles::TextEdit& one) { return trim(one.replacement).starts_with("import "); };
    edits.insert(std::ranges::find_if_not(edits, is_import), std::move(edit));
}

void Splicer::require_own_lines(const AstNode& statement) {
    if (!jobfiles::is_first_on_line(statement.tree->text, statement.begin) || !ends_its_line(statement) ||
        is_bare_body(statement) || statement.text().starts_with("elif ")) {
        doubt("there is no room for another statement beside this one");
    }
}

void Splicer::replace(const Nodes& nodes, std::string_view code) {
    const AstNode& first = *nodes.front();
    const std::string& text = first.tree->text;
    if (code.empty()) {
        removed_.insert(nodes.begin(), nodes.end());
        return;
    }
    std::string replacement(code);
    if (first.is_statement && contains(code, "\n")) {
        require_own_lines(first);
        replacement = trim(indented(code, jobfiles::indentation(text, first.begin), text));
        for (std::size_t at = replacement.find('\n'); at != std::string::npos; at = replacement.find('\n', at + 2)) {
            replacement.replace(at, 1, jobfiles::line_ending(text));
        }
    }
    add(*first.tree, {first.begin, nodes.back()->end, replacement});
}

void Splicer::insert(const AstNode& statement, std::size_t offset, std::string_view code) {
    const std::string& text = statement.tree->text;
    require_own_lines(statement);
    add(*statement.tree,
        jobfiles::insert_lines(text, offset, indented(code, jobfiles::indentation(text, statement.begin), text)));
}

void Splicer::insert_before(const AstNode& statement, std::string_view code) {
    insert(statement, jobfiles::line_start(statement.tree->text, statement.begin), code);
}

void Splicer::insert_after(const AstNode& statement, std::string_view code) {
    insert(statement, jobfiles::next_line(statement.tree->text, statement.end), code);
}

void Splicer::replace_function(const AstNode& call, std::string_view code) {
    const std::string& text = call.tree->text;
    const std::size_t end = text.find('(', call.child("func")->end) + 1;
    add(*call.tree, {call.begin, end, std::string(code) + (code.ends_with(',') && !is_blank(text[end]) ? " " : "")});
}

void Splicer::add_argument(const AstNode& call, std::string_view argument) {
    const std::string& text = call.tree->text;
    std::size_t end = call.child("func")->end;
    for (const AstNode* part : call.children) {
        end = std::max(end, part->end);
    }
    if (call.children.size() == 1 || end >= call.end) {
        // A bare generator has the call's own parentheses.
        doubt(end >= call.end ? "the call's only argument is a generator" : "");
        add(*call.tree, {call.end - 1, call.end - 1, (end >= call.end ? ", " : "") + std::string(argument)});
        return;
    }
    // The last argument may stand in parentheses.
    for (std::size_t at = end; at + 1 < call.end && text[at] != ','; ++at) {
        at = text[at] == '#' || text[at] == '!' ? jobfiles::line_end(text, at) : at;
        end = text[at] == ')' && at + 1 < call.end ? at + 1 : end;
    }
    const AstNode& last = **std::ranges::max_element(call.children, {}, &AstNode::end);
    const std::string_view rest = trim(jobfiles::slice(text, end, jobfiles::line_end(text, end)));
    const bool has_one_a_line = call.tree->language == Language::python &&
                                jobfiles::is_first_on_line(text, last.begin) && rest.starts_with(',') &&
                                (rest.size() == 1 || trim(rest.substr(1)).starts_with('#'));
    add(*call.tree,
        has_one_a_line ? jobfiles::insert_lines(text, jobfiles::next_line(text, end),
                                                fmt::format("{}{},", jobfiles::indentation(text, last.begin), argument))
                       : jobfiles::TextEdit{end, end, fmt::format(", {}", argument)});
}

void Splicer::define(const AstNode& user, std::string_view code) {
    const syntax::Tree& tree = *user.tree;
    const std::string_view head = code.substr(code.find("def ") + 4);
    const std::string name(head.substr(0, head.find('(')));
    const std::string whole = indented(code, "", tree.text);
    if (!names_.insert(tree.path + ':' + name).second) {
        return;
    }
    const auto is_here = [&](const AstNode* node) { return node->tree == &tree; };
    const Nodes& namesakes = program_.named(name);
    if (const auto own = std::ranges::find_if(namesakes, is_here); own != namesakes.end()) {
        const bool is_ours = (*own)->begin < user.begin && (*own)->kind == "FunctionDef" &&
                             split_words(whole.substr(whole.find("def "))) == split_words((*own)->text());
        doubt(is_ours ? "" : fmt::format("the program has a {} of its own", name));
        return;
    }
    const std::size_t offset = start_of_definition(top_statement(user));
    const std::string_view above = std::string_view(tree.text).substr(0, offset);
    const auto blank_lines = std::ranges::count(above.substr(above.find_last_not_of("\r\n") + 1), '\n') - 1;
    const std::string gap(static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(2 - blank_lines, 0, 2)), '\n');
    add_first(tree, jobfiles::insert_lines(tree.text, offset, gap + whole + "\n\n"));
}

std::string Splicer::module_name(const AstNode& user, const std::string& module) {
    const syntax::Tree& tree = *user.tree;
    const AstNode& top = top_statement(user);
    std::size_t offset = start_of_definition(top);
    for (const AstNode* statement : tree.root().children) {
        if (statement->begin >= top.begin || !statement->is("Import ImportFrom")) {
            continue;
        }
        offset = std::min(jobfiles::next_line(tree.text, statement->end), start_of_definition(top));
        for (const AstNode* alias : statement->children) {
            if (syntax::imported_name(*alias) == module) {
                return std::string(syntax::imported_as(*alias));
            }
        }
    }
    if (std::ranges::any_of(program_.named(module), [&](const AstNode* node) {
            return node->tree == &tree && node->kind != "Attribute" &&
                   (node->kind == "alias" ? syntax::imported_name(*node) != module
                                          : node->kind != "Name" || node->is_store);
        })) {
        doubt(fmt::format("the name {} means something else here", module));
    }
    if (names_.insert(tree.path + ':' + module).second) {
        add_first(tree, jobfiles::insert_lines(tree.text, offset, "import " + module));
    }
    return module;
}

std::string Splicer::new_name(std::string_view wish) {
    std::string name(wish);
    for (int number = 2; !program_.named(name).empty() || !names_.insert(name).second; ++number) {
        name = fmt::format("{}{}", wish, number);
    }
    return name;
}

void Splicer::remove(const AstNode& statement) {
    const syntax::Tree& tree = *statement.tree;
    const AstNode& outer = *statement.parent;
    const Nodes block = statement.siblings();
    const bool empties = std::ranges::all_of(block, [&](const AstNode* one) { return removed_.contains(one); });
    const auto has_effect = [&](const AstNode* part) {
        return part->statement() == &outer &&
               (part->is("Call NamedExpr Assign AugAssign") || is_among(part->name, "++ --")) &&
               part->callee() != "mod";
    };
    if (empties && outer.kind == "If" && outer.child("orelse") == nullptr && outer.field == "body" &&
        !is_bare_body(outer) && outer.siblings().size() > 1 && std::ranges::none_of(outer.descendants(), has_effect)) {
        add(tree, jobfiles::remove_range(tree.text, outer.begin, outer.end));
        return;
    }
    const bool is_python = tree.language == Language::python;
    const bool shares_line = !jobfiles::is_first_on_line(tree.text, statement.begin) || !ends_its_line(statement);
    if (is_python ? shares_line || (empties && block[0] == &statement) : is_bare_body(statement)) {
        add(tree,
            {statement.begin, statement.end, is_python ? "pass" : (tree.language == Language::c ? "{}" : "continue")});
    } else {
        add(tree, jobfiles::remove_range(tree.text, statement.begin, statement.end));
    }
}

std::map<std::string, std::vector<jobfiles::TextEdit>> Splicer::finish() {
    for (const AstNode* statement : removed_) {
        remove(*statement);
    }
    std::map<std::string, std::vector<jobfiles::TextEdit>> by_file;
    for (auto& [tree, edits] : edits_) {
        join_at_open_end(tree->text, edits);
        by_file[tree->path] = std::move(edits);
    }
    return by_file;
}

} // namespace iosage::advise
