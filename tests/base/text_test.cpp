#include "base/calendar.h"
#include "base/json_writer.h"
#include "base/line_reader.h"
#include "base/node.h"
#include "base/unicode.h"
#include "common/checks.h"
#include "common/property.h"
#include "common/whole_table.h"

namespace iosage::testing::text_test {
namespace {

TEST(Units, ReadAsPeopleSayThem) {
    EXPECT_EQ(format_bytes(512), "512 B");
    EXPECT_EQ(format_bytes(4096), "4 KiB");
    EXPECT_EQ(format_bytes(1048575), "1 MiB");
    EXPECT_EQ(format_bytes(4.1 * GiB), "4.1 GiB");
    EXPECT_EQ(format_seconds(0.42), "0.42 s");
    EXPECT_EQ(format_seconds(59.99), "1 min");
    EXPECT_EQ(format_seconds(370), "6 min 10 s");
    EXPECT_EQ(format_seconds(7500), "2 h 5 min");
    EXPECT_EQ(format_count(1234567), "1,234,567");
    EXPECT_EQ(format_count(1, "file"), "1 file");
    EXPECT_EQ(format_count(2, "process"), "2 processes");
    EXPECT_EQ(format_share(0.004), "0.4%");
    EXPECT_EQ(format_share(1e-9), "under 0.1%");
}

TEST(Printable, EscapesControlsAndInvalidBytesButKeepsOtherScripts) {
    EXPECT_EQ(printable("a\x1b[2Jb\n"), "a\\x1b[2Jb\\x0a");
    EXPECT_EQ(printable("\xC2\x9B"), "\\xc2\\x9b");
    EXPECT_EQ(printable("\xFF\xC0\xAF"), "\\xff\\xc0\\xaf");
    EXPECT_EQ(printable("données/数据"), "données/数据");
}

PROPERTY(JsonWriter, AnyBytesGiveValidJsonWithoutControls) {
    const auto bytes = *rc::gen::arbitrary<std::string>();
    std::string text;
    JsonWriter(text, JsonWriter::Layout::one_line).begin_object().field("name", bytes).end_object();
    RC_ASSERT(printable(text) == text);
    const Node parsed = parse_json(text, "test");
    RC_ASSERT(printable(bytes) != bytes || parsed.at("name").text() == bytes);
}

TEST(JsonWriter, WritesWholeNumbersInFullAndUnknownOnesAsNull) {
    std::string text;
    JsonWriter(text).value(std::vector<double>{1e6, 0.25, NAN, INFINITY});
    EXPECT_EQ(text, "[1000000, 0.25, null, null]");
}

TEST(Document, ErrorsNameTheFileLineAndKey) {
    const Node root = parse_toml("a = 1\nthreshold = \"high\"\n", "site.toml");
    EXPECT_STREQ(error_of([&] { (void)root.at("threshold").number(); }).what(),
                 "site.toml:2: threshold: expected a number");
    EXPECT_THAT(error_of([&] { root.allow_keys({"threshold"}); }).what(), HasSubstr("site.toml:1: a: unknown key"));
    EXPECT_THAT(error_of([] { parse_toml("\n\na = b", "x.toml"); }).what(), StartsWith("x.toml:3: not valid TOML"));
}

TEST(Document, RefusesEndlessNesting) {
    EXPECT_EQ(error_of([] { parse_json(std::string(100000, '['), "deep"); }).kind(), ErrorKind::limit);
}

TEST(LineReader, GivesTheSameLinesForEveryEncodingAndLineEnd) {
    using namespace std::string_literals;
    for (const std::string& bytes : {"é\n\nb"s, "\xEF\xBB\xBFé\r\n\r\nb\r\n"s, "é\r\rb\r"s,
                                     "\xFF\xFE\xE9\0\n\0\n\0b\0"s, "\xFE\xFF\0\xE9\0\n\0\n\0b"s}) {
        EXPECT_EQ(normalise_text(bytes, "test"), "é\n\nb\n");
    }
}

TEST(TextStream, KeepsBytesThatNoMarkExplains) {
    for (const std::string bytes : {"/data/caf\xE9\n", "\xFF\x01", "\xEF\xBC\xA1", "+/v8", ""}) {
        EXPECT_EQ(decode_text(bytes), bytes);
    }
}

TEST(TextStream, KeepsCharactersThatLieAcrossBlocks) {
    using namespace std::string_literals;
    std::string wide = "\xFF\xFE";
    std::string text;
    for (int count = 0; count < 20'000; ++count) {
        wide += "\x3D\xD8\x00\xDE\x70\x65"s;
        text += "😀数";
    }
    EXPECT_TRUE(decode_text(wide) == text);
    EXPECT_TRUE(decode_text("\uFEFF" + text) == text);
    EXPECT_TRUE(decode_text(wide + 'x') == text) << "a file that is cut within a character";
}

TEST(LineReader, DropsTheMarksOfJoinedFiles) {
    EXPECT_EQ(normalise_text("\uFEFFa\n\uFEFFb", "test"), "a\nb\n");
}

TEST(Wrap, CountsTheColumnsOfATerminal) {
    EXPECT_THAT(wrap("数据 数据", 8), ElementsAre("数据", "数据"));
    EXPECT_THAT(wrap("e\u0301e\u0301 ab", 5), ElementsAre("e\u0301e\u0301 ab"));
}

TEST(Calendar, GivesBothReadingsOfAnAmbiguousDay) {
    const auto readings = [](std::string_view text) {
        const auto [month_first, day_first] = parse_any_day(text);
        return (month_first ? format_day(*month_first) : "-") + ' ' + (day_first ? format_day(*day_first) : "-");
    };
    EXPECT_EQ(readings("3/4/21"), "2021-03-04 2021-04-03");
    EXPECT_EQ(readings("13/4/2021"), "- 2021-04-13");
    EXPECT_EQ(readings("03-23-21T"), "2021-03-23 -");
    EXPECT_EQ(readings("257/4/2021"), "- -");
    for (const char* text : {"2021/3/4", "04.03.2021", "Thu, 4 MAR 2021", "March 4th, 2021"}) {
        EXPECT_EQ(readings(text), "2021-03-04 2021-03-04") << text;
    }
}

TEST(Calendar, ReadsTimesOfDay) {
    for (const char* text :
         {"21:06", "9:06 pm", "9:06:00\u202FPM", "21:06:00,000Z", "22:06 GMT+1", "22:36:00+0130", "11:06:00 -10:00"}) {
        EXPECT_EQ(parse_time_of_day(text), 21 * 3600 + 6 * 60) << text;
    }
    EXPECT_EQ(parse_time_of_day("12:00:01.5 AM"), 1.5);
    EXPECT_EQ(parse_time_of_day("0:06:10 AM"), 370);
    EXPECT_EQ(parse_time_of_day("21:06 PM"), 21 * 3600 + 360);
    for (const char* text : {"24:00", "21:60", "21:06:61", "21:06:", "21::5", "21", "21:06+", "21:06 soon"}) {
        EXPECT_EQ(parse_time_of_day(text), std::nullopt) << text;
    }
}

TEST(LineReader, RefusesAnEndlessLine) {
    EXPECT_EQ(error_of([] { normalise_text(std::string(3 * MiB, 'x'), "test"); }).kind(), ErrorKind::limit);
}

WholeTable table_of(const std::string& text) {
    return {text, "run_time"};
}

TEST(Csv, ReadsTablesAsSpreadsheetsSaveThem) {
    for (const std::string text : {"name,run_time\n\"a,b\",1.5\n", "My runs\n\n Name ; Run Time \r\n;\r\na,b;1,5\r\n",
                                   "\xEF\xBB\xBFname\trun-time\t\na,b\t1.5\t"}) {
        const WholeTable table = table_of(text);
        ASSERT_EQ(table.rows().size(), 1U) << text;
        EXPECT_EQ(table.rows()[0][0], "a,b");
        EXPECT_EQ(table.number(table.rows()[0], 1), 1.5);
    }
}

TEST(Csv, PassesOverTheHeadersOfJoinedFilesAndPadsShortRows) {
    const WholeTable table = table_of("name,run_time\nrun_time\n\uFEFFname,run_time\nb,2\n");
    ASSERT_EQ(table.rows().size(), 2U);
    EXPECT_EQ(table.number(table.rows()[0], 1), std::nullopt);
    EXPECT_EQ(table.number(table.rows()[1], 1), 2);
}

TEST(Csv, NamesTheLineOfAFault) {
    EXPECT_THAT(error_of([] { table_of("name,run_time\n\"two\nlines\",1\na,1,2\n"); }).what(),
                StartsWith("t.csv:4: 3 cells"));
    const WholeTable table = table_of("name,run_time\na,12 s\n");
    EXPECT_THAT(error_of([&] { (void)table.number(table.rows()[0], 1); }).what(), StartsWith("t.csv:2: \"12 s\""));
}

} // namespace
} // namespace iosage::testing::text_test
