#include <algorithm>
#include <utility>

#include "base/text.h"
#include "support/syntax/parsers.h"
#include "support/syntax/tokens.h"

namespace iosage::syntax {
namespace {

struct Unreadable {
    const char* cause = "it is nested too deeply";
};

/// Operators stay in a flat Sequence with their operands, as no edit needs their precedence.
/// Every range of tokens here is from an index up to another.
class TokenParser {
public:
    TokenParser(Tree& tree, std::vector<Token> tokens) : tree_(tree), tokens_(std::move(tokens)) {}

    void run() {
        AstNode& root = tree_.nodes.emplace_back(AstNode{.kind = "Module", .end = tree_.text.size(), .tree = &tree_});
        if (tree_.language == Language::r) {
            adopt(root, expression(0, tokens_.size()), "body");
        } else if (tree_.language == Language::c) {
            add_c_statements(root, 0, tokens_.size());
        } else {
            for (std::size_t at = 0; at < tokens_.size();) {
                add_fortran_statements(root, at);
            }
        }
    }

private:
    /// Bounds the recursion, which a chain of loops or calls needs no brackets for.
    struct Level {
        explicit Level(std::size_t& counter) : depth(counter) {
            if (++depth > deepest) {
                throw Unreadable();
            }
        }
        Level(const Level&) = delete;
        Level& operator=(const Level&) = delete;
        ~Level() { --depth; }

        std::size_t& depth;
    };
    static constexpr std::size_t deepest = 200;

    [[nodiscard]] bool is(std::size_t at, std::string_view words) const {
        return at < tokens_.size() && tokens_[at].kind != Token::Kind::literal && is_among(tokens_[at].text, words);
    }
    /// The index after a token, or after the brackets that it opens.
    [[nodiscard]] std::size_t after(std::size_t at) const { return std::max(at, tokens_[at].partner) + 1; }
    /// Outside brackets; `end` if there is none.
    [[nodiscard]] std::size_t find(std::string_view signs, std::size_t at, std::size_t end) const {
        while (at < end && !is(at, signs)) {
            at = after(at);
        }
        return std::min(at, end);
    }

    AstNode& make(std::string kind, std::size_t first, std::size_t end, std::string name = "") {
        const std::size_t begin = first < tokens_.size() ? tokens_[first].begin : tree_.text.size();
        return tree_.nodes.emplace_back(AstNode{.kind = std::move(kind),
                                                .name = std::move(name),
                                                .begin = begin,
                                                .end = end > first ? tokens_[end - 1].end : begin,
                                                .tree = &tree_});
    }

    static void adopt(AstNode& parent, AstNode& child, std::string field) {
        child.is_statement = field == "body" || field == "orelse";
        child.field = std::move(field);
        child.parent = &parent;
        parent.children.push_back(&child);
        parent.end = std::max(parent.end, child.end);
    }

    void add_list(AstNode& parent, std::size_t at, std::size_t end, const std::string& field) {
        for (std::size_t comma = 0; at < end; at = comma + 1) {
            comma = find(", ;", at, end);
            if (parent.kind == "Call" && tree_.language != Language::c && at + 1 < comma && is(at + 1, "=")) {
                AstNode& keyword = make("keyword", at, comma, tokens_[at].text);
                adopt(keyword, expression(at + 2, comma), "value");
                adopt(parent, keyword, "keywords");
            } else if (at < comma) {
                adopt(parent, expression(at, comma), field);
            }
        }
    }

    [[nodiscard]] bool is_c_block(std::size_t open) const {
        const std::size_t close = tokens_[open].partner;
        return tree_.language == Language::c && is(open, "{") &&
               ((open > 0 && is(open - 1, ") const else try")) ||
                std::any_of(&tokens_[open], &tokens_[close], [](const Token& one) { return one.text == ";"; }));
    }

    AstNode& primary(std::size_t at) {
        const Token& token = tokens_[at];
        if (token.partner <= at) {
            const char* kind = token.kind == Token::Kind::literal ? "Constant" : "Sign";
            return make(token.kind == Token::Kind::name ? "Name" : kind, at, at + 1, token.text);
        }
        AstNode& node = make(is_c_block(at) ? "Block" : (is(at, "(") ? "Tuple" : "List"), at, after(at));
        node.kind == "Block" ? add_c_statements(node, at + 1, token.partner)
                             : add_list(node, at + 1, token.partner, "elts");
        return node;
    }

    /// With the calls, indices and members that follow it.
    AstNode& operand(std::size_t& at, std::size_t end) {
        const std::size_t first = at;
        AstNode* node = &primary(at);
        const std::string_view members = tree_.language == Language::fortran ? "%" : ". ->";
        at = after(at);
        for (std::size_t links = 0; at < end && node->is("Name Call Subscript Attribute"); at = after(at)) {
            if (++links > deepest) {
                throw Unreadable();
            }
            AstNode* inner = node;
            if (is(at, "( [")) {
                const bool calls = is(at, "(");
                node = &make(calls ? "Call" : "Subscript", first, after(at));
                adopt(*node, *inner, calls ? "func" : "value");
                add_list(*node, at + 1, tokens_[at].partner, calls ? "args" : "slice");
            } else if (is(at, members) && at + 1 < end && tokens_[at + 1].kind == Token::Kind::name) {
                ++at;
                node = &make("Attribute", first, at + 1, tokens_[at].text);
                adopt(*node, *inner, "value");
            } else {
                break;
            }
        }
        return *node;
    }

    std::vector<AstNode*> operands(std::size_t at, std::size_t end) {
        std::vector<AstNode*> items;
        while (at < end) {
            items.push_back(&operand(at, end));
        }
        return items;
    }

    AstNode& expression(std::size_t first, std::size_t end) {
        const Level level(depth_);
        const std::size_t sign = tree_.language == Language::r ? end : find("= += -= *= /=", first, end);
        const std::vector<AstNode*> items = operands(first, sign > first ? sign : end);
        if (sign == end && items.size() == 1) {
            return *items[0];
        }
        const bool assigns = sign > first && sign < end;
        AstNode& node = make(!assigns ? "Sequence" : (is(sign, "=") ? "Assign" : "AugAssign"), first, end);
        for (AstNode* item : items) {
            item->is_store = assigns && item == items.back();
            adopt(node, *item, item->is_store ? "targets" : "elts");
        }
        if (assigns) {
            adopt(node, expression(sign + 1, end), "value");
        }
        return node;
    }

    AstNode& simple_statement(std::size_t first, std::size_t end, std::size_t last) {
        const bool leaves = is(first, "return goto throw stop");
        AstNode& node = make(leaves ? "Return" : "Expr", first, last);
        add_list(node, first + (leaves ? 1 : 0), end, "value");
        return node;
    }

    /// A function if its head has a call, and otherwise a class, a module or the like.
    AstNode& definition(std::size_t first, std::size_t end) {
        AstNode& node = make("ClassDef", first, end);
        const bool is_fortran = tree_.language == Language::fortran;
        const std::size_t keyword = is_fortran ? find("subroutine function program", first, end) : first;
        const std::size_t open = find("(", keyword, end);
        if (is_fortran ? keyword + 1 < end : open > first && open < end) {
            node.kind = "FunctionDef";
            const std::string& name = tokens_[is_fortran ? keyword + 1 : open - 1].text;
            node.name = name.substr(name.rfind(':') + 1);
        }
        const std::size_t close = open < end ? tokens_[open].partner : 0;
        for (std::size_t at = open + 1, comma = 0; at < close; at = comma + 1) {
            comma = find(",", at, close);
            const std::size_t name = std::max(at + 1, find("[ =", at, comma)) - 1;
            adopt(node, make("arg", name, name + 1, tokens_[name].text), "args");
        }
        return node;
    }

    void add_c_statements(AstNode& parent, std::size_t at, std::size_t end) {
        while (at < end) {
            adopt(parent, c_statement(at, end), "body");
        }
    }

    void add_c_body(AstNode& parent, std::size_t& at, std::size_t end, const std::string& field) {
        if (at < end && is(at, "{")) {
            for (std::size_t inner = at + 1; inner < tokens_[at].partner;) {
                adopt(parent, c_statement(inner, tokens_[at].partner), field);
            }
            at = after(at);
            parent.end = tokens_[at - 1].end;
        } else if (at < end) {
            adopt(parent, c_statement(at, end), field);
        }
    }

    AstNode& c_control_statement(std::size_t& at, std::size_t end) {
        const bool tests_last = is(at, "do");
        AstNode& node = make(is(at, "for") ? "For" : (is(at, "if switch") ? "If" : "While"), at, at + 1);
        if (++at; tests_last) {
            add_c_body(node, at, end, "body");
        }
        if (const std::size_t open = find("(", at, end); open < end) {
            add_list(node, open + 1, tokens_[open].partner, "header");
            at = after(open);
        }
        if (tests_last) {
            at = std::min(at + 1, end);
            node.end = tokens_[at - 1].end;
            return node;
        }
        add_c_body(node, at, end, "body");
        // The branches of a long chain stand side by side, so that they do not nest.
        while (node.kind == "If" && at < end && is(at, "else")) {
            if (++at; at + 1 < end && is(at, "if") && is(at + 1, "(")) {
                add_list(node, at + 2, tokens_[at + 1].partner, "header");
                at = after(at + 1);
            }
            add_c_body(node, at, end, "orelse");
        }
        return node;
    }

    AstNode& c_statement(std::size_t& at, std::size_t end) {
        const Level level(depth_);
        const std::size_t first = at;
        if (tokens_[at].kind == Token::Kind::directive) {
            return make("Directive", first, ++at);
        }
        if (is(at, "for while if switch do")) {
            return c_control_statement(at, end);
        }
        std::size_t stop = find("; { =", at, end);
        while (stop < end && is(stop, "{") && stop > first && !is_c_block(stop)) {
            stop = find("; { =", after(stop), end);
        }
        if (stop < end && is(stop, "{")) {
            AstNode& node = in_function_ ? make("Block", first, stop) : definition(first, stop);
            const bool was_in_function = std::exchange(in_function_, in_function_ || node.kind == "FunctionDef");
            add_c_body(node, at = stop, end, "body");
            in_function_ = was_in_function;
            return node;
        }
        stop = find(";", stop, end);
        at = std::min(stop + 1, end);
        return simple_statement(first, stop, at);
    }

    /// Empty unless the statement opens a block that "end" closes.
    [[nodiscard]] std::string_view fortran_block(std::size_t first, std::size_t end) const {
        const bool assigns = find("= ::", first, end) < end;
        if (is(first, "do") && !is(first + 1, "= (")) {
            return "For";
        }
        if (is(first, "if") ? is(end - 1, "then")
                            : !assigns && (is(first, "select block associate interface enum abstract") ||
                                           (is(first, "where forall") && after(first + 1) == end))) {
            return "If";
        }
        const bool is_unit = is(first, "program submodule") || (is(first, "module") && end == first + 2) ||
                             find("subroutine function", first, end) < end;
        return (is_unit && !assigns) || (is(first, "type") && !is(first + 1, "( is =")) ? "FunctionDef" : "";
    }

    AstNode& fortran_action(std::size_t first, std::size_t end) {
        const Level level(depth_);
        if (!is(first, "if write read") || !is(first + 1, "(") || after(first + 1) >= end ||
            is(after(first + 1), "=")) {
            return simple_statement(first, end, end);
        }
        const std::size_t rest = after(first + 1);
        AstNode& node = make(is(first, "if") ? "If" : "Expr", first, end);
        if (node.kind == "If") {
            add_list(node, first + 2, rest - 1, "header");
            adopt(node, fortran_action(rest, end), "body");
        } else {
            adopt(node, expression(first, rest), "value");
            AstNode& items = make("Items", rest, end);
            add_list(items, rest, end, "elts");
            adopt(node, items, "items");
        }
        return node;
    }

    /// Up to and with the parent's "end".
    void add_fortran_statements(AstNode& parent, std::size_t& at) {
        const Level level(depth_);
        while (at < tokens_.size()) {
            const std::size_t end = find(";", at, tokens_.size());
            const std::size_t begin = std::exchange(at, end + 1);
            const std::size_t first = begin + (begin + 2 < end && is(begin + 1, ":") ? 2 : 0);
            if (first == end) {
                continue;
            }
            const bool is_labelled = tokens_[first].kind == Token::Kind::literal;
            const std::size_t word = first + (is_labelled ? 1 : 0);
            if (word < end && tokens_[word].text.starts_with("end") && !is(word, "endfile") && !is(word + 1, "file") &&
                find("= (", word, end) == end) {
                parent.end = std::max(parent.end, tokens_[end - 1].end);
                return;
            }
            const std::string kind(word < end ? fortran_block(word, end) : "");
            if (kind.empty()) {
                adopt(parent, fortran_action(first, end), "body");
                continue;
            }
            if (kind == "For" && word + 1 < end && tokens_[word + 1].kind == Token::Kind::literal) {
                throw Unreadable{"it has a loop that ends at a label"};
            }
            AstNode& block = kind == "FunctionDef" ? definition(begin, end) : make(kind, begin, end);
            if (kind != "FunctionDef") {
                add_list(block, word + 1, end, "header");
            }
            add_fortran_statements(block, at);
            adopt(parent, block, "body");
        }
    }

    Tree& tree_;
    std::vector<Token> tokens_;
    std::size_t depth_ = 0;
    bool in_function_ = false;
};

} // namespace

void parse_tokens(Tree& tree) {
    auto tokens = tokens_of(tree.text, tree.language);
    try {
        TokenParser(tree, tokens ? std::move(*tokens) : throw Unreadable{"its brackets do not pair up"}).run();
    } catch (const Unreadable& failure) {
        tree.nodes.clear();
        tree.fault = failure.cause;
    }
}

} // namespace iosage::syntax
