#include "common/checks.h"
#include "common/files.h"
#include "workflow/rules.h"

namespace iosage::testing::rule_file_test {
namespace {

workflow::Rules rules_with(const std::string& conditions) {
    TempFolder folder;
    folder.write("workflow/rules.toml", "format = 1\n"
                                        "class.slow = { title = 't', meaning = 'm', remedy = 'r', cures = 'io_time' }\n"
                                        "[[rule]]\nclass = 'slow'\n" +
                                            conditions);
    return workflow::Rules(KnowledgeFiles(folder.path()));
}

TEST(WorkflowRuleFile, AConditionIsKnownOnlyIfAllItsFiguresAre) {
    const workflow::Rules rules =
        rules_with("when = 'not (iops < 100 or io_time_ratio < 50%)'\nunless = 'type != lustre'");
    workflow::Snapshot snapshot;
    snapshot.set("io_time_ratio", 0.9);
    EXPECT_FALSE(rules.judge(snapshot).is_determined());
    EXPECT_THAT(rules.judge(snapshot).missing, ElementsAre(workflow::MetricName("iops")));
    snapshot.set("iops", 101);
    EXPECT_THAT(rules.judge(snapshot).doubts, ElementsAre("near the threshold: iops", "absent: type"));
    snapshot.set_text("type", "nfs");
    EXPECT_FALSE(rules.judge(snapshot).is_determined());
}

TEST(WorkflowRuleFile, AMistakeNamesItsLine) {
    for (const char* line :
         {"when = ['iopz > 1']", "when = ['cpu_util_pct > 70%']", "when = ['type > 1']", "when = []"}) {
        EXPECT_THAT(error_of([&] { rules_with(line); }).subject(), HasSubstr("rules.toml:5")) << line;
    }
}

} // namespace
} // namespace iosage::testing::rule_file_test
