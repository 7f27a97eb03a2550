#include "base/secrets/values.h"
#include "base/text.h"

namespace iosage::secrets {
namespace {

void find_in_line(std::string_view line, Secrets& found) {
    if (const std::size_t at = line.find("login(key="); at != std::string_view::npos) {
        take_value(line.substr(line.find('=', at) + 1), Secrecy::password, item_ends, found);
    }
    for (const std::string_view pair : {"auth=(", "Auth("}) {
        const std::size_t comma = line.find(',', line.find(pair));
        if (const std::string_view rest = comma == std::string_view::npos ? "" : trim(line.substr(comma + 1));
            !rest.empty() && is_quote(rest[0])) {
            take_value(rest, Secrecy::password, item_ends, found);
        }
    }
    const std::size_t pipe = line.find('|');
    const std::size_t echo = line.substr(0, pipe).find("echo ");
    if (pipe != std::string_view::npos && echo != std::string_view::npos) {
        for (const std::string_view reader : {"kinit", "sudo -S", "--password-stdin", "--with-token", "passwd"}) {
            if (contains(line.substr(pipe), reader)) {
                const std::string_view words =
                    trim(line.substr(echo, pipe - echo).substr(std::string_view("echo").size()));
                take_value(words.starts_with("-n ") ? words.substr(3) : words, Secrecy::password, word_ends, found);
            }
        }
    }
}

} // namespace

void find_phrased_secrets(std::string_view text, Secrets& found) {
    for (const std::string_view line : split(text, '\n')) {
        find_in_line(line, found);
    }
}

} // namespace iosage::secrets
