#include "safety/shell_session.h"

namespace iosage::testing::private_files_test {
namespace {

using PrivateFiles = ShellSession;

TEST_F(PrivateFiles, AreStoresCachesAndPatchesWhateverTheUmask) {
    const Outcome outcome = shell(R"(umask 0; set -e
        iosage fleet scan $LOG --store fleet.db
        iosage fleet merge fleet.db --store all.db
        iosage explore $SOURCE/examples/study/results/python/edge/1 -o views.db
        iosage $SOURCE/examples/scenarios/fio/job.darshan --job-files $SOURCE/examples/scenarios/fio/files --patch fix.patch -o report.txt
        find cache -type f | grep -c aggregate)");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(shell("find . -mindepth 1 -perm /077").out, "./report.txt\n");
}

TEST_F(PrivateFiles, KeepTheModeThatTheirOwnerGaveThem) {
    const Outcome outcome = shell(R"(set -e; exec 3>&1 > /dev/null
        iosage fleet scan $LOG --store fleet.db; iosage explore $LOG -o views.db
        chmod 640 fleet.db views.db
        iosage fleet scan $SOURCE/examples --store fleet.db; iosage explore $LOG -o views.db
        stat -c %a fleet.db views.db >&3)");
    EXPECT_EQ(outcome.out, "640\n640\n") << outcome.err;
}

} // namespace
} // namespace iosage::testing::private_files_test
