#include "tracer/substitutes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/checks.h"

namespace iosage::testing {
namespace {

template <class... Arguments> int call(const char* name, Arguments... arguments) {
    return reinterpret_cast<int (*)(Arguments...)>(tracer::substitute_for(name))(arguments...);
}

TEST(Substitutes, AnswerAsLibcWould) {
    TempFolder folder;
    const std::string link = folder / "link";
    ASSERT_EQ(::symlink(folder.write("file", "12345").c_str(), link.c_str()), 0);
    struct stat status{};
    EXPECT_EQ(call("stat64", link.c_str(), &status), 0);
    EXPECT_EQ(status.st_size, 5);
    EXPECT_EQ(call("lstat", link.c_str(), &status), 0);
    EXPECT_TRUE(S_ISLNK(status.st_mode));
    EXPECT_EQ(call("mknod", (folder / "pipe").c_str(), mode_t{S_IFIFO | 0600}, dev_t{0}), 0);
    EXPECT_EQ(call("fstatat64", AT_FDCWD, (folder / "pipe").c_str(), &status, 0), 0);
    EXPECT_TRUE(S_ISFIFO(status.st_mode));
    EXPECT_EQ(call("fstat", -1, &status), -1);
    EXPECT_EQ(errno, EBADF);
    EXPECT_EQ(tracer::substitute_for("read"), nullptr);
}

TEST(Substitutes, CloseFromADescriptorOn) {
    const int first = ::fcntl(STDERR_FILENO, F_DUPFD, 900);
    const int second = ::fcntl(STDERR_FILENO, F_DUPFD, 900);
    reinterpret_cast<void (*)(int)>(tracer::substitute_for("closefrom"))(second);
    EXPECT_EQ(::close(second), -1);
    EXPECT_EQ(::close(first), 0);
}

} // namespace
} // namespace iosage::testing
