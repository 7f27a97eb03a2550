// Checks that nothing else notices a file whose writes are delayed, or whose content is kept.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "advise/source/checks.h"
#include "base/text.h"

namespace iosage::advise {
namespace {

/// It starts a program or a worker, acts on files by their names, or ends the program without closing its streams.
bool disturbs(const AstNode& call, const syntax::Program& program) {
    const std::string name = program.qualified_name(*call.child("func"));
    if (call.tree->language != syntax::Language::python) {
        const AstNode* status = call.child("args");
        const bool has_streams = !call.tree->path.ends_with(".c") && call.tree->language == syntax::Language::c;
        return is_among(name, "fork system popen execl execv execvp _exit _Exit quick_exit rename chdir stat "
                              "execute_command_line") ||
               (name == "exit" && has_streams && status != nullptr && is_among(status->name, "0 EXIT_SUCCESS"));
    }
    // Clearing away an earlier run's files is harmless.
    if (is_among(name, "os.remove os.unlink shutil.rmtree") || call.callee() == "unlink") {
        return is_repeated(call, program);
    }
    return is_among(name.substr(0, name.find('.')), "subprocess shutil") ||
           is_among(name,
                    "os.system os.popen os.rename os.replace os.chdir os.stat os.fstat os.path.getsize os._exit") ||
           (name.empty() && is_among(call.callee(), "rename stat") && call.child("keywords") == nullptr &&
            std::ranges::count(call.children, "Dict", &AstNode::kind) == 0);
}

/// Whether the call is given the path, and may do more with it than build or print a name.
bool uses_path(const AstNode& call, const AstNode& path, const syntax::Program& program) {
    const auto names_it = [&](const AstNode* node) {
        return node->kind == path.kind ? same_code(*node, path)
                                       : node->is("Name Attribute") && same_code(program.resolved(*node), path);
    };
    const std::string name = '.' + program.qualified_name(*call.child("func"));
    const auto defines_it = [&](const AstNode* node) {
        const std::string_view file = base_name(node->tree->path);
        return node->is("FunctionDef ClassDef") &&
               (name.rfind('.') == 0 ||
                name.ends_with(fmt::format(".{}.{}", file.substr(0, file.rfind('.')), node->name)));
    };
    const bool is_own_function = std::ranges::any_of(program.named(call.callee()), defines_it);
    const auto is_direct = [&](const AstNode* node) { return node->enclosing("Call") == &call && names_it(node); };
    return !is_own_function &&
           !is_among(call.callee(), "print Path str join exists isfile is_file remove unlink dirname makedirs mkdir "
                                    "add_argument info debug perror printf fprintf") &&
           std::ranges::any_of(call.descendants(), is_direct);
}

bool makes_the_file(const AstNode& call) {
    return call.callee() == "write_text" || std::ranges::any_of(call.descendants(), [](const AstNode* node) {
               return is_among(lower_case(node->string().value_or("?")), "w wb wt x replace new");
           });
}

/// Whether the code runs only after one of those statements, as far as its function or its one caller shows.
bool follows(const AstNode& code, const Nodes& statements, const syntax::Program& program) {
    const auto with_callers = [&](const AstNode& node) {
        const AstNode* function = node.enclosing(syntax::function_kinds);
        Nodes places = function == nullptr ? Nodes() : callers_of(*function, program);
        std::erase_if(places, [&](const AstNode* caller) { return !may_call(*caller, *function, program); });
        places.resize(places.size() == 1 ? 1 : 0);
        places.push_back(&node);
        return places;
    };
    return std::ranges::any_of(statements, [&](const AstNode* statement) {
        return std::ranges::any_of(with_callers(*statement), [&](const AstNode* earlier) {
            return std::ranges::any_of(with_callers(code), [&](const AstNode* later) {
                const Nodes block = earlier->statement()->siblings();
                return later->begin > earlier->end && !is_repeated(*earlier, program) &&
                       later->enclosing(syntax::function_kinds) == earlier->enclosing(syntax::function_kinds) &&
                       std::ranges::any_of(block, [&](const AstNode* one) { return one->holds(*later); });
            });
        });
    });
}

struct FileTimes {
    double last_write = 0;
    double first_close = INFINITY;
    double first_read = INFINITY;
};

void add_times(std::map<RecordId, FileTimes>& times, const RecordTable& table, std::size_t write_end,
               std::size_t close_start, std::size_t read_start) {
    for (const Record record : table) {
        const auto first = [&](double known, std::size_t counter) {
            return record.seconds(counter) > 0 ? std::min(known, record.seconds(counter)) : known;
        };
        if (const auto file = times.find(record.id()); file != times.end()) {
            file->second = {std::max(file->second.last_write, record.seconds(write_end)),
                            first(file->second.first_close, close_start), first(file->second.first_read, read_start)};
        }
    }
}

/// Whether the program itself may be what reads those files, and not a later command of the job.
bool may_read_outputs(const Found& found, const std::map<RecordId, FileTimes>& outputs) {
    const auto may_read = [&](const AstNode& call) {
        const std::string_view name = call.callee();
        const bool reads =
            name.starts_with("read_") || is_among(name, "open fopen load loadtxt genfromtxt fromfile ifstream");
        const bool writes = std::ranges::any_of(call.descendants(), [](const AstNode* node) {
            return is_among(lower_case(node->string().value_or("?")), "w wb wt a ab at x append replace new write");
        });
        const AstNode* path = call.argument("file", 1);
        const auto literal = reads && path != nullptr ? found.program.resolved(*path).string() : std::nullopt;
        return reads && !writes && (!literal || std::ranges::any_of(outputs | std::views::keys, [&](RecordId id) {
                   return base_name(found.facts.job().profile().names.find(id).value_or("")) == base_name(*literal);
               }));
    };
    return std::ranges::any_of(found.program.trees(),
                               [&](const auto& tree) { return std::ranges::any_of(tree->nodes, may_read); });
}

} // namespace

bool is_alone(Found& found, std::span<const std::string> /*unused*/) {
    return std::ranges::none_of(found.program.trees(), [](const auto& tree) {
        return std::ranges::any_of(tree->nodes, [](const AstNode& node) {
            const std::string name = node.kind == "alias" ? syntax::imported_name(node) : "";
            return is_among(name.substr(0, name.find('.')),
                            "multiprocessing concurrent threading joblib dask mpi4py ray") ||
                   name == "os.fork" || node.name == "fork";
        });
    });
}

bool is_undisturbed(Found& found, std::span<const std::string> /*unused*/) {
    const auto is_one = [&](const AstNode& node) { return node.kind == "Call" && disturbs(node, found.program); };
    if (found.loop != nullptr) {
        return std::ranges::none_of(reached_from(*found.loop, found.program),
                                    [&](auto* node) { return is_one(*node); });
    }
    return std::ranges::none_of(found.program.trees(),
                                [&](const auto& tree) { return std::ranges::any_of(tree->nodes, is_one); });
}

bool has_unread_outputs(Found& found, std::span<const std::string> words) {
    const detect::JobView& job = found.facts.job();
    std::map<RecordId, FileTimes> times;
    for (const detect::FileUse& file : job.activity().files) {
        const double written = file.amounts[detect::Amount::bytes_written];
        if (file.role == FileRole::data && written > 0 && file.amounts[detect::Amount::bytes] > written) {
            times[file.id] = {};
        }
    }
    add_times(times, job.profile().table(Module::posix), posix::F_WRITE_END_TIMESTAMP, posix::F_CLOSE_START_TIMESTAMP,
              posix::F_READ_START_TIMESTAMP);
    add_times(times, job.profile().table(Module::stdio), stdio::F_WRITE_END_TIMESTAMP, stdio::F_CLOSE_START_TIMESTAMP,
              stdio::F_READ_START_TIMESTAMP);
    const auto all_have = [&](auto test) { return std::ranges::all_of(times | std::views::values, test); };
    if (words.empty()) {
        return all_have([](const FileTimes& file) {
            return file.last_write <= file.first_close && file.first_close <= file.first_read;
        });
    }
    if (words[0] == "here") {
        return times.empty() || (all_have([](const FileTimes& file) { return file.last_write <= file.first_read; }) &&
                                 !may_read_outputs(found, times));
    }
    // A call with a literal path concerns no other file than the finding's.
    return times.empty() || found.program.resolved(*found.part(words[0])).kind == "Constant";
}

bool is_sole_opener(Found& found, std::span<const std::string> words) {
    const AstNode* own = found.origin != nullptr ? found.origin : &found.node();
    const AstNode& path = found.program.resolved(*found.part(words[0]));
    const auto is_other_use = [&](const AstNode* node) {
        return node->kind == "Call" && !found.node().holds(*node) && uses_path(*node, path, found.program);
    };
    if (found.loop != nullptr) {
        return std::ranges::none_of(reached_from(*found.loop, found.program), is_other_use);
    }
    const AstNode* opener = own->enclosing(syntax::function_kinds);
    if (own != &found.node() && opener != nullptr && callers_of(*opener, found.program).size() > 1) {
        return false;
    }
    // Another call may make the file, once, or use it after it is closed for good.
    return std::ranges::none_of(found.program.trees(), [&](const auto& tree) {
        return std::ranges::any_of(tree->nodes, [&](const AstNode& call) {
            return is_other_use(&call) && !own->holds(call) && !follows(call, found.closes, found.program) &&
                   (!makes_the_file(call) || is_repeated(call, found.program));
        });
    });
}

} // namespace iosage::advise
