#include "advise/source/sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/limits.h"
#include "base/secrets.h"
#include "base/text.h"

namespace iosage::advise {
namespace {

/// Without the statements of its body.
Nodes own_parts(const AstNode& statement) {
    Nodes parts = statement.descendants();
    std::erase_if(parts, [&](const AstNode* part) { return part->statement() != &statement; });
    return parts;
}

std::set<const AstNode*> statements_on_line(const syntax::Tree& tree, std::size_t line) {
    const std::vector<std::string_view> lines = split(tree.text, '\n');
    const auto begin = static_cast<std::size_t>(lines.at(line - 1).data() - tree.text.data());
    const std::size_t end = begin + lines[line - 1].size();
    std::set<const AstNode*> statements;
    for (const AstNode& node : tree.nodes) {
        if (node.is("Name Constant") && node.begin >= begin && node.begin < end) {
            statements.insert(node.statement());
        }
    }
    return statements;
}

/// Without debug information a site has only its function's symbol. The statements that repeat in it stand for the
/// line.
std::set<const AstNode*> statements_of_function(const syntax::Program& program, std::string_view symbol) {
    std::string_view name = symbol.substr(0, symbol.find_first_of("(<."));
    for (const std::string_view scope : {"::", "_MOD_"}) {
        name.remove_prefix(contains(name, scope) ? name.rfind(scope) + scope.size() : 0);
    }
    std::set<const AstNode*> statements;
    for (const auto& tree : program.trees()) {
        const bool is_fortran = tree->language == syntax::Language::fortran;
        for (const AstNode& node : tree->nodes) {
            const AstNode* function = node.kind == "Expr" ? node.enclosing("FunctionDef") : nullptr;
            const bool is_it =
                function != nullptr && (function->name == name || (is_fortran && function->name + '_' == name) ||
                                        (name == "MAIN__" && lower_case(function->text().substr(0, 7)) == "program"));
            const auto is_loop = [](const AstNode* part) { return part->is(syntax::loop_kinds); };
            if (is_it &&
                (node.enclosing(syntax::loop_kinds) != nullptr || std::ranges::none_of(function->children, is_loop))) {
                statements.insert(&node);
            }
        }
    }
    return statements;
}

/// A compiler turns a function's last call into a jump, and the stack then shows only the function's caller.
void add_tail_calls(std::set<const AstNode*>& statements, const syntax::Program& program) {
    for (Nodes waiting(statements.begin(), statements.end()); !waiting.empty();) {
        const AstNode& statement = *waiting.back();
        waiting.pop_back();
        for (const AstNode* part :
             statement.tree->language == syntax::Language::python ? Nodes() : own_parts(statement)) {
            for (const AstNode* function : program.named(part->callee())) {
                const Nodes body = function->kind == "FunctionDef" ? function->all("body") : Nodes();
                if (!body.empty() && body.back()->is("Expr Return") && statements.insert(body.back()).second) {
                    waiting.push_back(body.back());
                }
            }
        }
    }
}

void add_statements(CostlyCode& code, const syntax::Program& program, std::set<const AstNode*> statements) {
    add_tail_calls(statements, program);
    for (const AstNode* statement : statements) {
        const AstNode* target = statement->child("targets");
        // What is stored in a data set may come from another file.
        const AstNode* subject = target != nullptr && target->kind == "Subscript" ? target : statement;
        for (const AstNode* part : own_parts(*statement)) {
            code.lines.insert(part);
            if (subject->holds(*part) && part->is("Name Attribute Call")) {
                std::ranges::copy(program.origins(*part), std::inserter(code.origins, code.origins.end()));
            }
        }
    }
}

std::size_t common_tail(const std::filesystem::path& one, const std::filesystem::path& other) {
    const std::vector<std::filesystem::path> a(one.begin(), one.end());
    const std::vector<std::filesystem::path> b(other.begin(), other.end());
    return static_cast<std::size_t>(std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin());
}

} // namespace

const jobfiles::JobFile* file_of_site(const JobFolder& folder, const SourcePlace& site) {
    // The program may have been built or run in another folder.
    const jobfiles::JobFile* best = nullptr;
    std::size_t longest = 0;
    for (const jobfiles::JobFile& file : folder.files) {
        const auto whole = std::filesystem::absolute(std::filesystem::path(folder.root) / file.path).lexically_normal();
        if (const std::size_t tail = common_tail(whole, site.file); tail > longest) {
            longest = tail;
            best = &file;
        }
    }
    const std::vector<std::string_view> lines = split(best == nullptr ? std::string_view() : best->text, '\n');
    if (best == nullptr || site.line < 1 || site.line > std::ssize(lines) || site.text.empty()) {
        return nullptr;
    }
    // The trace has only the start of a long line, and other bytes for those that are not UTF-8.
    const auto plain = [](std::string_view text) {
        std::string ascii = remove_secrets(trim(text)).text;
        std::erase_if(ascii, [](char c) { return c < '!' || c > '~'; });
        return ascii;
    };
    constexpr std::size_t compared = 100;
    const std::string now = plain(lines[static_cast<std::size_t>(site.line - 1)]);
    return now.substr(0, compared) == plain(site.text).substr(0, compared) ? best : nullptr;
}

bool Sources::has(syntax::Language language) const {
    return std::ranges::any_of(folder_.files, [&](auto& file) { return syntax::language_of(file.path) == language; });
}

const syntax::Program& Sources::program(syntax::Language language) {
    if (const auto known = programs_.find(language); known != programs_.end()) {
        return known->second;
    }
    std::vector<syntax::Source> sources;
    std::size_t bytes = 0;
    for (const jobfiles::JobFile& file : folder_.files) {
        if (syntax::language_of(file.path) == language && bytes + file.text.size() <= limits::parsed_source_bytes) {
            bytes += file.text.size();
            sources.push_back({file.path, file.text, language});
        }
    }
    return programs_.emplace(language, syntax::parse(std::move(sources))).first->second;
}

bool Sources::parses(const std::string& path, std::span<const jobfiles::TextEdit> edits) {
    const auto [entry, is_new] = parses_.try_emplace(jobfiles::apply_edits(folder_.find(path)->text, edits));
    if (const auto language = syntax::language_of(path); is_new && language) {
        entry->second = !syntax::parse({{path, entry->first, *language}})[0]->nodes.empty();
    }
    return entry->second;
}

const CostlyCode& Sources::costly_code(const detect::Finding& finding, syntax::Language language) {
    const auto [entry, is_new] = costly_.try_emplace({language, &finding});
    CostlyCode& code = entry->second;
    for (const detect::CallSite& site : is_new ? finding.call_sites : std::vector<detect::CallSite>()) {
        if (site.line == 0 && language != syntax::Language::python) {
            add_statements(code, program(language), statements_of_function(program(language), site.function));
        }
        const jobfiles::JobFile* file = file_of_site(folder_, site);
        if (file == nullptr || site.sets_layout || syntax::language_of(file->path) != language) {
            continue;
        }
        const syntax::Trees& trees = program(language).trees();
        const auto tree = std::ranges::find(trees, file->path, [](const auto& one) { return one->path; });
        if (tree == trees.end() || (*tree)->nodes.empty()) {
            obstacles_.insert(fmt::format("{} cannot be edited, as it was not parsed: {}", file->path,
                                          tree == trees.end() ? "there is too much source code; name the files "
                                                                "that matter with --job-files"
                                                              : (*tree)->fault));
        } else {
            add_statements(code, program(language), statements_on_line(**tree, static_cast<std::size_t>(site.line)));
        }
    }
    return code;
}

} // namespace iosage::advise
