#include "advise/source/checks.h"

#include <algorithm>
#include <array>

#include "advise/source/arguments.h"
#include "base/text.h"

namespace iosage::advise {
namespace {

using Words = std::span<const std::string>;

bool is_statement(Found& found, Words /*unused*/) {
    const AstNode& statement = *found.node().statement();
    const AstNode* value = statement.kind == "Expr" ? statement.child("value") : nullptr;
    const bool is_called = value != nullptr && value->kind == "Sequence" && value->children[0]->name == "call";
    if (statement.children.size() != 1 || (value != &found.node() && !is_called)) {
        return false;
    }
    found.match.nodes = {&statement};
    return true;
}

bool is_streamed(Found& found, Words /*unused*/) {
    const Nodes& chain = found.node().parent->children;
    const auto own = std::ranges::find(chain, &found.node());
    found.match.parts["F"] = chain[0];
    return own != chain.begin() && own[-1]->name == "<<" && chain[1]->name == "<<";
}

bool is_loaded(Found& found, Words /*unused*/) {
    const AstNode& node = found.node();
    return !node.is_store && !(node.field == "value" && node.parent->kind == "Subscript");
}

bool is_numeric(const AstNode& index, const syntax::Program& program) {
    const auto counts = [](const AstNode& node) {
        return is_among(node.callee(), "range enumerate arange permutation randint integers int len argsort");
    };
    if (index.is("Slice BinOp UnaryOp") || index.name == "Ellipsis") {
        return std::ranges::none_of(index.descendants(), [](auto* part) { return part->string().has_value(); });
    }
    const auto is_text = [](const AstNode* one) {
        return one->string() || one->kind == "JoinedStr" || is_among(one->callee(), "str repr format chr");
    };
    const Nodes origins = program.origins(index, counts);
    return std::ranges::none_of(origins, is_text) &&
           std::ranges::any_of(origins, [&](auto* one) { return counts(*one) || one->kind == "Constant"; });
}

/// A list or dictionary of data sets is indexed like one.
bool is_container(const AstNode& node) {
    return node.is("List Tuple Dict ListComp DictComp") || is_among(node.callee(), "list dict tuple");
}

/// An index that means the same to a data set and to an array, and is no member's name.
bool is_array_index(Found& found, Words words) {
    if (found.node().kind != "Subscript") {
        return false;
    }
    const AstNode& index = *found.part(words[0]);
    const Nodes axes = index.kind == "Tuple" ? index.children : Nodes{&index};
    const auto may_be_list = [&](const AstNode* axis) {
        const AstNode& value = found.program.resolved(*axis);
        return value.is("List ListComp Call") && value.callee() != "int";
    };
    const AstNode& array = found.program.resolved(*found.node().child("value"));
    const AstNode* key = array.kind == "Subscript" ? &found.program.resolved(*array.child("slice")) : nullptr;
    const auto& set = found.facts.finding().data_set;
    const bool is_the_set = key != nullptr && set && key->string() && base_name(*key->string()) == base_name(set->name);
    return !is_container(array) && &array != found.origin && std::ranges::count_if(axes, may_be_list) <= 1 &&
           ((is_the_set && axes.size() == 1) ||
            std::ranges::all_of(axes, [&](const AstNode* axis) { return is_numeric(*axis, found.program); }));
}

/// What a call opens, closes or writes to.
const AstNode* subject_of(const AstNode& call) {
    const AstNode& function = *call.child("func");
    if (const AstNode* unit = call.argument("newunit")) {
        return unit;
    }
    return function.kind == "Attribute" && call.child("args") == nullptr ? function.child("value")
                                                                         : call.argument("unit", 1);
}

bool is_same_file(const AstNode& call, const Found& found) {
    const AstNode* own = found.part("$F");
    const AstNode* subject = subject_of(call);
    if (own == nullptr || subject == nullptr) {
        return false;
    }
    if (found.origin != nullptr) {
        return std::ranges::count(found.program.origins(*subject), found.origin) > 0 &&
               found.program.resolved(*subject).callee() != "cursor";
    }
    return same_code(*subject, *own) &&
           call.enclosing(syntax::function_kinds) == own->enclosing(syntax::function_kinds);
}

Nodes calls_on_file(const Found& found, std::string_view names) {
    Nodes calls;
    for (const std::string_view name : split_words(names)) {
        std::ranges::copy_if(found.program.calls_of(name), std::back_inserter(calls),
                             [&](const AstNode* call) { return is_same_file(*call, found); });
    }
    return calls;
}

bool has_closes(Found& found, Words /*unused*/) {
    const Nodes calls = calls_on_file(found, "close fclose");
    found.closes.clear();
    std::ranges::transform(calls, std::back_inserter(found.closes), &AstNode::statement);
    // A program that commits or flushes each record may never call its own close().
    const auto is_reached = [&](const AstNode* call) {
        const AstNode* function = call->enclosing(syntax::function_kinds);
        const auto calls_it = [&](const AstNode* caller) {
            return !function->holds(*caller) && may_call(*caller, *function, found.program);
        };
        return function == nullptr || function->holds(found.node()) || is_among(function->name, "__exit__ main") ||
               std::ranges::any_of(found.program.calls_of(function->name), calls_it);
    };
    return std::ranges::any_of(calls, is_reached) && std::ranges::all_of(calls, [](const AstNode* call) {
               return call->parent == call->statement() && call->parent->kind == "Expr" && call->children.size() <= 2 &&
                      call->argument("status") == nullptr;
           });
}

bool is_closed(Found& found, Words /*unused*/) {
    const auto is_managed = [](const AstNode* call) {
        return call != nullptr && (call->enclosing("withitem") != nullptr || call->parent->callee() == "enter_context");
    };
    found.origin = found.origin != nullptr ? found.origin : found.call();
    found.match.parts.try_emplace("F", found.origin);
    return is_managed(found.origin) || !calls_on_file(found, "close fclose").empty();
}

/// With a word, the unit has that access; without, it is a plain text file that only this statement writes.
bool is_opened(Found& found, Words words) {
    if (found.part("$F") == nullptr) {
        return false;
    }
    const AstNode& unit = *found.part("$F");
    Nodes opens = found.program.calls_of("open");
    std::erase_if(opens, [&, origins = found.program.origins(unit)](const AstNode* call) {
        const AstNode* own = subject_of(*call);
        const bool has_its_number =
            own != nullptr && found.program.number(unit) && found.program.number(*own) == found.program.number(unit);
        return !has_its_number && std::ranges::count(origins, call) == 0 && !is_same_file(*call, found);
    });
    if (opens.size() != 1) {
        return false;
    }
    found.open = opens[0];
    if (const AstNode* access = opens[0]->argument("access"); access != nullptr || !words.empty()) {
        return access != nullptr && !words.empty() && lower_case(access->string().value_or("")) == words[0];
    }
    const auto uses_the_unit = [&](const AstNode* call) {
        return subject_of(*call) != nullptr &&
               same_code(found.program.resolved(*subject_of(*call)), found.program.resolved(unit));
    };
    return opens[0]->argument("form") == nullptr && opens[0]->argument("recl") == nullptr &&
           std::ranges::count_if(found.program.calls_of("write"), uses_the_unit) == 1 &&
           std::ranges::none_of(found.program.calls_of("read"), uses_the_unit);
}

bool is_path(Found& found, Words words) {
    const auto is_function = [](const AstNode* node) { return node->kind == "Lambda"; };
    return std::ranges::none_of(found.node().descendants(), is_function) &&
           std::ranges::none_of(found.program.origins(*found.part(words[0])), [](const AstNode* node) {
               return is_among(node->callee(), "open StringIO BytesIO GzipFile extractfile iter Popen") ||
                      node->name == "stdin" || node->kind == "GeneratorExp";
           });
}

/// The program leaves its transactions to the library, and runs nothing that a transaction forbids.
bool is_never_undone(Found& found, Words words) {
    const auto says_so = [](const auto& tree) {
        const std::string text = lower_case(tree->text);
        return std::ranges::any_of(
            split_words(R"(rollback "begin 'begin isolation_level vacuum "attach 'attach .backup( wal_checkpoint)"),
            [&](std::string_view sign) { return contains(text, sign); });
    };
    return is_uncaught(found, words) && std::ranges::none_of(found.program.trees(), says_so);
}

/// Of one table, with a first condition "COLUMN = ?".
bool is_simple_query(Found& found, Words words) {
    std::string query = found.program.resolved(*found.part(words[0])).string().value_or("");
    query = decode_escapes(query);
    for (std::size_t at = query.find('='); at != std::string::npos; at = query.find('=', at + 2)) {
        query.replace(at, 1, " = ");
    }
    const std::vector<std::string_view> terms = split_words(query);
    const auto from = std::ranges::find(terms, "from", [](std::string_view term) { return lower_case(term); });
    const auto is_name = [](std::string_view name) { return std::ranges::all_of(name, is_name_character); };
    if (terms.end() - from < 6 || lower_case(terms[0]) != "select" || lower_case(from[2]) != "where" ||
        from[4] != "=" || !is_name(from[1]) || !is_name(from[3])) {
        return false;
    }
    found.texts["TABLE"] = from[1];
    found.texts["COLUMN"] = from[3];
    return true;
}

bool has_only_keywords(Found& found, Words words) {
    return std::ranges::all_of(found.node().children, [&](const AstNode* part) {
        return part->kind == "keyword" ? std::ranges::count(words, part->name) > 0
                                       : part->field == "func" || part == found.node().child("args");
    });
}

bool is_local(Found& found, Words words) {
    const AstNode* part = found.part(words[0]);
    const AstNode* scope = part == nullptr ? nullptr : part->enclosing("FunctionDef Module");
    return part == nullptr || std::ranges::all_of(found.program.named(part->name), [&](const AstNode* use) {
               return !scope->holds(*use) ||
                      std::ranges::any_of(found.match.nodes, [&](const AstNode* own) { return own->holds(*use); });
           });
}

/// A collective call is safe in the block that closes the file, as closing is collective too.
bool is_beside_close(Found& found, Words /*unused*/) {
    const Nodes block = found.node().siblings();
    const auto own = std::ranges::find(block, &found.node());
    const auto names_the_file = [&](const AstNode* node) { return same_code(*node, *found.part("$F")); };
    const auto uses = [&](const AstNode* statement) {
        return std::ranges::any_of(statement->descendants(), names_the_file);
    };
    const auto calls = [](const AstNode* statement, std::string_view names) {
        return statement->is("Expr Assign") && std::ranges::any_of(statement->descendants(), [&](const AstNode* node) {
                   return node->kind == "Call" && is_among(node->callee(), names);
               });
    };
    const auto next = std::find_if(own + 1, block.end(), uses);
    const auto last = std::find_if(std::make_reverse_iterator(own), block.rend(), uses);
    return next != block.end() && last != block.rend() && calls(*next, "Close MPI_File_close") &&
           calls(*last, "Open MPI_File_open");
}

/// A literal, and with further words one of those.
bool is_among_literals(Found& found, Words words) {
    const AstNode& value = found.program.resolved(*found.part(words[0]));
    return value.kind == "Constant" && (words.size() == 1 || std::ranges::count(words, value.string()) > 0);
}

bool is_member_name(Found& found, Words words) {
    if (found.node().kind != "Subscript") {
        return false;
    }
    const AstNode& name = *found.part(words[0]);
    const auto is_opener = [&](const AstNode& node) { return &node == found.origin; };
    const Nodes origins = found.program.origins(*found.node().child("value"), is_opener);
    return name.is("Name Attribute Constant JoinedStr") && !is_numeric(name, found.program) &&
           std::ranges::none_of(origins, [](const AstNode* node) { return is_container(*node); });
}

/// h5py closes a data set, and drops its cache, when no variable holds it.
bool holds_the_data_set(Found& found, Words /*unused*/) {
    return std::ranges::none_of(found.costly.lines, [&](const AstNode* node) {
        const AstNode* inner = node->kind == "Subscript" ? node->child("value") : nullptr;
        return inner != nullptr && inner->kind == "Subscript" && is_repeated(*node, found.program) &&
               &found.program.resolved(*inner->child("value")) == &found.node();
    });
}

/// In Fortran an element of an array looks like a call.
bool has_no_function(Found& found, Words words) {
    return std::ranges::none_of(found.part(words[0])->descendants(), [&](const AstNode* node) {
        return std::ranges::count(found.program.named(node->callee()), "FunctionDef", &AstNode::kind) > 0;
    });
}

bool has_plain_separator(Found& found, Words /*unused*/) {
    const AstNode* given = found.node().argument("sep");
    given = given != nullptr ? given : found.node().argument("delimiter");
    const std::string separator = given == nullptr ? "," : found.program.resolved(*given).string().value_or("");
    return separator.size() == 1 || separator == R"(\t)" || separator == R"(\\s+)";
}

bool has_one_entry(Found& found, Words words) {
    const Nodes entries = entries_for(words[0], *found.node().tree);
    found.entry = entries.size() == 1 ? entries[0] : nullptr;
    return found.entry != nullptr;
}

bool is_in_a_command(Found& found, Words /*unused*/) {
    const std::string_view name = base_name(found.node().tree->path);
    return contains(found.facts.job().profile().job.command, name) ||
           std::ranges::any_of(found.facts.finding().call_sites, [&](auto& site) { return contains(site.text, name); });
}

bool is_unmentioned(Found& found, Words words) {
    return std::ranges::all_of(words, [&](const std::string& name) { return found.program.calls_of(name).empty(); });
}

bool is_unmentioned_here(Found& found, Words words) {
    return std::ranges::none_of(words, [&](const std::string& name) { return found.node().argument(name) != nullptr; });
}

constexpr auto checks = std::to_array<Check>({
    {"statement", is_statement, "its result is used"},
    {"repeated",
     [](Found& found, Words) {
         return found.costly.lines.contains(&found.node()) || is_repeated(found.node(), found.program);
     },
     "it may run only once"},
    {"steady", is_steady, "the loop may end early, or change what this uses"},
    {"counter", is_counter, "the rows may not follow each other", 1},
    {"unused", is_unused_in_loop, "the loop uses the data set elsewhere too", 1},
    {"linear", is_linear, "the pieces may not be evenly spaced", 2},
    {"local", is_local, "other code uses that variable", 1},
    {"streamed", is_streamed, "it is not written to a stream"},
    {"loaded", is_loaded, "it is not read"},
    {"index", is_array_index, "the index may mean something else to an array", 1},
    {"managed", [](Found& found, Words) { return found.node().field == "context_expr"; }, "it is not in a with"},
    {"variable", [](Found& found, Words words) { return found.part(words[0])->is("Name Attribute"); },
     "it is not a variable", 1},
    {"among", is_among_literals, "the call may concern another file each time", 1},
    {"plain", [](Found& found, Words words) { return found.part(words[0])->is("Name Attribute Constant JoinedStr"); },
     "it is not a name or a literal", 1},
    {"member", is_member_name, "it may be an index", 1},
    {"uncaught", is_uncaught, "the program may catch an exception and go on"},
    {"alone", is_alone, "workers may use the file at the same time"},
    {"undisturbed", is_undisturbed, "the program starts others, acts on files by their names, or exits early"},
    {"unread", has_unread_outputs, "the job reads a file that it also writes, perhaps before that is complete"},
    {"holds_data_set", holds_the_data_set, "the data set is looked up anew for each call"},
    {"outlives", outlives_the_call, "the file is opened anew each time"},
    {"no_function", has_no_function, "a function in the list may do I/O of its own", 1},
    {"separator", has_plain_separator, "the separator may be a regular expression"},
    {"entry", has_one_entry, "the setting was not found", 1},
    {"in_a_command", is_in_a_command, "the job may not run this file"},
    {"unmentioned", is_unmentioned, "the program makes that call already"},
    {"unmentioned_here", is_unmentioned_here, "the call has that argument already"},
    {"closes", has_closes, "the place where the file is closed was not found"},
    {"closed", is_closed, "the place where the file is closed was not found"},
    {"opened", is_opened, "other statements may use the unit"},
    {"path", is_path, "the call may be given an open file or a function", 1},
    {"sole", is_sole_opener, "other code opens the same file", 1},
    {"never_undone", is_never_undone, "the program handles transactions or their errors itself"},
    {"query", is_simple_query, "the query is not a plain search of one table", 1},
    {"keywords", has_only_keywords, "the other call may treat one of the arguments differently"},
    {"chunks", has_chunks, "the array's shape is not known"},
    {"data_set", is_the_data_set, "the call may also make data sets of other shapes", 2},
    {"beside_close", is_beside_close, "not every rank may get here, or other calls use the file"},
});

} // namespace

bool is_data(const AstNode& node, const syntax::Program& program) {
    if (node.kind == "Subscript") {
        return node.child("slice") == nullptr || node.child("slice")->kind == "Tuple" ||
               is_numeric(*node.child("slice"), program);
    }
    if (node.kind == "Call") {
        const bool gives_a_part =
            is_among(node.callee(), "get items values cursor closing enter_context createVariable "
                                    "createGroup create_dataset require_dataset create_group "
                                    "require_group open_once opened_once map_once");
        return !gives_a_part && std::ranges::count(program.named(node.callee()), "FunctionDef", &AstNode::kind) == 0;
    }
    return node.is("BinOp Compare") || (node.kind == "Attribute" && is_among(node.name, "shape size dtype attrs name"));
}

const Check* find_check(std::string_view name) {
    const auto* const found = std::ranges::find(checks, name, &Check::name);
    return found == checks.end() ? nullptr : found;
}

std::string check_names() {
    std::vector<std::string> names(checks.size());
    std::ranges::transform(checks, names.begin(), [](const Check& check) { return std::string(check.name); });
    return join(names, ", ");
}

} // namespace iosage::advise
