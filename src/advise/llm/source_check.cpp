#include "advise/llm/source_check.h"

#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "support/syntax/program.h"

namespace iosage::advise {
namespace {

/// Functions, methods and modules that an edit may bring in. None starts a program, removes a file, reaches the network
/// or runs text as code.
constexpr std::string_view harmless_names =
    "atexit collections contextlib copy functools io itertools math numpy cache lru_cache cached_property nullcontext "
    "register len range list dict tuple set enumerate zip min max sum int float str bool sorted reversed slice join "
    "append extend clear items keys values get setdefault array asarray ascontiguousarray stack vstack hstack "
    "concatenate empty zeros arange reshape astype tolist loadtxt read write writelines readlines flush close commit "
    "resize executemany dumps BytesIO StringIO set_chunk_cache set_var_chunk_cache read_direct iter_chunks "
    "fflush fclose fwrite fread fputs setvbuf malloc calloc free memcpy sizeof size data reserve push_back "
    "H5Pcreate H5Pclose H5Pset_chunk H5Pset_chunk_cache nc_set_chunk_cache nc_def_var_chunking allocate deallocate";

/// A function can be passed on, and called elsewhere.
bool is_passed_on(const syntax::AstNode& node) {
    if (node.field == "func" || node.field == "decorator_list") {
        return node.field != "func";
    }
    return node.kind == "Attribute"
               ? is_among(node.child("value")->name, "os sys shutil subprocess")
               : node.kind == "Name" &&
                     is_among(node.name, "eval exec compile getattr open __import__ __builtins__ system popen");
}

/// What code can act through: the names that it calls or imports, and in C its directives.
std::map<std::string, int> means_of(const syntax::Tree& tree) {
    std::map<std::string, int> means;
    for (const syntax::AstNode& node : tree.nodes) {
        if (node.kind == "alias") {
            ++means[std::string(split(syntax::imported_name(node), '.')[0])];
        } else if (node.kind == "Directive") {
            ++means[std::string(node.text())];
        } else if (node.kind == "Call") {
            ++means[node.callee().empty() ? "a computed function" : std::string(node.callee())];
        } else if (is_passed_on(node)) {
            ++means[node.name];
        }
    }
    return means;
}

} // namespace

std::optional<std::string> check_source_edit(Recommendation& advice, const jobfiles::JobFile& file,
                                             std::span<const jobfiles::TextEdit> edits) {
    const syntax::Language language = syntax::language_of(file.path).value_or(syntax::Language::c);
    const syntax::Trees trees = syntax::parse(
        {{file.path, file.text, language}, {file.path, jobfiles::apply_edits(file.text, edits), language}});
    if (trees[0]->nodes.empty()) {
        advice.doubts.push_back(fmt::format("{} could not be parsed: {}", file.path, trees[0]->fault));
        return std::nullopt;
    }
    if (trees[1]->nodes.empty()) {
        return fmt::format("the file would no longer parse ({})", trees[1]->fault);
    }
    if (same_code(trees[0]->root(), trees[1]->root())) {
        return "it changes no code";
    }
    advice.is_rewrite = true;
    advice.cautions.emplace_back("Only a run shows whether this edit keeps the results; iosage tune checks that.");
    std::map<std::string, int> before = means_of(*trees[0]);
    for (const auto& [name, count] : means_of(*trees[1])) {
        const bool is_standard_header = name.starts_with("#include <") && !contains(name, "/");
        if (count > before[name] && !name.empty() && !is_among(name, harmless_names) && !is_standard_header) {
            advice.doubts.push_back(
                fmt::format("it adds a use of {}, which IOSage does not know to be harmless", name));
        }
    }
    return std::nullopt;
}

} // namespace iosage::advise
