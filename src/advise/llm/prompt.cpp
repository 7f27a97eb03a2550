#include "advise/llm/prompt.h"

#include <fmt/format.h>

#include <algorithm>

#include "advise/source/sources.h"
#include "base/secrets.h"
#include "base/text.h"
#include "base/unicode.h"

namespace iosage::advise {
namespace {

using jobfiles::JobFile;

/// Less of a file than this tells nothing.
constexpr std::size_t least_excerpt_bytes = 400;
constexpr std::size_t context_lines = 3;

/// Lower is sent sooner: files with a known remedy or a costly line, the script, its inputs, other settings, then
/// source code.
int urgency(const JobFile& file, const Question& question, const JobSetup& setup) {
    for (const Recommendation& entry : question.advice.recommendations) {
        if (question.options.gate == Gate::detected && std::ranges::count(entry.edits, file.path, &Edit::file) > 0) {
            return 0;
        }
    }
    for (const detect::Finding& finding : question.diagnosis.findings) {
        const auto is_in_it = [&](const SourcePlace& site) { return file_of_site(question.folder, site) == &file; };
        if (question.options.gate == Gate::detected && std::ranges::any_of(finding.call_sites, is_in_it)) {
            return 0;
        }
    }
    if ((setup.launch && setup.launch->script == &file) || setup.is_argument(file)) {
        return 1;
    }
    return file.syntax == jobfiles::Syntax::plain ? 3 : 2;
}

/// The lines that speak of I/O, with their neighbours, as far as they fit.
std::string excerpt(std::string_view text, std::size_t room) {
    const std::vector<std::string_view> lines = split(text, '\n');
    std::vector<bool> wanted(lines.size());
    for (std::size_t index = 0; index < lines.size(); ++index) {
        const std::string line = lower_case(lines[index]);
        for (const std::string_view sign : {"read", "write", "open", "file", "sync", "flush", "dump", "output",
                                            "restart", "checkpoint", "load", "save", "h5", "io_", "export", "run "}) {
            if (contains(line, sign)) {
                const std::size_t first = index - std::min(index, context_lines);
                std::fill_n(wanted.begin() + static_cast<std::ptrdiff_t>(first),
                            std::min(lines.size(), index + context_lines + 1) - first, true);
                break;
            }
        }
    }
    constexpr std::string_view gap = "[...]\n";
    std::string result;
    for (std::size_t index = 0; index < lines.size(); ++index) {
        if (wanted[index] && result.size() + lines[index].size() + 1 + gap.size() <= room) {
            result.append(lines[index]).append("\n");
        } else if (!result.ends_with(gap)) {
            result += gap;
        }
    }
    return result;
}

/// A model copies what it sees, so tabs stay, while line endings and control characters are made plain.
std::string readable(std::string_view text) {
    std::string result;
    for (std::string_view line : split(text.substr(0, text.find_last_not_of("\r\n") + 1), '\n')) {
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
        std::vector<std::string> parts;
        for (const std::string_view part : split(line, '\t')) {
            parts.push_back(printable(part));
        }
        result += join(parts, "\t") + '\n';
    }
    return result;
}

/// Longer than any run of backticks inside, so that a file cannot close its own quotation.
std::string fence_for(std::string_view text) {
    std::string fence = "```";
    while (contains(text, fence)) {
        fence += fence;
    }
    return fence;
}

/// Appends what fits of a file, and returns whether any did.
bool add_file(Prompt& prompt, const JobFile& file, std::string_view title, const Question& question,
              const IoWords& words, std::size_t room) {
    Anonymiser* anonymiser = question.anonymiser;
    ShownFile shown(file, words);
    std::string text =
        readable(anonymiser == nullptr ? shown.file().text : anonymiser->hide_in_file(shown.file().text));
    const std::string name = printable(anonymiser == nullptr ? file.path : anonymiser->hide_name(file.path));
    const std::string fence = fence_for(text);
    const std::string heading = fmt::format("# {}: {}\n{}\n", title, name, fence);
    const std::size_t frame = heading.size() + fence.size() + 2;
    if (frame + text.size() > room) {
        if (room < frame + least_excerpt_bytes) {
            return false;
        }
        text = excerpt(text, room - frame);
        prompt.notes.push_back(fmt::format("only the lines of {} that speak of I/O fit the budget", name));
    }
    if (const std::size_t secrets = remove_secrets(file.text).removed; secrets > 0) {
        prompt.notes.push_back(
            fmt::format("{} secret{} removed from {}", secrets, secrets == 1 ? " was" : "s were", name));
    }
    prompt.request.user += heading + text + fence + "\n\n";
    // Only job files can be edited, and not the excerpts of sources.
    if (question.folder.find(file.path) == &file) {
        prompt.files.push_back(std::move(shown));
    }
    return true;
}

} // namespace

bool is_worth_asking(const Question& question) {
    return question.options.forced || question.options.gate != Gate::detected ||
           std::ranges::any_of(question.diagnosis.findings, &detect::Finding::worth_changing);
}

Prompt build_prompt(const Question& question, const KnowledgeFiles& knowledge, std::size_t budget) {
    Prompt prompt;
    llm::ChatRequest& request = prompt.request;
    request.system = knowledge.find("prompt/instructions.txt").value_or(KnowledgeFile()).content;
    request.json_schema = knowledge.find("prompt/answer-schema.json").value_or(KnowledgeFile()).content;
    const IoWords words(question, knowledge);
    const JobSetup setup(question.job.profile().job, question.folder, question.advisor.site());
    prompt.evidence = briefing(question, setup, words);
    request.user = prompt.evidence;

    const std::string ending =
        question.folder.files.empty()
            ? "No job files were supplied, so leave \"edits\" empty. Reply with the JSON object.\n"
            : "Reply with the JSON object.\n";
    const std::size_t limit = budget * llm::bytes_per_token;
    const auto used = [&] { return request.system.size() + request.user.size() + ending.size(); };
    if (used() > limit) {
        throw usage_error(
            fmt::format("the instructions and the diagnosis alone take about {} tokens, and the budget is {}",
                        used() / llm::bytes_per_token + 1, budget),
            "raise --llm-budget");
    }
    std::vector<std::pair<int, const JobFile*>> order;
    order.reserve(question.folder.files.size());
    for (const JobFile& file : question.folder.files) {
        order.emplace_back(urgency(file, question, setup), &file);
    }
    std::ranges::stable_sort(order, {},
                             [](const auto& entry) { return std::pair(entry.first, entry.second->text.size()); });
    std::size_t left_out = 0;
    for (const SourceExcerpt& source : question.sources) {
        JobFile file;
        file.path = base_name(source.file);
        file.text = source.text;
        const std::string title = fmt::format("Source, lines {} to {}", source.first_line, source.last_line);
        left_out += add_file(prompt, file, title, question, words, limit - used()) ? 0U : 1U;
    }
    for (const auto& [rank, file] : order) {
        left_out += add_file(prompt, *file, "Job file", question, words, limit - used()) ? 0U : 1U;
    }
    if (left_out > 0) {
        prompt.notes.push_back(fmt::format("{} of the job files did not fit the budget; raise --llm-budget", left_out));
    }
    request.user += ending;
    return prompt;
}

} // namespace iosage::advise
