#pragma once

#include <string>
#include <vector>

namespace iosage::testing {

/// A path within the repository.
std::string source_path(const std::string& relative);
/// "examples/NAME.darshan".
std::string example(const std::string& name);
/// A temporary folder with just those logs.
const std::string& example_folder();

/// A path within the folder that IOSAGE_TEST_DATA names: third-party logs that are not ours to commit.
std::string outside_data(const std::string& relative);
bool has_outside_data();

/// The sorted files below a folder whose names end so.
std::vector<std::string> files_below(const std::string& folder, const std::string& termination);

/// A folder that is removed at the end of the test.
class TempFolder {
public:
    TempFolder();
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;
    ~TempFolder();

    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] std::string operator/(const std::string& relative) const { return path_ + "/" + relative; }
    /// Creates the folders on the way, and returns the file's path.
    std::string write(const std::string& relative, const std::string& content);

private:
    std::string path_;
};

} // namespace iosage::testing

#define SKIP_WITHOUT_OUTSIDE_DATA()                                                                                    \
    if (!::iosage::testing::has_outside_data())                                                                        \
    GTEST_SKIP() << "IOSAGE_TEST_DATA is not set"
