#include <algorithm>
#include <array>

#include "base/secrets/values.h"
#include "base/text.h"

namespace iosage::secrets {
namespace {

/// A kind of token: a prefix, then letters, digits and the signs that it allows.
struct Shape {
    std::string_view prefix;
    std::size_t shortest_tail;
    std::string_view signs = {};
};

constexpr std::array shapes{
    Shape{"sk-", 20, "-_"}, // Anthropic, OpenAI, OpenRouter
    Shape{"sk_live_", 16},
    Shape{"ghp_", 20}, // GitHub
    Shape{"gho_", 20},
    Shape{"ghu_", 20},
    Shape{"ghs_", 20},
    Shape{"ghr_", 20},
    Shape{"github_pat_", 20, "_"},
    Shape{"glpat-", 20, "-_."}, // GitLab
    Shape{"hf_", 20},           // Hugging Face
    Shape{"wandb_v1_", 20, "_"},
    Shape{"AKIA", 16}, // AWS
    Shape{"ASIA", 16},
    Shape{"AIza", 30, "-_"}, // Google
    Shape{"ya29.", 20, "-_."},
    Shape{"xoxa-", 10, "-"}, // Slack
    Shape{"xoxb-", 10, "-"},
    Shape{"xoxp-", 10, "-"},
    Shape{"hooks.slack.com/services/", 20, "/"},
    Shape{"eyJ", 30, "-_."}, // JSON web tokens
    Shape{"pypi-AgE", 30, "-_"},
    Shape{"npm_", 30},
    Shape{"nvapi-", 30, "-_"},
    Shape{"gsk_", 30},
};

bool is_alphanumeric(char c) {
    return is_letter(c) || is_digit(c);
}

std::string_view run_of(std::string_view text, std::string_view signs) {
    return {text.begin(),
            std::ranges::find_if_not(text, [&](char c) { return is_alphanumeric(c) || signs.find(c) != nowhere; })};
}

/// Whether a tail is short words in lower case, as in "sk-learn-baseline-for-run-2".
bool is_phrase(std::string_view tail) {
    constexpr std::size_t longest_word = 15;
    return tail == lower_case(tail) && contains(tail, "-") && !looks_random(tail) &&
           std::ranges::all_of(split(tail, '-'), [](std::string_view word) { return word.size() <= longest_word; });
}

void find_tokens(std::string_view text, Secrets& found) {
    while (!text.empty()) {
        std::size_t length = std::max<std::size_t>(run_of(text, "").size(), 1);
        for (const Shape& shape : shapes) {
            if (text[0] != shape.prefix[0] || !text.starts_with(shape.prefix)) {
                continue;
            }
            const std::string_view tail = run_of(text.substr(shape.prefix.size()), shape.signs);
            if (tail.size() >= shape.shortest_tail) {
                length = shape.prefix.size() + tail.size();
                if (shape.prefix != "sk-" || !is_phrase(tail)) {
                    found.push_back(text.substr(0, length - (tail.ends_with('.') ? 1 : 0)));
                }
            }
        }
        text.remove_prefix(length);
    }
}

/// The lines of base64 with which `text` starts.
std::size_t encoded_length(std::string_view text) {
    std::size_t end = 0;
    for (std::size_t at = 0; at < text.size();) {
        const std::string_view rest = after_any(text.substr(at), " \t\r\n");
        const std::string_view line = run_of(rest, "+/=\\");
        at = text.size() - rest.size() + line.size();
        if (line.empty() || text.substr(at).starts_with(' ')) {
            break;
        }
        end = at;
    }
    return end;
}

void find_private_keys(std::string_view text, Secrets& found) {
    constexpr std::string_view begin = "-----BEGIN ";
    constexpr std::string_view dashes = "-----";
    constexpr std::size_t longest_label = 64;
    for (std::size_t at = text.find(begin); at != nowhere; at = text.find(begin)) {
        text.remove_prefix(at);
        const std::size_t label_end = text.substr(0, longest_label).find(dashes, begin.size());
        std::size_t end = begin.size();
        if (label_end != nowhere && contains(text.substr(0, label_end), "PRIVATE KEY")) {
            end = label_end + dashes.size();
            const std::size_t next = text.find(dashes, end);
            const std::size_t last = next != nowhere && text.substr(next).starts_with("-----END ")
                                         ? text.substr(0, next + longest_label).find(dashes, next + dashes.size())
                                         : nowhere;
            // An excerpt of a file may lack the key's last line.
            end = last != nowhere ? last + dashes.size() : end + encoded_length(text.substr(end));
            found.push_back(text.substr(0, end));
        }
        text.remove_prefix(end);
    }
}

void find_url_credentials(std::string_view text, Secrets& found) {
    for (std::size_t at = text.find("://"); at != nowhere; at = text.find("://")) {
        text.remove_prefix(at + 3);
        const std::string_view authority = text.substr(0, text.find_first_of("/ \t\r\n\"'"));
        const std::size_t at_sign = authority.rfind('@');
        if (at_sign == nowhere) {
            continue;
        }
        const std::string_view credentials = authority.substr(0, at_sign);
        if (const std::size_t colon = credentials.find(':'); colon != nowhere) {
            take_value(credentials.substr(colon + 1), Secrecy::password, line_ends, found);
        } else if (looks_random(credentials)) {
            found.push_back(credentials);
        }
    }
}

void find_bearer_tokens(std::string_view text, Secrets& found) {
    constexpr std::string_view scheme = "Bearer ";
    for (std::size_t at = text.find(scheme); at != nowhere; at = text.find(scheme)) {
        text.remove_prefix(at + scheme.size());
        take_value(run_of(text, "+/=_-."), Secrecy::doubtful, word_ends, found);
    }
}

} // namespace

void find_shaped_secrets(std::string_view text, Secrets& found) {
    find_tokens(text, found);
    find_private_keys(text, found);
    find_url_credentials(text, found);
    find_bearer_tokens(text, found);
}

} // namespace iosage::secrets
