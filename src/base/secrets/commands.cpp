#include <algorithm>
#include <array>

#include "base/secrets/values.h"
#include "base/text.h"

namespace iosage::secrets {
namespace {

/// A program, and the options or subcommands whose argument is secret.
struct Command {
    std::string_view programs;
    std::string_view markers;
    /// Words that show a marker to be missing, or to belong to another program.
    std::string_view stops = {};
    /// The sign between the two parts, if the argument is a user and a password.
    char after_user = 0;
    /// Whether only `-pSECRET` counts, and not `-p WORD`.
    bool must_be_attached = false;
};

constexpr std::array commands{
    Command{"wandb", "login"},
    Command{"aws", "aws_secret_access_key aws_session_token aws_access_key_id"},
    Command{"sshpass", "-p", "-e -f -d ssh scp sftp rsync"},
    Command{"curl", "-u -U --user --proxy-user", "", ':'},
    Command{"docker podman apptainer singularity skopeo", "-p", "run exec create build shell"},
    Command{"redis-cli", "-a"},
    Command{"mysql mysqldump mariadb 7z 7za 7zz rar unrar", "-p", "", 0, true},
    Command{"mongo mongosh mongodump mongorestore mongoexport mongoimport ncftp ncftpget ncftpput", "-p"},
    Command{"az oc", "-p"},
    Command{"zip unzip sqlcmd bcp ipmitool mosquitto_pub mosquitto_sub", "-P"},
    Command{"ldapsearch ldapadd ldapmodify ldapwhoami", "-w"},
    Command{"openssl", "-k -K -passin -passout -hmac"},
    Command{"lftp", "-u --user", "", ','},
    Command{"smbclient smbget rpcclient", "-U --user", "", '%'},
};

constexpr std::string_view oracle_programs = "sqlplus sqlldr expdp impdp";
/// Bounds the work for each place in a text.
constexpr std::size_t longest_operand = 4096;

std::string_view program_in(std::string_view word) {
    return word.substr(word.find_last_of("/(`\"'") + 1);
}

const Command* command_named(std::string_view word) {
    const std::string_view name = program_in(word);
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
    const bool is_bundle = command.after_user == ':' && word.starts_with('-') && !word.starts_with("--") &&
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
    if (command.after_user != 0) {
        const std::size_t colon = first_word(text).find(command.after_user);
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

/// Programs that take a password without an option. `text` follows the program's name.
void take_operand(std::string_view program, std::string_view text, Secrets& found) {
    constexpr std::size_t most_words = 8;
    std::vector<std::string_view> operands;
    for (std::size_t seen = 0; seen < most_words; ++seen) {
        text = after_blanks(text);
        const std::string_view word = first_word(text.substr(0, longest_operand));
        if (word.empty() || contains("&<>#", word.substr(0, 1))) {
            break;
        }
        if (!word.starts_with('-')) {
            operands.push_back(word);
        }
        text.remove_prefix(word.size());
    }
    std::string_view secret;
    if (program == "iinit" && !operands.empty()) {
        secret = operands.back();
    } else if (program == "mc" && operands.size() > 5 && operands[0] == "alias") {
        secret = operands[5];
    } else if (program == "htpasswd" && operands.size() > 2) {
        secret = operands[2];
    } else if (is_among(program, oracle_programs) && !operands.empty() && contains(operands[0], "/")) {
        secret = operands[0].substr(operands[0].find('/') + 1);
        secret = secret.substr(0, secret.rfind('@'));
    }
    take_value(secret, Secrecy::password, word_ends, found);
}

bool is_name(std::string_view word) {
    return word.find_first_of("/:?&,;\"'(){}$<>") == std::string_view::npos;
}

/// What belongs to a shell's code around the word stays, as in `sh -c 'login --token x; work'`.
std::string_view without_shell_signs(std::string_view word) {
    word.remove_suffix(word.ends_with(';') ? 1 : 0);
    return word.size() > 1 && is_quote(word.front()) && word.back() == word.front() ? word.substr(1, word.size() - 2)
                                                                                    : word;
}

/// A variable's name is no secret, unlike a password that starts with a dollar sign.
bool is_variable(std::string_view word) {
    return word.starts_with("${") || word.starts_with("$(") ||
           (word.starts_with('$') && word.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos);
}

void take_word(std::string_view word, std::string_view name, Secrets& found) {
    const Secrecy secrecy = is_name(name) ? secrecy_of(name) : Secrecy::none;
    word = without_shell_signs(word);
    if (secrecy != Secrecy::none && !is_variable(word) && is_secret_value(word, secrecy)) {
        found.push_back(word);
    }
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
            command = command->after_user != 0 || command->programs == "openssl" ? command : nullptr;
        } else if (const Command* named = command_named(word)) {
            command = named;
        } else if (const std::string_view program = program_in(word);
                   is_among(program, "iinit mc htpasswd") || is_among(program, oracle_programs)) {
            take_operand(program, text.substr(word.size()), found);
        }
        text.remove_prefix(std::max<std::size_t>(word.size(), 1));
    }
}

void find_argument_secrets(std::string_view command, Secrets& found) {
    const std::vector<std::string_view> words = split_words(command);
    for (std::size_t index = 0; index < words.size(); ++index) {
        const std::string_view word = words[index];
        if (const std::size_t sign = word.find('='); sign != std::string_view::npos) {
            take_word(word.substr(sign + 1), word.substr(0, sign), found);
        } else if (word.starts_with('-') && index + 1 < words.size() && !words[index + 1].starts_with('-') &&
                   !is_among(words[index + 1], "| || && & ; < > >>")) {
            take_word(words[index + 1], word, found);
        }
    }
}

} // namespace iosage::secrets
