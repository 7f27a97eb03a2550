#include "common/files.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/environment.h"
#include "base/error.h"
#include "base/output_file.h"
#include "common/places.h"

namespace iosage::testing {

namespace fs = std::filesystem;

std::string source_path(const std::string& relative) {
    return source_folder + ("/" + relative);
}

std::string example(const std::string& name) {
    return source_path("examples/" + name + ".darshan");
}

const std::string& example_folder() {
    static const TempFolder folder;
    for (const auto& entry : fs::directory_iterator(source_path("examples"))) {
        if (entry.path().extension() == ".darshan") {
            fs::copy(entry, folder.path(), fs::copy_options::skip_existing);
        }
    }
    return folder.path();
}

bool has_outside_data() {
    return environment_variable("IOSAGE_TEST_DATA").has_value();
}

std::string outside_data(const std::string& relative) {
    return environment_variable("IOSAGE_TEST_DATA").value_or("") + "/" + relative;
}

std::vector<std::string> files_below(const std::string& folder, const std::string& termination) {
    std::vector<std::string> paths;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file() && entry.path().string().ends_with(termination)) {
            paths.push_back(entry.path());
        }
    }
    std::sort(paths.begin(), paths.end());
    return paths;
}

TempFolder::TempFolder() : path_(fs::temp_directory_path() / "iosage-test-XXXXXX") {
    if (::mkdtemp(path_.data()) == nullptr) {
        throw system_error(path_, "create", errno);
    }
}

TempFolder::~TempFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

std::string TempFolder::write(const std::string& relative, const std::string& content) {
    const std::string path = *this / relative;
    fs::create_directories(fs::path(path).parent_path());
    write_file(path, content);
    return path;
}

} // namespace iosage::testing
