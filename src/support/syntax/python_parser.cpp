#include "support/syntax/python_parser.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include "base/child_process.h"
#include "base/error.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/input_file.h"
#include "base/output_file.h"
#include "base/text.h"
#include "support/syntax/parsers.h"

namespace iosage::syntax {
namespace {

void read_printed_tree(Tree& tree, std::string_view printed) {
    if (printed.starts_with('!')) {
        tree.fault = printed.substr(1);
        return;
    }
    std::vector<AstNode*> open;
    for (const std::string_view line : split(printed, '\n')) {
        const std::vector<std::string_view> cells = split(line, '\t');
        const auto number = [&](std::size_t cell) { return parse_unsigned(cells.at(cell)).value_or(0); };
        open.resize(number(0));
        AstNode& node = tree.nodes.emplace_back(AstNode{std::string(cells.at(1)), std::string(cells.at(2)),
                                                        std::string(cells.at(6)), number(3), number(4), number(5) == 1,
                                                        number(5) == 2, open.empty() ? nullptr : open.back()});
        node.tree = &tree;
        if (!open.empty()) {
            open.back()->children.push_back(&node);
        }
        open.push_back(&node);
    }
}

/// Isolated, so that it loads no module of the job's folder or of the user's settings.
void run_python(const std::string& texts, const std::string& trees) {
    const CapturedOutput output;
    const auto bound = [] {
        constexpr rlimit seconds{60, 60};
        ::setrlimit(RLIMIT_CPU, &seconds);
    };
    ChildProcess python(
        {.words = {"python3", "-I", "-S", "-W", "ignore", "-c", std::string(python_scripts()[0].content), texts, trees},
         .output = output.fd(),
         .prepare = bound});
    if (!python.wait().is_success()) {
        const std::string said = output.text();
        throw Error(ErrorKind::unsupported, "python3", split(trim(said), '\n').back(), "");
    }
}

} // namespace

void parse_python(std::span<Tree* const> trees) {
    try {
        const ScratchFolder scratch;
        std::vector<std::string> texts;
        for (const Tree* tree : trees) {
            // A null byte would end the text.
            std::ranges::replace(texts.emplace_back(tree->text), '\0', '?');
        }
        write_file(scratch.path() + "/texts", join(texts, std::string_view("\0", 1)));
        run_python(scratch.path() + "/texts", scratch.path() + "/trees");
        const std::string printed = read_file(scratch.path() + "/trees");
        const std::vector<std::string_view> parts = split(printed, '\0');
        for (std::size_t index = 0; index < trees.size(); ++index) {
            read_printed_tree(*trees[index], parts.at(index));
        }
    } catch (const Error& error) {
        for (Tree* tree : trees) {
            tree->nodes.clear();
            tree->fault = fmt::format("that takes python3, 3.8 or later, in PATH; {}", error.cause());
        }
    }
}

} // namespace iosage::syntax
