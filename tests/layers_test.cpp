#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/input_file.h"
#include "base/text.h"
#include "support/files.h"

namespace iosage::testing {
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

/// The folders that each library may include. It may name only those above it, so there is no cycle.
std::map<std::string, Folders> declared_layers() {
    std::map<std::string, Folders> layers;
    for (const std::string& call : passages(read_file(source_path("src/CMakeLists.txt")), "\niosage_library(", ')')) {
        const std::vector<std::string_view> words = split_words(call);
        Folders usable{std::string(words.at(0))};
        bool is_library = true;
        for (const std::string_view word : std::span(words).subspan(1)) {
            is_library = is_library && word != "PRIVATE";
            if (word.ends_with("tracer_core") || word == "guard_core") {
                usable.insert(word == "guard_core" ? "guard" : "tracer");
            } else if (is_library && word != "USES") {
                EXPECT_TRUE(layers.contains(std::string(word)))
                    << words[0] << " uses " << word << ", which comes later";
                usable.merge(Folders(layers[std::string(word)]));
            }
        }
        layers[std::string(words[0])] = usable;
    }
    return layers;
}

/// The texts of the libraries' files, by their paths below src/.
std::map<std::string, std::string> library_sources() {
    const std::string root = source_path("src");
    std::map<std::string, std::string> sources;
    for (const std::string ending : {".h", ".cpp"}) {
        for (const std::string& path : files_below(root, ending)) {
            const std::string name = path.substr(root.size() + 1);
            if (!name.ends_with("/main.cpp") && !name.starts_with("parquet_helper/")) {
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

TEST(Layers, AFolderIncludesOnlyThoseThatItUses) {
    std::map<std::string, Folders> layers = declared_layers();
    for (const auto& [path, text] : library_sources()) {
        for (const std::string& header : passages(text, "#include \"", '"')) {
            // The protocol of another program is no code of it.
            EXPECT_TRUE(layers[folder_of(path)].contains(folder_of(header)) || header == "parquet_helper/protocol.h")
                << path << " includes " << header;
        }
    }
}

TEST(Layers, OnlyTheCommandLinePrints) {
    expect_only_in(
        "cli/", {"<iostream>", "fmt::print", "std::printf(", "std::fprintf(", "std::puts(", ", stdout)", ", stderr)"});
}

TEST(Layers, AnalysesAndReportsDoNotReadTheEnvironment) {
    expect_only_in("base/ net/ llm/ search/ record/ process/ sandbox/ ranks/ app/ cli/",
                   {"base/environment", "::getenv("});
}

TEST(Layers, ProgramsAndRequestsStartInOnePlaceEach) {
    expect_only_in("base/child_process.", {"::popen(", "::posix_spawn", "::system(", "::execvp"});
    expect_only_in("net/http.", {"<curl/", "<httplib.h>"});
}

} // namespace
} // namespace iosage::testing
