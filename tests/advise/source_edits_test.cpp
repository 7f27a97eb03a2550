// The findings here are constructed. tests/advise/edits/README.md describes the cases.
#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "advise/actions/step.h"
#include "advise/candidate.h"
#include "advise/patch.h"
#include "advise/remedy_file.h"
#include "advise/slow_jobs.h"
#include "advise/source/sources.h"
#include "base/input_file.h"
#include "base/text.h"

namespace iosage::testing::source_edits_test {
namespace {

using namespace advise;

struct Case {
    std::string title;
    std::string options;
    std::vector<jobfiles::JobFile> before{};
    std::vector<std::string> after{};

    [[nodiscard]] std::string option(const std::string& name, const std::string& usual) const {
        for (const std::string_view word : split_words(options)) {
            if (word.starts_with(name + '=')) {
                return std::string(word.substr(name.size() + 1));
            }
        }
        return usual;
    }
};

std::vector<Case> cases_of(const std::string& remedy) {
    const std::string text = read_file(source_path("tests/advise/edits/" + remedy + ".txt"));
    std::vector<Case> cases;
    for (const std::string_view line : split(trim(text), '\n')) {
        if (line.starts_with("=== ")) {
            const std::vector<std::string_view> parts = split(line.substr(4), '|');
            cases.push_back({std::string(parts[0]), std::string(parts.size() > 1 ? parts[1] : "")});
        } else if (line.starts_with("--- ")) {
            const std::string path(line.substr(4));
            cases.back().before.push_back({path, "", jobfiles::recognise_syntax(path, "")});
            cases.back().after.emplace_back();
        } else {
            cases.back().before.back().text += line[0] == '+' ? "" : std::string(line.substr(1)) + '\n';
            cases.back().after.back() += line[0] == '-' ? "" : std::string(line.substr(1)) + '\n';
        }
    }
    return cases;
}

detect::Finding finding_of(const Case& one, detect::JobView& job) {
    detect::Finding finding;
    finding.members = {0};
    finding.behaviour = job.measure(finding.members);
    finding.library = one.option("library", "");
    const bool is_across = is_among("across", one.options);
    finding.data_set = {.name = "/u",
                        .chunk = {is_across ? 64 : 1, is_across ? 2 : 4},
                        .element_bytes = 8,
                        .shape = {64, 4},
                        .cache_bytes = MiB,
                        .accessed = {is_across ? 1 : 64, 4},
                        .bytes_per_call = 32,
                        .touched_bytes = 16 * MiB};
    for (const jobfiles::JobFile& file : one.before) {
        int number = 0;
        for (const std::string_view line : split(file.text, '\n')) {
            if (++number; contains(line, "SLOW")) {
                finding.call_sites.push_back({{"/elsewhere/" + file.path, number, "", std::string(trim(line))}});
            }
        }
    }
    return finding;
}

struct Result {
    std::vector<std::string> texts;
    std::string doubt;
};

Result edited(const Case& one, const Remedy& remedy, const std::function<void(detect::Finding&)>& adjust = {},
              const std::function<void(JobBuilder&)>& extend = {}) {
    JobBuilder builder(1);
    builder.on_rank(0, {.file = "/scratch/" + one.option("file", "out"), .reads = is_among("reads", one.options)});
    if (extend) {
        extend(builder);
    }
    Profile& profile = builder.profile();
    profile.job.command = "run " + one.before[0].path;
    profile.removed = {profile.table(Module::posix)[0].id()};
    detect::JobView job = shipped().view(profile);
    detect::Finding finding = finding_of(one, job);
    if (adjust) {
        adjust(finding);
    }
    const JobFolder folder{".", one.before, {}};
    const Site site;
    const JobSetup setup(profile.job, folder, site);
    const Step step = plan({remedy.change[0], Stack(), Facts(job, setup, finding, finding.members)});
    Recommendation change;
    change.edits = step.suggestion ? step.suggestion->edits : step.edits;
    Result result{{}, step.suggestion ? step.suggestion->reason : ""};
    for (const jobfiles::JobFile& file : with_change(folder, change).value_or(JobFolder()).files) {
        result.texts.push_back(file.text);
    }
    return result;
}

const std::map<std::string, Remedy>& rewrites() {
    static const auto all = [] {
        std::map<std::string, Remedy> found;
        for (const Stack& stack : load_stacks({}, true)) {
            for (const Remedy& remedy : stack.remedies) {
                if (is_rewrite(remedy)) {
                    found.emplace(remedy.id, remedy);
                }
            }
        }
        return found;
    }();
    return all;
}

TEST(SourceEdits, EachHasSpellingsThatItChangesAndLookAlikesThatItLeaves) {
    ASSERT_GT(rewrites().size(), 20);
    for (const auto& [id, remedy] : rewrites()) {
        std::size_t changed = 0;
        const std::vector<Case> cases = cases_of(id);
        for (const Case& one : cases) {
            SCOPED_TRACE(id + ": " + one.title);
            const Result result = edited(one, remedy);
            EXPECT_EQ(join(result.texts, "---\n"), join(one.after, "---\n"));
            EXPECT_EQ(result.doubt.empty(), !is_among("suggests", one.options)) << result.doubt;
            changed += std::ranges::equal(one.before, one.after, {}, &jobfiles::JobFile::text) ? 0U : 1U;
        }
        EXPECT_GE(changed, 2) << id;
        EXPECT_LT(changed, cases.size()) << id;
    }
}

TEST(SourceEdits, KeepTheLineEndsTheMarkAndTheEncodingOfAFile) {
    const std::vector<std::function<std::string(const std::string&)>> savers{
        [](const std::string& text) { return replace_all(text, "\n", "\r\n"); },
        [](const std::string& text) { return "\xEF\xBB\xBF" + text; },
        [](const std::string& text) { return replace_all(text, "SLOW", "SLOW, gr\xF6\xDF\xE9r"); },
        [](const std::string& text) { return text.substr(0, text.size() - 1); }};
    for (const char* id : {"edit-h5py-cache", "edit-write-blocks", "edit-commit-once", "edit-no-endl",
                           "edit-fortran-whole-array", "edit-read-once"}) {
        for (const auto& save : savers) {
            Case one = cases_of(id)[0];
            one.before[0].text = save(one.before[0].text);
            EXPECT_EQ(edited(one, rewrites().at(id)).texts.at(0), save(one.after[0])) << id;
        }
    }
}

TEST(SourceEdits, AreNotMadeInAFileThatHasChangedSinceTheRun) {
    const Case one = cases_of("edit-no-endl")[0];
    const auto change = [](detect::Finding& finding) { finding.call_sites[0].text = "out << j << endl;"; };
    EXPECT_EQ(edited(one, rewrites().at("edit-no-endl"), change).texts.at(0), one.before[0].text);
}

TEST(SourceEdits, WithoutDebugInformationTakeTheLoopsOfTheCostlyFunction) {
    const Case one{"",
                   "",
                   {{"a.cpp", "void save() {\n  out << endl;\n  for (;;) out << endl;\n}\n"
                              "void other() {\n  for (;;) out << endl;\n}\n"}}};
    const auto strip = [](detect::Finding& finding) { finding.call_sites = {{{"/bin/sim", 0, "io::save(int)"}}}; };
    EXPECT_EQ(
        edited(one, rewrites().at("edit-no-endl"), strip).texts.at(0),
        "void save() {\n  out << endl;\n  for (;;) out << '\\n';\n}\nvoid other() {\n  for (;;) out << endl;\n}\n");
}

TEST(SourceEdits, AFlushStaysIfTheJobReadsTheFileBeforeItIsClosed) {
    const Case one = cases_of("edit-no-endl")[1];
    for (const double read_time : {5.0, 20.0}) {
        const auto read_back = [&](JobBuilder& job) {
            job.set(Module::posix, "BYTES_READ", integer_word(100));
            for (const auto& [counter, time] : {std::pair("F_WRITE_END_TIMESTAMP", 4.0),
                                                {"F_CLOSE_START_TIMESTAMP", 10},
                                                {"F_READ_START_TIMESTAMP", read_time}}) {
                job.set(Module::posix, counter, real_word(time));
            }
        };
        EXPECT_EQ(edited(one, rewrites().at("edit-no-endl"), {}, read_back).doubt.empty(), read_time > 10);
    }
}

TEST(SourceEdits, EveryPatternParses) {
    for (const auto& [id, remedy] : rewrites()) {
        std::map<syntax::Language, std::vector<std::string>> patterns;
        for (const Rewrite& rewrite : remedy.change[0].rewrites) {
            for (const auto* list : {&rewrite.find, &rewrite.except, &rewrite.from}) {
                std::ranges::copy(*list, std::back_inserter(patterns[rewrite.language]));
            }
        }
        for (const auto& [language, texts] : patterns) {
            EXPECT_EQ(syntax::Patterns(texts, language).fault(), "") << id;
        }
    }
}

} // namespace
} // namespace iosage::testing::source_edits_test
