#include "advise/actions/fio_runs.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "advise/recognition.h"
#include "base/text.h"
#include "support/jobfiles/variables.h"

namespace iosage::advise {
namespace {

using jobfiles::FioRun;
using jobfiles::JobFile;
using jobfiles::ScriptCommand;
using jobfiles::Word;

/// The file at that path from `beside`, or else the only one of that name.
const JobFile* find_job_file(const JobFolder& folder, std::string_view name, const JobFile* beside) {
    const std::filesystem::path start = beside == nullptr ? "" : std::filesystem::path(beside->path).parent_path();
    if (const JobFile* file = folder.find((start / name).lexically_normal().string())) {
        return file;
    }
    const auto is_named = [&](const JobFile& file) { return base_name(file.path) == base_name(name); };
    return std::ranges::count_if(folder.files, is_named) == 1 ? &*std::ranges::find_if(folder.files, is_named)
                                                              : nullptr;
}

FioRun run_of(const JobFolder& folder, std::vector<Word> words, const JobFile* script, const ScriptCommand* command) {
    std::map<std::string, std::optional<std::string>, std::less<>> variables;
    const auto find_variable = [&](std::string_view name) {
        const auto [entry, is_new] = variables.try_emplace(std::string(name));
        if (is_new && command != nullptr) {
            entry->second = jobfiles::certain_value(*script, name, *command);
        }
        return entry->second;
    };
    const auto find_file = [&](std::string_view name, const JobFile* includer) {
        return find_job_file(folder, name, includer != nullptr ? includer : script);
    };
    return jobfiles::read_fio_run({std::move(words), script, find_file, find_variable});
}

FioRun run_in_script(const JobFolder& folder, const JobFile& script, const ScriptCommand& command,
                     std::size_t program) {
    std::vector<Word> words;
    for (const Word& word : std::span(command.words).subspan(program + 1)) {
        const std::string text = jobfiles::expand_word(script, command, word.text);
        if (!word.text.starts_with('$') || !contains(text, " ")) {
            words.push_back({text, word.begin, word.end});
            continue;
        }
        for (const std::string_view part : split_words(text)) {
            words.push_back({std::string(part), 0, 0});
        }
    }
    return run_of(folder, std::move(words), &script, &command);
}

FioRun logged_run(const Task& task) {
    const JobSetup& setup = task.setup();
    const std::optional<Launch>& launch = setup.launch;
    const bool is_in_script = launch && launch->program_word;
    if (is_in_script) {
        FioRun run = run_in_script(setup.folder, *launch->script, launch->command(), launch->program_word.value_or(0));
        if (!run.is_incomplete) {
            return run;
        }
    }
    // The log knows what the script's variables held.
    std::vector<Word> words;
    for (std::size_t at = 1; at < setup.words.size(); ++at) {
        words.push_back({setup.words[at], 0, 0});
    }
    FioRun run = run_of(setup.folder, words, is_in_script ? launch->script : nullptr,
                        is_in_script ? &launch->command() : nullptr);
    const std::vector<SettingsFile> files = settings_files(task.stack, setup);
    const bool has_one = files.size() == 1 || (files.size() > 1 && files[0].likelihood > files[1].likelihood);
    if (run.jobs.empty() && !is_in_script && has_one) {
        // The job file has been renamed since.
        run = run_of(setup.folder, {{files[0].file->path, 0, 0}}, nullptr, nullptr);
    }
    return run;
}

} // namespace

std::vector<FioRun> find_fio_runs(const Task& task) {
    const JobSetup& setup = task.setup();
    std::vector<FioRun> runs{logged_run(task)};
    const std::vector<std::string> fio{"fio"};
    for (const JobFile& script : setup.folder.files) {
        if (script.syntax != jobfiles::Syntax::shell || !contains(lower_case(script.text), fio[0])) {
            continue;
        }
        for (const ScriptCommand& command : jobfiles::read_commands(script)) {
            const bool is_launch =
                setup.launch && setup.launch->script == &script && setup.launch->command().begin == command.begin;
            if (const auto program = is_launch ? std::nullopt : find_program(script, command, fio)) {
                runs.push_back(run_in_script(setup.folder, script, command, *program));
            }
        }
    }
    return runs;
}

} // namespace iosage::advise
