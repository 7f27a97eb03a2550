#include "trace/tracing.h"

#include <filesystem>

#include "base/input_file.h"
#include "common/places.h"

namespace iosage::testing {

Calls calls_in(const std::string& trace, const std::string& folder) {
    const formats::Source source = formats::Source::open(trace);
    const std::string prefix = std::filesystem::canonical(folder).string() + '/';
    Catalogue names;
    const auto within = [&](std::uint32_t file) {
        const std::string& path = names.file(file);
        return path.starts_with(prefix) ? path.substr(prefix.size()) : path;
    };
    Calls calls;
    for (std::size_t part = 0; part < source.trace()->part_count(); ++part) {
        source.trace()->read_part(part, names, [&](std::span<const Event> events) {
            for (const Event& event : events) {
                const Thread thread = names.thread(event.thread);
                calls.push_back({event, names.call(event.call), within(event.file), within(event.target),
                                 names.process(thread.process), thread.id});
            }
        });
    }
    return calls;
}

std::string Tracing::build(const std::string& source, const std::vector<std::string>& flags) {
    std::string program = tools / source.substr(0, source.find('.'));
    const std::vector<std::string> command{source.ends_with(".c") ? "cc" : "gfortran",
                                           source_path("tests/trace/programs/" + source), "-pthread", "-o", program};
    const Outcome outcome = run_command(command + flags);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return program;
}

Outcome Tracing::trace(const std::vector<std::string>& command, const std::vector<std::string>& options,
                       const std::vector<std::string>& environment) {
    const std::vector<std::string> start{"run", "--trace-dir", traces()};
    Outcome outcome = run_iosage(start + options + std::vector<std::string>{"--"} + command,
                                 {"", environment + mpi_environment, work.path()});
    std::filesystem::create_directories(traces());
    calls = files_below(traces(), ".iotrace").empty() ? Calls() : calls_in(traces(), work.path());
    return outcome;
}

Outcome Tracing::run_plain(const std::vector<std::string>& command) {
    return run_command(command, {"", mpi_environment, plain.path()});
}

Outcome Tracing::shell(const std::string& script) {
    return run_command({"sh", "-c", script}, {"", {"IOSAGE=" + program_path(), "TRACE=" + traces()}, work.path()});
}

std::int64_t Tracing::missing_calls() const {
    const std::string text = replace_all(replace_all(warnings(), ",", ""), "up to ", "");
    const std::vector<std::string_view> words = split_words(text);
    std::int64_t missing = 0;
    for (std::size_t index = 1; index < words.size(); ++index) {
        missing += words[index - 1] == "missing" ? parse_integer(words[index]).value_or(0) : 0;
    }
    return missing;
}

Sum Tracing::sum(const std::string& file, Operation operation, EventLayer layer) const {
    Sum result;
    for (const SeenCall& call : calls) {
        if (call.file.starts_with(file) && call.call.operation == operation && call.call.layer == layer) {
            result = {result.first + call.event.count, result.second + call.event.size};
        }
    }
    return result;
}

void Tracing::expect_same_as_strace(const std::vector<std::string>& command, const std::string& file) {
    // With a file for each process, no call is split over two lines.
    TempFolder logs;
    const std::vector<std::string> strace{"strace", "-ff", "-y", "-s0", "-e", "trace=%desc", "-o", logs / "log"};
    ASSERT_EQ(run_plain(strace + command).status, 0);
    const std::string mark = '<' + std::filesystem::canonical(plain.path()).string() + '/' + file;
    std::map<Operation, Sum> seen;
    for (const std::string& log : files_below(logs.path(), "")) {
        const std::string text = read_file(log);
        for (const std::string_view line : split(text, '\n')) {
            if (!contains(line, mark)) {
                continue;
            }
            const std::string name(line.substr(0, line.find('(')));
            const bool is_copy = name == "copy_file_range" || name == "sendfile";
            const bool is_first = line.find(mark) < line.find(',');
            const std::string side = is_first == (name == "sendfile") ? "_out" : "_in";
            const Operation operation = classify_call(is_copy ? name + side : name, EventLayer::posix).operation;
            seen[operation].first += 1;
            seen[operation].second +=
                is_transfer(operation) ? parse_integer(line.substr(line.rfind('=') + 1)).value_or(0) : 0;
        }
    }
    ASSERT_GT(seen[Operation::read].first + seen[Operation::write].first, 0);
    for (const Operation operation :
         {Operation::read, Operation::write, Operation::seek, Operation::sync, Operation::close}) {
        EXPECT_EQ(sum(file, operation), seen[operation]) << name_of(operation);
    }
}

const std::vector<std::string> mpi_environment{"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                                               "OMPI_MCA_rmaps_base_oversubscribe=1"};

std::vector<std::string> mpi_launch(int ranks) {
    return {built_mpiexec, "-n", std::to_string(ranks)};
}

std::vector<std::string> operator+(std::vector<std::string> first, const std::vector<std::string>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

} // namespace iosage::testing
