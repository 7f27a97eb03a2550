#include "base/node.h"
#include "common/checks.h"
#include "diagnose/report/diagnosis_report.h"
#include "explore/report/html_report.h"
#include "render/explorations.h"
#include "render/html/assets.h"
#include "render/html/encoding.h"

namespace iosage::testing::html_test {
namespace {

constexpr std::size_t two_megabytes = 2'000'000;
constexpr const char* hostile = "</script><img onerror=\"alert(1)\" src=x><!--";

std::string between(const std::string& text, const std::string& start, const std::string& end) {
    const std::size_t from = text.find(start) + start.size();
    return text.substr(from, text.find(end, from) - from);
}

/// What a reader without JavaScript sees.
std::string words_of(const std::string& page) {
    return between(page, "<body>", "</main>");
}

std::string data_of(const std::string& page) {
    return between(page, "id=\"data\">", "</script>");
}

diagnose::JobReport report_with_a_change() {
    diagnose::JobReport report;
    report.diagnosis.job = {.source = "job.darshan", .program = "wrf.exe", .runtime_seconds = 100};
    report.diagnosis.findings = {{.id = "funnel", .title = "One rank writes", .seconds = 20, .when = "at the end"}};
    advise::Edit edit{.file = "namelist.input"};
    edit.lines.push_back({.line = 19, .old_lines = {"form = 2"}, .new_lines = {"form = 11"}});
    report.advice.recommendations = {
        {.finding = "funnel", .summary = "Let all ranks write.", .hazard = "It can hang.", .edits = {edit}}};
    return report;
}

std::string page_of(diagnose::JobReport report, const explore::Exploration& exploration) {
    report.exploration = std::make_shared<explore::Exploration>(exploration);
    return render_html(report);
}

TEST(HtmlReport, StartsWithTheVerdictAndItsChangesAsPlainMarkup) {
    const diagnose::JobReport report = report_with_a_change();
    const std::string words = words_of(page_of(report, largest_exploration("")));
    std::size_t position = 0;
    for (const char* part : {"1. One rank writes", "at the end", "Let all ranks write.", "namelist.input:19",
                             "- form = 2", "+ form = 11", "class=\"hazard\">HAZARD: It can hang."}) {
        EXPECT_THAT(words.substr(position), HasSubstr(part));
        position = std::min(words.find(part, position), words.size());
    }
}

TEST(HtmlReport, WithoutADiagnosisStartsWithTheFindings) {
    EXPECT_THAT(
        words_of(render_html(largest_exploration(""))),
        AllOf(HasSubstr("1. Small writes"), HasSubstr("/scratch/file (75%)"), HasSubstr("in 11 phases, every 60 s")));
}

TEST(HtmlReport, GivesEachWarningOnce) {
    diagnose::JobReport report = report_with_a_change();
    report.diagnosis.warnings = {"records are missing"};
    const std::string words = words_of(page_of(report, {.warnings = {"records are missing", "clocks differ"}}));
    EXPECT_THAT(words, AllOf(HasSubstr("Note: records are missing."), HasSubstr("Note: clocks differ.")));
    EXPECT_EQ(words.find("records are missing"), words.rfind("records are missing"));
}

TEST(HtmlReport, KeepsMarkupInNamesAsText) {
    explore::Exploration exploration = largest_exploration(hostile);
    exploration.selection = hostile;
    exploration.warnings = {hostile};
    exploration.views.back().name = hostile;
    diagnose::JobReport report = report_with_a_change();
    report.diagnosis.job.program = report.diagnosis.job.source = report.diagnosis.findings[0].title = hostile;
    report.advice.recommendations[0].edits[0].lines[0].old_lines = {hostile};
    report.advice.recommendations[0].settings = {{.text = hostile}};
    for (const std::string& page : {page_of(report, exploration), render_html(exploration)}) {
        EXPECT_FALSE(contains(page, "<img") || contains(page, "<!--"));
        EXPECT_THAT(words_of(page), HasSubstr("&lt;/script&gt;&lt;img onerror=&quot;alert(1)&quot;"));
        EXPECT_FALSE(contains(data_of(page), "<"));
        EXPECT_NO_THROW(parse_json(data_of(page), "the data"));
    }
}

TEST(HtmlReport, ShowsControlCharactersAndInvalidBytesByNumber) {
    const std::string page = render_html(largest_exploration(std::string("a\0\xff\n\\", 5)));
    EXPECT_THAT(words_of(page), HasSubstr(R"(a\x00\xff\x0a\)"));
    EXPECT_TRUE(contains(data_of(page), R"("filea\\x00\\xff\\x0a\\.0")"));
}

TEST(HtmlReport, HoldsEveryRowOfTheLargestJobWithOrdinaryNames) {
    const std::string page = render_html(largest_exploration(std::string(100, 'n')));
    EXPECT_LT(page.size(), two_megabytes);
    EXPECT_TRUE(contains(data_of(page), "\"isCut\":false"));
    EXPECT_TRUE(contains(data_of(page), "n.1999\""));
}

TEST(HtmlReport, DropsTheCheapestRowsWhenNamesAreLong) {
    for (const char filling : {'n', '<', '\xff'}) {
        const std::string page = render_html(largest_exploration(std::string(900, filling)));
        EXPECT_LT(page.size(), two_megabytes);
        EXPECT_TRUE(contains(data_of(page), "\"isCut\":true"));
        EXPECT_TRUE(contains(data_of(page), ".0\""));
        EXPECT_FALSE(contains(data_of(page), ".1999\""));
    }
}

TEST(HtmlReport, StaysSmallWithEndlessFindingsWarningsAndPhases) {
    const std::string long_text(5000, '"');
    explore::Exploration exploration = largest_exploration(std::string(100, '<'));
    exploration.findings.resize(500, {.title = long_text});
    exploration.warnings.resize(500, long_text);
    exploration.phases.list.resize(100'000, exploration.phases.list.back());
    diagnose::JobReport report = report_with_a_change();
    report.diagnosis.findings.resize(500, {.title = long_text});
    const std::string page = page_of(report, exploration);
    EXPECT_LT(page.size(), two_megabytes);
    EXPECT_TRUE(contains(page, "The rest of this part is left out"));
}

TEST(HtmlReport, WritesNullForWhatTheInputCannotShow) {
    explore::Exploration exploration;
    exploration.workload.knows_metadata = exploration.workload.knows_order = false;
    const std::string page = render_html(exploration);
    for (const char* field : {"runtime", "syncs", "metadata", "random", "overlap", "heat", "period"}) {
        EXPECT_THAT(data_of(page), HasSubstr('"' + std::string(field) + "\":null"));
    }
    EXPECT_THAT(words_of(page), AllOf(HasSubstr("There are no POSIX or STDIO calls"), Not(HasSubstr("Notes"))));
}

TEST(HtmlReport, GivesAHeatmapOfBytesNoSeconds) {
    explore::Exploration exploration;
    exploration.charts.heat = {
        .bin_seconds = 1, .bins = 1, .rows = {"rank 0"}, .bytes_read = {0}, .bytes_written = {1}};
    EXPECT_THAT(data_of(render_html(exploration)), HasSubstr(R"("read":"AAA","written":"gAA","seconds":null)"));
}

TEST(HtmlPolicy, NamesStyleAndScriptByTheirDigests) {
    EXPECT_THAT(html::security_policy("", "abc"),
                StartsWith("default-src 'none'; style-src 'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='; "
                           "script-src 'sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=';"));
}

TEST(HtmlEncoding, ShortensInTheMiddleAndBetweenCharacters) {
    EXPECT_EQ(html::shortened("/scratch/a/b/c/d/e/f/out.nc", 16), "/scr…f/out.nc");
    EXPECT_EQ(html::shortened("ééééééééééé", 14), "éé…ééé");
    EXPECT_EQ(html::shortened("short", 16), "short");
}

TEST(HtmlEncoding, KeepsBlanksOnlyInsideStrings) {
    EXPECT_EQ(html::for_script_element(R"(["a\" b", "c\\", "d <"])"), R"(["a\" b","c\\","d \u003c"])");
}

} // namespace
} // namespace iosage::testing::html_test
