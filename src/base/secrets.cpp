#include "base/secrets.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/secrets/finders.h"
#include "base/secrets/names.h"
#include "base/text.h"

namespace iosage::inline base {
namespace {

using namespace secrets;

/// A shorter value could be any ordinary word.
constexpr std::size_t shortest_environment_secret = 8;

void find_occurrences(std::string_view text, std::string_view value, Secrets& found) {
    // Unlike string_view's find, memmem takes linear time on any text.
    while (const void* hit = text.empty() ? nullptr : ::memmem(text.data(), text.size(), value.data(), value.size())) {
        text.remove_prefix(static_cast<std::size_t>(static_cast<const char*>(hit) - text.data()));
        found.push_back(text.substr(0, value.size()));
        text.remove_prefix(value.size());
    }
}

void find_environment_secrets(std::string_view text, Secrets& found) {
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        const std::string_view variable = *entry;
        const std::string_view name = variable.substr(0, variable.find('='));
        const std::string_view value = trim(variable.substr(std::min(name.size() + 1, variable.size())));
        if (name != "PWD" && value.size() >= shortest_environment_secret && value.size() <= text.size() &&
            is_secret_value(value, secrecy_of(name))) {
            find_occurrences(text, value, found);
        }
    }
}

RedactedText without(std::string_view text, Secrets found) {
    std::erase(found, std::string_view());
    std::ranges::sort(found, {}, [](std::string_view secret) { return secret.data(); });

    RedactedText cleaned;
    std::size_t done = 0;
    for (const std::string_view secret : found) {
        const auto start = static_cast<std::size_t>(secret.data() - text.data());
        if (start >= done) {
            cleaned.text.append(text.substr(done, start - done)).append(removed_mark);
            ++cleaned.removed;
            done = start;
        }
        for (; done < start + secret.size(); ++done) {
            if (text[done] == '\n' || text[done] == '\r') {
                cleaned.text += text[done];
            }
        }
    }
    cleaned.text += text.substr(done);
    return cleaned;
}

} // namespace

std::vector<std::string_view> find_secrets(std::string_view text) {
    Secrets found;
    find_named_secrets(text, found);
    find_command_secrets(text, found);
    find_phrased_secrets(text, found);
    find_shaped_secrets(text, found);
    find_environment_secrets(text, found);
    return found;
}

RedactedText remove_secrets(std::string_view text) {
    return without(text, find_secrets(text));
}

std::string command_without_secrets(std::string_view command) {
    const std::size_t program_end = command.find_first_of(" \t\n=", command.find_first_not_of(" \t"));
    if (program_end == std::string_view::npos) {
        return std::string(command);
    }
    Secrets found = find_secrets(command);
    find_argument_secrets(command, found);
    std::erase_if(
        found, [&](std::string_view secret) { return secret.data() + secret.size() <= command.data() + program_end; });
    return without(command, std::move(found)).text;
}

} // namespace iosage::inline base
