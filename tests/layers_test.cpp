#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/input_file.h"
#include "base/text.h"
#include "common/files.h"

namespace iosage::testing::layers_test {
namespace {

using Folders = std::set<std::string>;

/// The text between each `start` and the next `end`.
std::vector<std::string> passages(const std::string& text, const std::string& start, char end) {
    std::vector<std::string> found;
    for (std::size_t at = text.find(start); at != std::string::npos; at = text.find(start, at)) {
        at += start.size();
        found.push_back(text.substr(at, text.find(end, at) - at));
    }
    return found;
}

/// From the bottom up. A folder may include those of earlier rows.
const std::vector<Folders> layers{{"base"},
                                  {"core", "support", "trace"},
                                  {"render"},
                                  {"guard", "formats", "detect"},
                                  {"advise", "export", "forecast"},
                                  {"explore"},
                                  {"diagnose"},
                                  {"workflow", "fleet", "tune"},
                                  {"train"},
                                  {"cli", "helpers"}};

std::size_t layer_of(const std::string& folder) {
    return std::ranges::find_if(layers, [&](const Folders& row) { return row.contains(folder); }) - layers.begin();
}

/// The texts of the libraries' files, by their paths below src/.
std::map<std::string, std::string> library_sources() {
    const std::string root = source_path("src");
    std::map<std::string, std::string> sources;
    for (const std::string extension : {".h", ".cpp"}) {
        for (const std::string& path : files_below(root, extension)) {
            const std::string name = path.substr(root.size() + 1);
            if (!name.ends_with("/main.cpp") && !name.starts_with("helpers/")) {
                sources[name] = read_file(path);
            }
        }
    }
    EXPECT_FALSE(sources.empty());
    return sources;
}

std::string folder_of(const std::string& path) {
    return path.substr(0, path.find('/'));
}

/// `places` are the starts of paths.
void expect_only_in(std::string_view places, std::initializer_list<std::string_view> signs) {
    for (const auto& [path, text] : library_sources()) {
        const bool is_allowed = std::ranges::any_of(
            split_words(places), [&name = path](std::string_view place) { return name.starts_with(place); });
        for (const std::string_view sign : signs) {
            EXPECT_TRUE(is_allowed || !contains(text, sign)) << path << " has " << sign;
        }
    }
}

TEST(Layers, AFolderIncludesOnlyThoseBelowIt) {
    for (const auto& [path, text] : library_sources()) {
        const std::string own = folder_of(path);
        ASSERT_LT(layer_of(own), layers.size()) << own << " has no layer";
        for (const std::string& header : passages(text, "#include \"", '"')) {
            // The protocol of another program is no code of it, and the workloads' steps include nothing of ours.
            EXPECT_TRUE(folder_of(header) == own || layer_of(folder_of(header)) < layer_of(own) ||
                        header == "helpers/parquet/protocol.h" || header == "helpers/workloads/steps.h")
                << path << " includes " << header;
        }
    }
}

TEST(Layers, PythonAndTheCommandLineDoNotUseEachOther) {
    std::vector<std::string> paths = files_below(source_path("python"), ".cpp");
    ASSERT_FALSE(paths.empty());
    std::ranges::copy(files_below(source_path("python"), ".h"), std::back_inserter(paths));
    for (const std::string& path : paths) {
        EXPECT_FALSE(contains(read_file(path), "#include \"cli/")) << path;
    }
    EXPECT_FALSE(contains(read_file(source_path("python/CMakeLists.txt")), "iosage_cli"));
    expect_only_in("", {"#include \"python/"});
}

TEST(Layers, ANamespaceIsNamedAfterItsFolderOrFile) {
    for (const auto& [path, text] : library_sources()) {
        EXPECT_FALSE(contains(text, "namespace iosage {")) << path;
        for (const std::string& opening : passages(text, "\nnamespace iosage::", '{')) {
            const std::string name(split(split_words(opening).back(), ':').front());
            // "export" is a keyword.
            const std::string place = "/" + (name == "exporting" ? "export" : name);
            EXPECT_TRUE(contains("/" + path, place + "/") || contains(path, place + ".")) << path << " opens " << name;
        }
    }
}

TEST(Layers, OnlyTheCommandLinePrints) {
    expect_only_in(
        "cli/", {"<iostream>", "fmt::print", "std::printf(", "std::fprintf(", "std::puts(", ", stdout)", ", stderr)"});
}

TEST(Layers, AnalysesAndReportsDoNotReadTheEnvironment) {
    expect_only_in(
        "base/ core/settings. core/storage_profile. support/ export/search/ trace/ guard/ formats/inputs/ tune/ cli/ "
        "diagnose/diagnoser. explore/explorer.",
        {"base/environment", "::getenv("});
}

TEST(Layers, FoldersAreListedInOnePlace) {
    // A signal handler, the tracer and the guard's checks may use only libc.
    expect_only_in("base/folders. base/unfinished. trace/preload/ guard/check/ guard/preload/",
                   {"directory_iterator", "opendir(", "readdir(", "scandir(", "SYS_getdents", "fts_open(", "ftw("});
}

TEST(Layers, ProgramsAndRequestsStartInOnePlaceEach) {
    expect_only_in("base/child_process. trace/preload/ guard/preload/",
                   {"::popen(", "::posix_spawn", "::system(", "::execvp"});
    expect_only_in("support/http/", {"<curl/", "<httplib.h>"});
}

} // namespace
} // namespace iosage::testing::layers_test
