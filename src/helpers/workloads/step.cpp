#include "step.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <map>
#include <sstream>
#include <stdexcept>
#include <system_error>

namespace workloads {
namespace {

struct NumberKey {
    std::int64_t Step::* field;
    std::int64_t lowest;
    std::int64_t highest = 100'000'000;
};
const std::map<std::string, NumberKey> number_keys{{"size", {&Step::size, 1, 1 << 30}},
                                                   {"count", {&Step::count, 1}},
                                                   {"bytes", {&Step::bytes, 1, INT64_C(1) << 40}},
                                                   {"files", {&Step::files, 1}},
                                                   {"passes", {&Step::passes, 1}},
                                                   {"batch", {&Step::batch, 1}},
                                                   {"ranks", {&Step::ranks, 1}},
                                                   {"light", {&Step::light, 0, 100}},
                                                   {"shift", {&Step::shift, 0}},
                                                   {"sync", {&Step::sync, 0}},
                                                   {"reopen", {&Step::reopen, 0}},
                                                   {"header", {&Step::header, 0}},
                                                   {"aggregators", {&Step::aggregators, 0}}};

struct WordKey {
    std::string Step::* field;
    std::string choices;
};
const std::map<std::string, WordKey> word_keys{
    {"api", {&Step::api, "posix positional vector stdio mpiio collective"}},
    {"layout", {&Step::layout, "own blocks interleaved"}},
    {"order", {&Step::order, "forward strided random backward"}},
    {"sync_with", {&Step::sync_with, "fsync fdatasync open"}},
    {"call", {&Step::call, "stat access missing list open create remove folder rename"}}};

std::string one_of(const std::string& choices, const std::string& word) {
    if ((' ' + choices + ' ').find(' ' + word + ' ') == std::string::npos) {
        throw std::runtime_error('"' + word + "\" is none of: " + choices);
    }
    return word;
}

std::int64_t number_in(const std::string& key, const std::string& text, const NumberKey& range) {
    std::int64_t value = 0;
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (failure != std::errc() || end != text.data() + text.size() || value < range.lowest || value > range.highest) {
        throw std::runtime_error(key + " must be a whole number from " + std::to_string(range.lowest) + " to " +
                                 std::to_string(range.highest));
    }
    return value;
}

void set(Step& step, const std::string& key, const std::string& value) {
    if (const auto number = number_keys.find(key); number != number_keys.end()) {
        step.*number->second.field = number_in(key, value, number->second);
    } else if (const auto word = word_keys.find(key); word != word_keys.end()) {
        step.*word->second.field = one_of(word->second.choices, value);
    } else if (key != "name") {
        throw std::runtime_error("there is no key \"" + key + '"');
    } else if (value.empty() || value.find_first_of("/:") != std::string::npos) {
        throw std::runtime_error("a name must not be empty, or hold a slash or a colon");
    } else {
        step.name = value;
    }
}

void settle(Step& step) {
    step.count = step.bytes > 0 ? std::max<std::int64_t>(1, step.bytes / step.size) : step.count;
    step.batch = std::min({step.batch, step.count, (INT64_C(1) << 30) / step.size});
    if (step.kind == "metadata" && step.call.empty()) {
        throw std::runtime_error("it needs a call");
    }
    if (step.batch > 1 && (!step.uses_mpi() || step.order != "forward")) {
        throw std::runtime_error("a batch needs MPI-IO and the order forward");
    }
    if (step.uses_mpi() && step.ranks < INT32_MAX && (step.api == "collective" || step.sync > 0 || step.reopen > 0)) {
        throw std::runtime_error("all ranks must take part in MPI-IO's collective calls, syncs and opens");
    }
}

Step parse_step(const std::string& text, const std::vector<Step>& earlier) {
    std::istringstream words(text);
    Step step;
    words >> step.kind;
    step.name = one_of("write read reread metadata startup log", step.kind);
    if (step.kind == "reread") {
        const auto first =
            std::find_if(earlier.begin(), earlier.end(), [](const Step& one) { return one.moves_data(); });
        step = first == earlier.end() ? Step{.kind = "nothing"} : *first;
        step.kind = step.moves_data() ? "reread" : step.kind;
        step.passes = 1;
    }
    for (std::string word; words >> word;) {
        const std::size_t joint = std::min(word.find('='), word.size());
        set(step, word.substr(0, joint), word.substr(std::min(joint + 1, word.size())));
    }
    if (text.find(" count=") != std::string::npos && step.bytes > 0) {
        throw std::runtime_error("count and bytes exclude each other");
    }
    settle(step);
    return step;
}

} // namespace

std::vector<Step> parse_steps(const std::vector<std::string>& texts) {
    std::vector<Step> steps;
    for (const std::string& text : texts) {
        try {
            steps.push_back(parse_step(text, steps));
        } catch (const std::runtime_error& error) {
            throw std::runtime_error("in the step \"" + text + "\", " + error.what());
        }
    }
    return steps;
}

void check(bool is_done, const std::string& subject) {
    if (!is_done) {
        throw std::system_error(errno, std::generic_category(), subject);
    }
}

} // namespace workloads
