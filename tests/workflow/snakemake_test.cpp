#include "formats/workflow/readers.h"
#include "workflow/reading.h"

namespace iosage::testing::snakemake_test {
namespace {

using workflow::Workflow;

const std::string benchmark = "s\th:m:s\tmax_rss\tio_in\tio_out\tmean_load\tcpu_time\n"
                              "10.5\t0:00:10\t6.6\t1.00\tNA\t50.0\t4.00\n"
                              "90.0\t0:01:30\t6.6\t2.00\tNA\t50.0\t0.00\n"
                              "12.5\t0:00:12\t6.6\t9.00\tNA\t50.0\t6.00\n";

Workflow read_benchmark(const std::string& text) {
    TempFolder folder;
    return workflow::read_snakemake({folder.write("align.tsv", text)});
}

/// For paths below one folder, all given in one text.
workflow::GuessedRules guess(const std::string& paths) {
    std::vector<std::string> full;
    for (const std::string_view path : split_words(paths)) {
        full.push_back(fmt::format("/home/ada/study/{}", path));
    }
    return workflow::rules_of(full);
}

std::string rules(const std::string& paths) {
    return join(guess(paths).rules, " ");
}

/// Each task as "stage:seconds".
std::string jobs_of(const Workflow& flow) {
    std::vector<std::string> jobs;
    jobs.reserve(flow.tasks.size());
    for (const workflow::Task& task : flow.tasks) {
        jobs.push_back(fmt::format("{}:{}", flow.stages[task.stage], task.runtime.value_or(-1)));
    }
    return join(jobs, " ");
}

TEST(SnakemakeBenchmarks, ReadsTheExample) {
    std::vector<std::string> paths = files_below(source_path("examples/workflows/snakemake"), ".tsv");
    const Workflow flow = workflow::read_snakemake(paths);
    EXPECT_THAT(flow.stages, ElementsAre("generate", "merge"));
    ASSERT_EQ(flow.tasks.size(), 3);
    EXPECT_EQ(flow.tasks[0].id, "generate.1");
    EXPECT_EQ(flow.tasks[0].bytes_written, 46.4 * MiB);
    EXPECT_EQ(flow.tasks[0].cpu_seconds, std::nullopt);
    EXPECT_EQ(flow.tasks[2].runtime, (22.6917 + 25.4550) / 2);
    EXPECT_TRUE(flow.volumes_are_estimates && flow.cpu_times_are_estimates);
    std::ranges::reverse(paths);
    paths.push_back(paths[0]);
    EXPECT_EQ(described(workflow::read_snakemake(paths)), described(flow));
}

TEST(SnakemakeBenchmarks, TakesTheMedianOfRepetitions) {
    const workflow::Task task = read_benchmark(benchmark).tasks.at(0);
    EXPECT_EQ(task.runtime, 12.5);
    EXPECT_EQ(task.bytes_read, 2 * MiB);
    EXPECT_EQ(task.bytes_written, std::nullopt);
    EXPECT_EQ(task.cpu_seconds, 6);
}

TEST(SnakemakeBenchmarks, WayOfSavingChangesNothing) {
    const std::string lines = R"({"cpu_time": 4, "io_in": 1, "io_out": "NA", "s": 10.5, "wildcards": {"a": "b"}}

{"cpu_time": 0, "mean_load": 50, "io_in": 2, "io_out": null, "s": 90}
{"cpu_time": 6, "io_in": 9.0, "s": "12.5"})";
    for (const std::string& text : {as_utf16(replace_all(benchmark, "\n", "\t\r\n\r\n")), lines, as_utf16(lines),
                                    "\xEF\xBB\xBF" + replace_all(replace_all(benchmark, "\t", ";"), ".", ",")}) {
        EXPECT_EQ(described(read_benchmark(text)), described(read_benchmark(benchmark)));
    }
}

TEST(SnakemakeBenchmarks, ReadsOlderAndExtendedColumns) {
    const workflow::Task old = read_benchmark("h:m:s\tmean_load\n1 day, 0:00:10\t50\n").tasks.at(0);
    EXPECT_EQ(old.runtime, 86'410);
    EXPECT_EQ(old.cpu_seconds, 43'205);
    const Workflow flow = read_benchmark("s\tjobid\trule_name\twildcards\tthreads\n"
                                         "4\t1\tbwa_mem\t{'a': \"it's\", 'b': 2}\t8\n6\t2\tbwa_mem\t{}\t8\n");
    EXPECT_THAT(flow.stages, ElementsAre("bwa_mem"));
    ASSERT_EQ(flow.tasks.size(), 2);
    EXPECT_EQ(flow.tasks[0].cores, 8);
    EXPECT_NE(flow.tasks[0].id, flow.tasks[1].id);
}

TEST(SnakemakeBenchmarks, FindsRulesInFolders) {
    EXPECT_EQ(rules("benchmarks/align/A.tsv benchmarks/align/B.tsv"), "align align");
    EXPECT_EQ(rules("benchmarks/foo/liver.tsv benchmarks/foo/lung.tsv"), "foo foo");
    EXPECT_EQ(rules("foo/S1.tsv foo/S2.tsv"), "foo foo");
    EXPECT_EQ(rules("b/bwa_mem/A.tsv b/bwa_mem/B.tsv b/bowtie2/A.tsv b/merge.tsv"), "bwa_mem bwa_mem bowtie2 merge");
    EXPECT_EQ(rules("A/foo.tsv B/foo.tsv A/bar.tsv"), "foo foo bar");
    EXPECT_EQ(rules("liver/align.tsv lung/align.tsv liver/foo.tsv"), "align align foo");
    EXPECT_EQ(rules("WT/benchmarks/foo.tsv KO/benchmarks/foo.tsv"), "foo foo");
    EXPECT_EQ(rules("qc/fastqc/A.tsv qc/trim/A.tsv"), "fastqc trim");
    EXPECT_EQ(rules("step1/A.tsv step2/A.tsv"), "step1 step2");
}

TEST(SnakemakeBenchmarks, FindsRulesInFileNames) {
    EXPECT_EQ(rules("benchmarks/align.A.tsv benchmarks/align.B.tsv benchmarks/sort.A.tsv"), "align align sort");
    EXPECT_EQ(rules("A.align.benchmark.txt B.align.benchmark.txt"), "align align");
    EXPECT_EQ(rules("align_A.benchmark.txt bwa_mem_SRR12_1.txt bwa_mem_SRR13_1.txt bwa_index.txt"),
              "align bwa_mem bwa_mem bwa_index");
    EXPECT_EQ(rules("sample1_bwa_mem_benchmark.txt sample2_bwa_mem_benchmark.txt"), "bwa_mem bwa_mem");
    EXPECT_EQ(rules("foo_WT.tsv foo_KO.tsv"), "foo foo");
    EXPECT_EQ(rules("bwa_mem_liver.tsv bwa_mem_lung.tsv foo_liver.tsv foo_lung.tsv"), "bwa_mem bwa_mem foo foo");
    EXPECT_EQ(rules("bwa_mem.tsv bwa_index.tsv samtools_index.tsv log_transform.tsv"),
              "bwa_mem bwa_index samtools_index log_transform");
}

TEST(SnakemakeBenchmarks, EachNestedFolderOfSamplesIsAStage) {
    const std::vector<std::string> folders{"align",    "call/depth", "call/fix",   "fit/quick",
                                           "fit/slow", "plot/bars",  "plot/quick", "sort"};
    for (const auto& samples :
         {std::array{"PT-101-LB-7", "PT-102-LB-7"}, std::array{"patient_1", "patient_2"}, std::array{"liver", "lung"},
          std::array{"SRR12", "SRR13"}, std::array{"AB_1_X", "AB_2_X"}}) {
        std::string paths;
        std::vector<std::string> expected;
        for (const std::string& folder : folders) {
            paths += fmt::format("benchmarks/{0}/{1}.txt benchmarks/{0}/{2}.txt ", folder, samples[0], samples[1]);
            expected.insert(expected.end(), 2, folder);
        }
        EXPECT_EQ(guess(paths).rules, expected) << samples[0];
        EXPECT_EQ(guess(paths).doubt, "") << samples[0];
    }
}

TEST(SnakemakeBenchmarks, ASamplesCodeIsNoRuleAndAToolsStepsStayApart) {
    EXPECT_EQ(rules("AS-12-LR-3_foo.txt AS-13-LR-4_foo.txt AS-12-LR-3.bar.txt"), "foo foo bar");
    EXPECT_EQ(rules("cnvkit/S1.batch.txt cnvkit/S1.call.txt cnvkit/S2.call.txt delly/S1.call.txt"),
              "batch cnvkit/call cnvkit/call delly/call");
    for (const auto& samples : {std::array{"S1", "S2"}, std::array{"Tumor", "Normal"}}) {
        EXPECT_EQ(rules(fmt::format("{0}/bwa.txt {0}/gatk/bqsr.txt {0}/gatk/haplo.txt {1}/bwa.txt {1}/gatk/bqsr.txt",
                                    samples[0], samples[1])),
                  "bwa gatk/bqsr gatk/haplo bwa gatk/bqsr");
    }
    EXPECT_EQ(rules("align/hg19/S1.txt align/hg38/S1.txt sort/hg19/S1.txt"), "align align sort");
}

TEST(SnakemakeBenchmarks, SaysWhereThePathsLeaveTheRulesOpen) {
    const std::string grid = "align/liver/S1.txt align/lung/S1.txt sort/liver/S1.txt sort/lung/S1.txt";
    EXPECT_EQ(rules(grid), "align/liver align/lung sort/liver sort/lung");
    EXPECT_THAT(guess(grid).doubt, AllOf(HasSubstr("liver and lung"), HasSubstr("separate stages")));
    const std::string pairs = "align/S1_tumor.txt align/S1_normal.txt sort/S2.txt";
    EXPECT_EQ(rules(pairs), "align align sort");
    EXPECT_THAT(guess(pairs).doubt, AllOf(HasSubstr("normal and tumor"), HasSubstr("one stage")));
    EXPECT_THAT(guess("align_liver.tsv align_lung.tsv").doubt, HasSubstr("two rules or two jobs"));
    EXPECT_EQ(guess("bwa_mem.tsv bwa_index.tsv").doubt, "");
}

TEST(SnakemakeBenchmarks, ATextColumnTellsTheJobsOfAJoinedTableApart) {
    const std::string expected = "align:3600 align:3500 sort:5 sort:6";
    for (const std::string table :
         {"rule,sample,s,io_in,io_out\nalign,A,3600,1,1\nsort,A,5,1,1\nalign,B,3500,1,1\nsort,B,6,1,1\n",
          "s,io_in,io_out,file\n3600,1,1,b/align/A.tsv\n3500,1,1,b/align/B.tsv\n5,1,1,b/sort/A.tsv\n6,1,1,b/sort/"
          "B.tsv\n",
          ",s,io_in,io_out\nalign.S1,3600,1,1\nalign.S2,3500,1,1\nsort.S1,5,1,1\nsort.S2,6,1,1\n",
          "rule_name\tjobid\twildcards\ts\nalign\t0\ta\t3600\nalign\t0\tb\t3500\nsort\t0\ta\t5\nsort\t0\tb\t6\n"}) {
        const Workflow flow = read_benchmark(table);
        EXPECT_EQ(jobs_of(flow), expected) << table;
        EXPECT_THAT(flow.warnings, IsEmpty()) << table;
    }
    EXPECT_EQ(jobs_of(read_benchmark("sample,s,io_in,io_out\nliver,9,1,1\nlung,7,1,1\nlung,5,1,1\n")),
              "align:9 align:6");
    EXPECT_EQ(jobs_of(read_benchmark("rule,s,io_in,io_out\na,9,1,1\nb,7,1,1\nTotal,16,2,2\n")), "a:9 b:7");
    EXPECT_EQ(jobs_of(read_benchmark("s,io_in\n9,1\ns,io_in\n7,1\n")), "align:9 align:7");
    EXPECT_EQ(jobs_of(read_benchmark("repeat,size,s,io_in,io_out\nfirst,1,9,1,1\nsecond,2,7,1,1\n")), "align:8");
}

TEST(SnakemakeBenchmarks, SaysWhereATableLeavesItsJobsOpen) {
    const Workflow bare = read_benchmark("s,io_in\n4,1\n3600,1\n5,1\n");
    EXPECT_EQ(jobs_of(bare), "align:4 align:3600 align:5");
    EXPECT_THAT(bare.warnings, ElementsAre(HasSubstr("different jobs or repetitions")));
    const Workflow named = read_benchmark("what,s,io_in,io_out\nfoo,3600,1,1\nbar,5,1,1\n");
    EXPECT_EQ(jobs_of(named), "bar:5 foo:3600");
    EXPECT_THAT(named.warnings, ElementsAre(HasSubstr("may be samples")));
}

TEST(SnakemakeBenchmarks, TheLoadStandsInForACpuTimeThatWasLost) {
    const auto cpu = [](const std::string& cells) {
        return read_benchmark("s,mean_load,cpu_time\n" + cells + "\n").tasks.at(0).cpu_seconds;
    };
    EXPECT_EQ(cpu("700,95,1.2"), 665);
    EXPECT_EQ(cpu("700,95,600"), 600);
    EXPECT_EQ(cpu("700,0.95,660"), 660);
    EXPECT_EQ(cpu("700,1.6,0"), std::nullopt);
}

TEST(SnakemakeBenchmarks, LeavesOutEmptyFilesWithAWarning) {
    TempFolder folder;
    const std::string empty = folder.write("sort.tsv", "");
    const Workflow flow = workflow::read_snakemake({folder.write("align.tsv", benchmark + "11.0\t0:0"), empty});
    EXPECT_EQ(flow.tasks.size(), 1);
    EXPECT_THAT(flow.warnings, ElementsAre(HasSubstr("line 5 of align.tsv is cut off"), HasSubstr("sort.tsv")));
    EXPECT_THAT(error_of([&] { workflow::read_snakemake({empty}); }).cause(), HasSubstr("no benchmark file holds"));
}

TEST(SnakemakeBenchmarks, NamesWhatIsWrong) {
    const auto refusal = [](const std::string& text) {
        const Error error = error_of([&] { read_benchmark(text); });
        return error.subject() + ": " + error.cause();
    };
    EXPECT_THAT(refusal("io_in\tio_out\n1\t2\n"), HasSubstr("no column s or h:m:s"));
    EXPECT_THAT(refusal(replace_all(benchmark, "2.00", "two")),
                HasSubstr("align.tsv:3: cannot read \"two\" in column 4 (io_in)"));
    EXPECT_THAT(refusal("{\"s\": 1}\n{\"s\": 1, \"io_in\": -2}\n"),
                AllOf(HasSubstr("align.tsv:2"), HasSubstr("io_in")));
    EXPECT_THAT(refusal("{\"io_in\": 1}\n"), HasSubstr("no key s"));
    EXPECT_THAT(refusal("hello\n"), HasSubstr("no row names the columns"));
}

} // namespace
} // namespace iosage::testing::snakemake_test
