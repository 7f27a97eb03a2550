#include "base/inflate.h"
#include "base/limits.h"
#include "common/property.h"
#include "formats/dftracer_reading.h"

namespace iosage::testing::dftracer_text_test {
namespace {

using namespace formats;
using namespace std::string_literals;

std::string unended(const std::string& line) {
    return line.substr(0, line.size() - 1);
}

/// Reads of 0, 1, 2, ... bytes.
std::string numbered_reads(std::size_t count) {
    std::string text;
    for (std::size_t size = 0; size < count; ++size) {
        text += event_line("read", R"("ret":)" + std::to_string(size));
    }
    return text;
}

bool are_numbered(const std::vector<Event>& events) {
    return std::all_of(events.begin(), events.end(),
                       [&](const Event& event) { return event.size == &event - events.data(); });
}

TEST(DftracerText, WithItsUsualNameItMayStartWithABadLine) {
    const Profile profile = read_bytes("// exported today\n" + numbered_reads(3), "job.pfw");
    EXPECT_EQ(profile.events.value_or(EventSummary()).reads, 3);
    EXPECT_THAT(profile.warnings, Contains(HasSubstr("1 line could not be read")));
}

TEST(DftracerText, IsRecognisedByItsFirstRecord) {
    EXPECT_TRUE(dftracer::looks_like_trace("[\n " + event_line("read") + R"({"id":2,"na)"));
    EXPECT_TRUE(dftracer::looks_like_trace("\xEF\xBB\xBF[\r\n" + metadata_line("HH", "n1", "1")));
    for (const char* other : {"", "[\n", "# darshan log version", R"({"name":"a"})", R"({"traceEvents":[]})",
                              R"([{"name":"a","cat":"b","pid":1,"ts":1,"ph":"B"}])"}) {
        EXPECT_FALSE(dftracer::looks_like_trace(other)) << other;
    }
}

TEST(DftracerText, AllowsBracketsCommasAndWindowsTextAnywhere) {
    const std::string record = unended(event_line("read"));
    const auto trace = read_dftracer("\xEF\xBB\xBF[\r\n" + record + ",\r\n\r\n\t" + record + "\n][\n]" + record +
                                     record + "]\n\xEF\xBB\xBF[" + record + "," + record);
    EXPECT_EQ(trace.events.size(), 6);
    EXPECT_EQ(trace.reports[0].bad_lines, 0);
    EXPECT_FALSE(trace.reports[0].is_cut_short);
}

TEST(DftracerText, KeepsUnescapedStringsAsTheyAre) {
    for (const std::string& path : {R"(/a "b" c)"s, R"(C:\new\)"s, "/\t\x01\xFF\0x"s, R"(/a",b"}c{")"s}) {
        const auto trace = read_dftracer(event_line("read", R"("fname":")" + path + R"(","ret":3)") +
                                         event_line("read", R"("ret":4,"fname":")" + path + '"'));
        EXPECT_THAT(trace.paths(), ElementsAre(path, path));
        EXPECT_THAT(trace.all(&Event::size), ElementsAre(3, 4));
    }
}

TEST(DftracerText, MindsNestingButNotOrderOrSpaces) {
    const auto trace = read_dftracer(
        R"({ "args" : {"ret": 6, "name": "x", "dur": 99, "fname": null, "in": {"ret": 1, "s": "}]"}, "l": [[], {}]},)"
        R"( "dur": 2, "a_long_unknown_key": true, "ph": "X", "ts": 1700000000000000, "pid": 1, "cat": "POSIX",)"
        R"( "name": "read" })");
    ASSERT_THAT(trace.names(), ElementsAre("read"));
    EXPECT_THAT(trace.paths(), ElementsAre(""));
    EXPECT_EQ(trace.events[0].size, 6);
    EXPECT_EQ(trace.events[0].duration, 2000);
}

TEST(DftracerText, CountsBadLinesAndShowsTheFirst) {
    const auto trace = read_dftracer("[\n" + event_line("a") + "Segmentation \x1B fault\n" + R"({"id":1,"name":"op)" +
                                     event_line("lost") + "{}{}\n" +
                                     replace_all(event_line("lost"), R"("pid":7)", R"("pid":"x")") + event_line("b"));
    EXPECT_THAT(trace.names(), ElementsAre("a", "b"));
    EXPECT_EQ(trace.reports[0].bad_lines, 4);
    EXPECT_EQ(trace.reports[0].first_bad_line, R"(t.pfw:3: Segmentation \x1b fault)");
    EXPECT_FALSE(trace.reports[0].is_cut_short);
}

TEST(DftracerText, ReadsLongLinesAndSkipsEndlessOnes) {
    const auto with_note = [](std::size_t bytes) { return R"("note":")" + std::string(bytes, 'x') + '"'; };
    const auto trace = read_dftracer(event_line("a", with_note(600 * KiB)) +
                                     event_line("lost", with_note(3 * limits::line_bytes)) + event_line("b"));
    EXPECT_THAT(trace.names(), ElementsAre("a", "b"));
    EXPECT_EQ(trace.reports[0].bad_lines, 1);
    EXPECT_THAT(trace.reports[0].first_bad_line, StartsWith("t.pfw:2: "));
}

TEST(DftracerText, IsCutShortWithoutItsEndRecordOrWithHalfALine) {
    const std::string start = event_line("start", "", "dftracer");
    const auto trace = read_dftracer_files({start + event_line("end", "", "dftracer"),
                                            start + event_line("end", "", "APP"), event_line("a") + R"({"id":2,"na)"});
    EXPECT_FALSE(trace.reports[0].is_cut_short);
    EXPECT_TRUE(trace.reports[1].is_cut_short);
    EXPECT_THAT(trace.reports[1].name, HasSubstr("1.pfw"));
    EXPECT_TRUE(trace.reports[2].is_cut_short);
}

TEST(DftracerGzip, CarriesLinesAcrossMembers) {
    const std::string text = numbered_reads(6000);
    for (const std::size_t member_bytes : {97, 300'000}) {
        std::string members = gzip("");
        for (std::size_t at = 0; at < text.size(); at += member_bytes) {
            members += gzip(text.substr(at, member_bytes));
        }
        const auto trace = read_dftracer(members);
        EXPECT_EQ(trace.events.size(), 6000);
        EXPECT_TRUE(are_numbered(trace.events));
        EXPECT_FALSE(trace.reports[0].is_cut_short);
    }
}

TEST(DftracerGzip, InflatesWhereverTheInputIsSplit) {
    struct Trickle final : Stream {
        Trickle(std::string_view bytes, std::size_t step) : source(bytes), most(step) {}
        std::size_t read(std::span<char> out) override { return source.read(out.first(most)); }
        MemoryStream source;
        std::size_t most;
    };
    const std::string text = numbered_reads(20);
    // With the optional extra field, name and comment.
    const std::string member = gzip(text).replace(3, 1, "\x1C").insert(10, "\3\0abct.pfw\0note\0"s);
    const std::string members = member + member;
    for (std::size_t step = 1; step <= members.size(); ++step) {
        Trickle source(members, step);
        std::string out(3 * text.size(), '\0');
        out.resize(InflatingStream(source, Codec::gzip, "t").read_fully(out));
        ASSERT_EQ(out, text + text) << step;
    }
}

TEST(DftracerGzip, DeliversEverythingBeforeACut) {
    const std::string whole = gzip(numbered_reads(5000));
    const auto half = read_dftracer(whole.substr(0, whole.size() / 2));
    EXPECT_GT(half.events.size(), 2300);
    EXPECT_TRUE(are_numbered(half.events));
    EXPECT_TRUE(half.reports[0].is_cut_short);

    const auto without_checksum = read_dftracer(whole.substr(0, whole.size() - 8));
    EXPECT_EQ(without_checksum.events.size(), 5000);
    EXPECT_TRUE(without_checksum.reports[0].is_cut_short);
    EXPECT_EQ(error_of([&] { read_dftracer(whole.substr(0, 12)); }).kind(), ErrorKind::truncated);
}

TEST(DftracerGzip, TellsACutAtAnyByteFromDamage) {
    const std::string first = gzip(event_line("intact"));
    const std::string second = gzip(numbered_reads(100));
    for (std::size_t kept = 1; kept < second.size(); ++kept) {
        const auto trace = read_dftracer(first + second.substr(0, kept));
        ASSERT_TRUE(trace.reports[0].is_cut_short) << kept;
        ASSERT_THAT(trace.reports[0].warnings, Not(Contains(HasSubstr("damaged")))) << kept;
        ASSERT_TRUE(are_numbered({trace.events.begin() + 1, trace.events.end()})) << kept;
    }
}

TEST(DftracerGzip, ReportsDamageAndKeepsWhatCameBefore) {
    const std::string intact = gzip(numbered_reads(3));
    std::string wrong_checksum = intact;
    wrong_checksum[wrong_checksum.size() - 6] ^= 1;
    for (const std::string& tail : {"junk"s, wrong_checksum}) {
        const auto trace = read_dftracer(intact + tail);
        EXPECT_EQ(trace.events.size(), 3);
        EXPECT_THAT(trace.reports[0].warnings,
                    ElementsAre(HasSubstr("t.pfw: the compressed data is damaged; nothing from line 4 on was read")));
    }
}

std::size_t below(std::size_t limit) {
    return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, limit));
}

std::string mutated(std::string text) {
    const std::vector<std::string> pieces{
        "\"", "\\",  "{",   "}",    "[", "]", ",", ":",           "\n",   " ",           "-",
        ".",  "e+9", "\0"s, "\xFF", "",  "9", "+", "99999999999", "null", R"("args":{)", R"("dft_cnt":4000000000,)"};
    for (std::size_t count = below(12); count > 0; --count) {
        text.replace(below(text.size() + 1), below(3), pieces[below(pieces.size())]);
    }
    return below(4) == 0 ? text.substr(0, below(text.size() + 1)) : text;
}

PROPERTY(DftracerText, StaysWithinItsLimitsWhateverTheDamage) {
    const std::string rest = metadata_line("HH", "n1", "1") + metadata_line("FH", "/a", R"("f0")") +
                             metadata_line("PR", "rank", "3") +
                             event_line("start", R"("hhash":1,"cmd_hash":5,"cfg":{"a":[1,"b"]})", "dftracer") +
                             event_line("pread", R"("fhash":"f0","ret":4096,"offset":12,"fd":3)") +
                             event_line("fseek", R"("fname":"/b","offset":-12,"whence":2)", "STDIO") +
                             replace_all(event_line("fwrite", R"("dft_cnt":2,"dur":9,"ret":5,"size":8)"), "X", "A");
    const std::string first = event_line("intact");
    const auto trace = read_dftracer(below(4) == 0 ? gzip(first) + mutated(gzip(rest)) : first + mutated(rest));
    RC_ASSERT(trace.names().at(0) == "intact");
    RC_ASSERT((trace.reports[0].bad_lines == 0) == trace.reports[0].first_bad_line.empty());
    for (const Event& event : trace.events) {
        RC_ASSERT(std::abs(event.start) <= limits::longest_time);
        RC_ASSERT(event.duration >= 0 && event.duration <= limits::longest_time);
        RC_ASSERT(event.size >= 0 && event.size <= limits::largest_transfer);
        // RC_ASSERT evaluates both sides of ||, and an unknown offset has no absolute value.
        if (event.offset != unknown_offset) {
            RC_ASSERT(std::abs(event.offset) <= limits::largest_transfer);
        }
        RC_ASSERT(event.count > 0U && event.file < trace.entries.files.size());
        RC_ASSERT(event.thread < trace.entries.threads.size());
    }
}

} // namespace
} // namespace iosage::testing::dftracer_text_test
