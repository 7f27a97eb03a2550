#include "render/document.h"

#include "common/checks.h"
#include "render/table_writer.h"

namespace iosage::testing::document_test {
namespace {

using namespace render;

Document small_document() {
    Document page;
    page.section({"first", "First"});
    page.heading("Runs");
    page.labelled_item("a\x1b<b>*:", "alike");
    page.table({{"run", "calls"}, {{"x|<y>", "7"}}});
    page.section({"empty", "Empty"});
    return page;
}

TEST(Document, KeepsLabelsAndCellsAsTextInEachFormat) {
    EXPECT_EQ(as_text(small_document()), "Runs\n   a\\x1b<b>*: alike\n\nrun    calls\nx|<y>      7\n");
    EXPECT_THAT(as_text(small_document(), Format::markdown),
                AllOf(HasSubstr(R"(- **a\\x1b&lt;b&gt;\*:** alike)"), HasSubstr(R"(| x\|&lt;y&gt; |     7 |)")));
    EXPECT_THAT(as_html(small_document()),
                AllOf(HasSubstr(R"(<b>a\x1b&lt;b&gt;*:</b>)"), HasSubstr("x|&lt;y&gt;</td><td>7</td>")));
}

TEST(Document, APageLeavesOutEmptySectionsAndNeedsNoScript) {
    EXPECT_THAT(as_html(small_document()),
                AllOf(HasSubstr("<h2>First</h2>"), Not(HasSubstr("Empty")), Not(HasSubstr("<script"))));
}

TEST(Document, AFullSectionDoesNotCutTheNext) {
    Document page;
    page.section({"short", "Short", 10});
    page.paragraph("more than ten bytes");
    page.section({"long", "Long"});
    page.paragraph("still here");
    EXPECT_THAT(as_html(page),
                AllOf(Not(HasSubstr("more than ten")), HasSubstr("is left out"), HasSubstr("still here")));
}

TEST(Table, KeepsFormulasAsTextInCsv) {
    EXPECT_EQ(as_csv({{"=cmd()", "-1", "a\"b", "@x", "line\nbreak"}}), "'=cmd(),-1,\"a\"\"b\",'@x,line\\x0abreak\n");
}

TEST(Table, WritesEachKindOfCell) {
    const std::vector<Cell> cells{std::optional<double>(), true, -3, 0.25, Cell(0.125, 1), "a,b"};
    std::string csv;
    append_csv_row(csv, cells);
    EXPECT_EQ(csv, ",1,-3,0.25,0.1,\"a,b\"\n");
    std::string json;
    append_json_row(json, {{"a"}, {"b"}, {"c"}, {"d"}, {"e"}, {"f"}}, cells);
    EXPECT_EQ(json, R"({"a": null, "b": true, "c": -3, "d": 0.25, "e": 0.125, "f": "a,b"})");
}

std::vector<std::string> labels_of(const Scale& scale) {
    std::vector<std::string> labels(scale.ticks.size());
    std::ranges::transform(scale.ticks, labels.begin(), &Tick::label);
    return labels;
}

TEST(Chart, ScalesHaveRoundTicks) {
    EXPECT_THAT(labels_of(linear_scale({0.9, 2.3}, {}, 4, "×")), ElementsAre("0.5×", "1×", "1.5×", "2×", "2.5×"));
    EXPECT_THAT(labels_of(linear_scale({0, 0}, {}, 2)), ElementsAre("0", "0.5", "1"));
    EXPECT_THAT(labels_of(logarithmic_scale(12, {})), ElementsAre("1", "2", "5", "10", "20"));
    EXPECT_THAT(labels_of(time_scale(1300, {})), ElementsAre("0", "5 min", "10 min", "15 min", "20 min"));
}

TEST(Chart, DrawsValuesBeyondAScaleAtItsEnd) {
    const Scale upward = linear_scale({0, 10}, {100, 0}, 5);
    EXPECT_EQ(upward(2.5), 75);
    EXPECT_EQ(upward(99), 0);
}

TEST(Chart, KeepsNamesAsText) {
    Chart chart("<i>", {100, 100});
    chart.legend({}, {{"<i>", {}}});
    chart.x_axis({.ticks = {{0, "<i>"}}}, {}, "<i>");
    chart.begin_group("<i>", "<i>");
    chart.end_group();
    for (const std::string& svg : {chart.svg(), chart.svg_file()}) {
        EXPECT_THAT(svg, AllOf(HasSubstr("&lt;i&gt;"), Not(HasSubstr("<i>"))));
    }
}

} // namespace
} // namespace iosage::testing::document_test
