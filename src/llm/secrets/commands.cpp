#include <algorithm>
#include <array>

#include "base/text.h"
#include "llm/secrets/values.h"

namespace iosage::llm {
namespace {

/// A program, and the options or subcommands whose argument is secret.
struct Command {
    std::string_view programs;
    std::string_view markers;
    /// Words that show a marker to be missing, or to belong to another program.
    std::string_view stops = {};
    /// Whether the argument is "user:password".
    bool has_user = false;
    /// Whether only `-pSECRET` counts, and not `-p WORD`.
    bool must_be_attached = false;
};

constexpr std::array commands{
    Command{"wandb", "login"},
    Command{"aws", "aws_secret_access_key aws_session_token aws_access_key_id"},
    Command{"sshpass", "-p", "-e -f -d ssh scp sftp rsync"},
    Command{"curl", "-u -U --user --proxy-user", "", true},
    Command{"docker podman apptainer singularity skopeo", "-p", "run exec create build shell"},
    Command{"redis-cli", "-a"},
    Command{"mysql mysqldump mariadb", "-p", "", false, true},
};

const Command* command_named(std::string_view word) {
    const std::string_view name = word.substr(word.find_last_of("/(`\"'") + 1);
    const auto* const command =
        std::ranges::find_if(commands, [&](const Command& one) { return is_among(name, one.programs); });
    return command != commands.end() ? command : nullptr;
}

std::string_view first_word(std::string_view text) {
    return text.substr(0, text.find_first_of(" \t\r\n;|"));
}

/// The argument, if `text` starts with one of the command's markers.
std::optional<std::string_view> argument_of(const Command& command, std::string_view text) {
    const std::string_view word = first_word(text);
    // Short options can be bundled, as in `curl -su NAME`.
    const bool is_bundle = command.has_user && word.starts_with('-') && !word.starts_with("--") &&
                           word.ends_with('u') && !contains(word, ":");
    if (is_among(word, command.markers) || is_bundle) {
        text = after_blanks(text.substr(word.size()));
        while (!word.starts_with('-') && text.starts_with("--")) {
            text = after_blanks(text.substr(first_word(text).size()));
        }
        return command.must_be_attached || text.starts_with("http") ? std::nullopt : std::optional(text);
    }
    if (const std::size_t sign = word.find('=');
        sign != std::string_view::npos && is_among(word.substr(0, sign), command.markers)) {
        return text.substr(sign + 1);
    }
    return word.starts_with('-') && is_among(word.substr(0, 2), command.markers) ? std::optional(text.substr(2))
                                                                                 : std::nullopt;
}

void take_argument(const Command& command, std::string_view text, Secrets& found) {
    std::string_view ends = word_ends;
    if (text.empty() || contains("&|<>#", text.substr(0, 1))) {
        return;
    }
    if (command.has_user) {
        const std::size_t colon = first_word(text).find(':');
        if (colon == std::string_view::npos) {
            return;
        }
        ends = is_quote(text[0]) ? text.substr(0, 1) : ends;
        text.remove_prefix(colon + 1);
        if (text.starts_with(ends)) {
            return;
        }
    }
    take_value(text, Secrecy::password, ends, found);
}

} // namespace

void find_command_secrets(std::string_view text, Secrets& found) {
    const Command* command = nullptr;
    while (!(text = after_blanks(text)).empty()) {
        const std::string_view word = first_word(text);
        if (word.empty() || word == "&&" || (command != nullptr && is_among(word, command->stops))) {
            command = nullptr;
        } else if (const auto argument = command != nullptr ? argument_of(*command, text) : std::nullopt) {
            take_argument(*command, *argument, found);
            command = command->has_user ? command : nullptr;
        } else if (const Command* named = command_named(word)) {
            command = named;
        }
        text.remove_prefix(std::max<std::size_t>(word.size(), 1));
    }
}

} // namespace iosage::llm
