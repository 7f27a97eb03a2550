#include "fuzz/bundle.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/text.h"
#include "fuzz/checks.h"

namespace iosage::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view opening = "==> ";
constexpr std::string_view closing = " <==\n";

std::string harmless(std::string_view given) {
    constexpr std::size_t longest_path = 100;
    std::string path;
    for (const char c : given.substr(0, longest_path)) {
        const bool starts_name = path.empty() || path.back() == '/';
        path += is_letter(c) || is_digit(c) || (!starts_name && (c == '.' || c == '-' || c == '/')) ? c : '_';
    }
    return path.empty() || path.back() == '/' ? path + '_' : path;
}

} // namespace

std::vector<BundledFile> unbundle(std::string_view input) {
    std::vector<BundledFile> files;
    while (input.starts_with(opening) && contains(input.substr(opening.size()), closing)) {
        input.remove_prefix(opening.size());
        const std::string_view path = input.substr(0, input.find(closing));
        input.remove_prefix(path.size() + closing.size());
        const std::string_view content = input.substr(0, input.find("\n==> "));
        input.remove_prefix(std::min(input.size(), content.size() + 1));
        files.push_back({harmless(path), std::string(content)});
    }
    if (files.empty()) {
        files.push_back({"input", std::string(input)});
    }
    return files;
}

std::string bundle(const std::vector<BundledFile>& files) {
    std::string bytes;
    for (const BundledFile& file : files) {
        bytes.append(bytes.empty() ? "" : "\n").append(opening).append(file.path).append(closing).append(file.content);
    }
    return bytes;
}

Unpacked::Unpacked(const std::vector<BundledFile>& files) : folder_(fs::temp_directory_path() / "iosage-fuzz.XXXXXX") {
    require(::mkdtemp(folder_.data()) != nullptr, "a temporary folder can be made");
    for (const BundledFile& file : files) {
        const fs::path path = fs::path(folder_) / file.path;
        std::error_code ignored;
        fs::create_directories(path.parent_path(), ignored);
        if (std::ofstream(path, std::ios::binary) << file.content) {
            paths_.push_back(path);
        }
    }
}

Unpacked::~Unpacked() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

} // namespace iosage::fuzz
