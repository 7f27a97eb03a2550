#include "advise/anonymiser.h"

#include <algorithm>
#include <array>

#include "advise/remedy_file.h"
#include "base/text.h"
#include "core/file_family.h"

namespace iosage::advise {
namespace {

/// Rewrites each word; `change` also gets the bytes on either side, or a blank.
template <class Change> std::string map_words(std::string_view text, Change change) {
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
        std::size_t end = at;
        while (end < text.size() && is_word_byte(text[end])) {
            ++end;
        }
        if (end == at) {
            result += text[at++];
            continue;
        }
        result += change(text.substr(at, end - at), at > 0 ? text[at - 1] : ' ', end < text.size() ? text[end] : ' ');
        at = end;
    }
    return result;
}

void add_words(PublicWords& words, std::string_view text) {
    map_words(text, [&](std::string_view word, char /*before*/, char /*after*/) {
        words.insert(lower_case(word));
        return "";
    });
}

void add_words_of(PublicWords& words, const Remedy& remedy) {
    for (const Action& action : remedy.change) {
        add_words(words, action.key + ' ' + action.value + ' ' + action.carrier + ' ' + join(action.lines, " "));
        for (const auto& [syntax, path] : action.paths) {
            add_words(words, join(path, " "));
        }
    }
    add_words(words, join(remedy.scope.files, " "));
}

/// A number is a step or a size, unless it is a whole folder's name, as a user's number is at some sites.
bool is_plain_number(std::string_view word, char before, char after) {
    const std::string_view unit = word.substr(std::min(word.size(), word.find_first_not_of("0123456789")));
    return is_digit(word[0]) && (unit.empty() || (unit.size() == 1 && contains("kmgKMG", unit))) &&
           (before != '/' || after != '/' || word.size() <= 3);
}

bool is_path_or_address(std::string_view token) {
    const std::size_t mark = token.find_first_of("/@");
    return mark != std::string_view::npos && token != "I/O" && !token.starts_with("I/O.") &&
           std::ranges::any_of(token, is_letter);
}

bool names_someone(std::string_view option) {
    const std::string name = lower_case(option);
    constexpr std::array<std::string_view, 9> signs{"account", "job-name", "user",        "bank",   "group_list",
                                                    "project", "comment",  "reservation", "logname"};
    return std::ranges::any_of(signs, [&](std::string_view sign) { return contains(name, sign); });
}

/// The values of the options and variables that name an account, a job or a person.
std::vector<std::string_view> names_in_script(std::string_view script) {
    std::vector<std::string_view> names;
    for (const std::string_view line : split(script, '\n')) {
        const std::vector<std::string_view> words = split_words(line);
        const bool is_for_scheduler =
            line.starts_with('#') || contains(line, "srun ") || contains(line, "sbatch ") || contains(line, "qsub ");
        for (std::size_t at = 0; at < words.size(); ++at) {
            const std::string_view word = words[at];
            const std::size_t sign = word.find('=');
            const bool is_short =
                is_for_scheduler && word.size() >= 2 && word[0] == '-' && contains("AJMPNuUgG", word.substr(1, 1));
            if (is_short && word.size() > 2) {
                names.push_back(is_digit(word[2]) ? "" : word);
            } else if (sign != std::string_view::npos && names_someone(word.substr(0, sign))) {
                names.push_back(word.substr(sign + 1));
            } else if (at + 1 < words.size() && (is_short || (word.starts_with("--") && names_someone(word)))) {
                names.push_back(words[at + 1]);
            }
        }
    }
    return names;
}

} // namespace

PublicWords load_public_words(const KnowledgeFiles& knowledge, const std::vector<Stack>& stacks) {
    const KnowledgeFile file = knowledge.find("public-words.toml").value_or(KnowledgeFile());
    PublicWords words;
    add_words(words, parse_toml(file.content, file.source).at("words").text());
    for (const Stack& stack : stacks) {
        if (stack.signs) {
            add_words(words, join(stack.signs->programs, " ") + ' ' + join(stack.signs->files, " "));
        }
        add_words(words, join(stack.settings_names, " "));
        for (const Remedy& remedy : stack.level == Level::site ? std::span<const Remedy>() : stack.remedies) {
            add_words_of(words, remedy);
        }
    }
    return words;
}

PublicWords load_public_words(const Settings& settings) {
    const KnowledgeFiles knowledge(settings.knowledge.value_or(""));
    return load_public_words(knowledge, load_stacks(knowledge));
}

const std::string& Anonymiser::pseudonym_of(std::string_view word) {
    if (const auto known = pseudonyms_.find(word); known != pseudonyms_.end()) {
        return known->second;
    }
    std::string letters;
    constexpr std::size_t alphabet = 26;
    for (std::size_t number = pseudonyms_.size() + 1; number > 0; number = (number - 1) / alphabet) {
        letters.insert(letters.begin(), static_cast<char>('A' + (number - 1) % alphabet));
    }
    originals_.emplace("name" + letters, word);
    return pseudonyms_.emplace(word, "name" + letters).first->second;
}

void Anonymiser::learn(const Profile& profile, const JobFolder& folder) {
    learn_hosts(profile.job.nodes);
    hide_name(profile.source);
    hide_name(profile.job.program());
    hide_in_prose(profile.job.command);
    profile.names.for_each([&](RecordId /*id*/, std::string_view name) {
        hide_name(is_software(name) ? name.substr(0, name.find("/lib")) : name);
    });
    for (const jobfiles::JobFile& file : folder.files) {
        hide_name(file.path);
        hide_in_prose(file.text);
        const bool is_script = file.syntax == jobfiles::Syntax::shell || file.text.starts_with("#!");
        for (const std::string_view name : names_in_script(is_script ? std::string_view(file.text) : "")) {
            hide_name(name);
        }
    }
}

std::string Anonymiser::hide_name(std::string_view name) {
    return map_words(name, [&](std::string_view word, char before, char after) {
        const bool is_option = before == '-' && word.size() == 1;
        const bool stays = is_plain_number(word, before, after) || is_option || before == '$' ||
                           public_words_.contains(lower_case(word)) || originals_.contains(word);
        return stays ? std::string(word) : pseudonym_of(word);
    });
}

std::string Anonymiser::hide_tokens(std::string_view text, bool with_learned) {
    constexpr std::string_view separators = " \t\r\n\"'=,;:()<>[]";
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t end = std::min(text.find_first_of(separators, at), text.size());
        const std::string_view token = text.substr(at, end - at);
        const bool is_closing_tag = at > 0 && text[at - 1] == '<';
        if ((is_path_or_address(token) && !is_closing_tag) || hosts_.contains(token)) {
            result += hide_name(token);
        } else {
            result += map_words(token, [&](std::string_view word, char /*before*/, char /*after*/) {
                const auto known = with_learned && !is_digit(word[0]) ? pseudonyms_.find(word) : pseudonyms_.end();
                return known == pseudonyms_.end() ? std::string(word) : known->second;
            });
        }
        result += text.substr(end, 1);
        at = end + 1;
    }
    return result;
}

std::string Anonymiser::hide_in_prose(std::string_view text) {
    return hide_tokens(text, false);
}

std::string Anonymiser::hide_in_file(std::string_view text) {
    return hide_tokens(text, true);
}

std::string Anonymiser::reveal(std::string_view text) const {
    return map_words(text, [&](std::string_view word, char /*before*/, char /*after*/) {
        const auto known = originals_.find(word);
        return known == originals_.end() ? std::string(word) : known->second;
    });
}

void anonymise(Profile& profile, Anonymiser& anonymiser) {
    anonymiser.learn_hosts(profile.job.nodes);
    profile.source = anonymiser.hide_name(profile.source);
    profile.job.command = anonymiser.hide_name(profile.job.command);
    profile.job.user_id.reset();
    profile.job.home.clear();
    for (auto& [key, value] : profile.job.metadata) {
        value = key == "lib_ver" || key == "h" ? value : anonymiser.hide_name(value);
    }
    NameTable names;
    profile.names.for_each([&](RecordId id, std::string_view name) {
        names.add(id, name.starts_with("heatmap:") ? std::string(name) : anonymiser.hide_name(name));
    });
    profile.names = std::move(names);
    MountTable mounts;
    for (const Mount mount : profile.job.mounts.entries()) {
        mounts.add({anonymiser.hide_name(mount.point), mount.type});
    }
    profile.job.mounts = std::move(mounts);
    for (std::string& warning : profile.warnings) {
        warning = anonymiser.hide_in_prose(warning);
    }
    profile.job.nodes.clear();
    profile.job.node_of_rank.clear();
}

} // namespace iosage::advise
