#include "base/secrets/names.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.h"
#include <array>

namespace iosage::secrets {
namespace {

/// Last words that make a name one about a secret, as in PASSWORD_FILE.
constexpr std::string_view descriptions =
    "file files path dir folder name names url uri env var length len size type stdin prompt helper provider";
constexpr std::string_view switches = "no use ask has is with without need needs require skip";
constexpr std::string_view ordinary_keys =
    "sort sorting primary foreign partition group join merge index cache hash lookup dict map row column col field "
    "meta metadata info hint config param parameter attr attribute data dataset input output label target image text "
    "metric monitor loss time date split color colour rng prng random public pub host hot short grib";
constexpr std::string_view ordinary_tokens =
    "bos eos eot pad padding unk sep cls mask start end stop special image max min per first last next num";
constexpr std::string_view ordinary_passes =
    "first second third last one two single multi low high band forward backward render max min num n per io";
constexpr std::string_view lookalikes =
    "bypass compass lowpass highpass bandpass multipass overpass npass ipass monkey turkey hotkey ikey nkey oldpwd";
constexpr std::string_view stand_ins =
    "true false .true. .false. t f yes no on off none null nullptr nil ~ str string int bool";

/// In lower case. Digits only separate.
std::vector<std::string> words_of(std::string_view name) {
    std::string spaced;
    char previous = ' ';
    for (const char c : name) {
        spaced += is_capital(c) && !is_capital(previous) ? " " : "";
        spaced += is_letter(c) ? c : ' ';
        previous = c;
    }
    spaced = lower_case(spaced);
    const std::vector<std::string_view> words = split_words(spaced);
    return {words.begin(), words.end()};
}

Secrecy by_last_word(std::string_view name, std::string_view last, std::string_view qualifier) {
    const auto unless_among = [&](std::string_view ordinary) {
        return is_among(qualifier, ordinary) ? Secrecy::doubtful : Secrecy::likely;
    };
    if (is_among(last, lookalikes)) {
        return Secrecy::none;
    }
    if (last.ends_with("key")) {
        // A bare "key" names a parameter in ADIOS2's XML and in Python's sort, but "KEY" is a shell variable.
        const bool is_bare = last == "key" && qualifier.empty() && !contains(name, "KEY");
        return is_bare ? Secrecy::doubtful : unless_among(ordinary_keys);
    }
    if (last.ends_with("token")) {
        return unless_among(ordinary_tokens);
    }
    if (last.ends_with("pass") || last.ends_with("pwd")) {
        return unless_among(ordinary_passes);
    }
    if (last == "authorization" || (!qualifier.empty() && is_among(last, "pw pat"))) {
        return Secrecy::likely;
    }
    return is_among(last, "auth sig signature cookie keys tokens") ? Secrecy::doubtful : Secrecy::none;
}

/// Most names have none of these, and need not be taken apart.
bool has_telling_part(std::string_view name) {
    std::string letters;
    for (const char c : name) {
        if (is_letter(c)) {
            letters += is_capital(c) ? static_cast<char>(c - 'A' + 'a') : c;
        }
    }
    constexpr std::array<std::string_view, 10> parts{"pass", "pw",    "pat",  "secret", "credential",
                                                     "key",  "token", "auth", "sig",    "cookie"};
    return std::ranges::any_of(parts, [&](std::string_view part) { return letters.find(part) != std::string::npos; });
}

bool is_path(std::string_view value) {
    // A key in base64 may start with a slash too.
    return value.starts_with("~/") || value.starts_with("./") || value.starts_with("../") ||
           (value.starts_with('/') && !looks_random(value));
}

} // namespace

Secrecy secrecy_of(std::string_view name) {
    if (!has_telling_part(name)) {
        return Secrecy::none;
    }
    const std::vector<std::string> words = words_of(name);
    const std::string letters = join(words, "");
    Secrecy secrecy = Secrecy::none;
    if (contains(letters, "password") || contains(letters, "passwd") || contains(letters, "passphrase") ||
        contains(letters, "passcode")) {
        secrecy = Secrecy::password;
    } else if (contains(letters, "secret") || contains(letters, "credential") || contains(letters, "apikey")) {
        secrecy = Secrecy::likely;
    } else {
        secrecy = by_last_word(name, words.back(), words.size() > 1 ? words[words.size() - 2] : std::string());
    }
    if (secrecy == Secrecy::none) {
        // As in TOKEN_PROD.
        const bool has_it_inside =
            std::ranges::any_of(words, [](const std::string& word) { return is_among(word, "key token pass"); });
        return has_it_inside && !is_among(words.back(), descriptions) ? Secrecy::doubtful : Secrecy::none;
    }
    return is_among(words.back(), descriptions) || is_among(words.front(), switches) ? Secrecy::doubtful : secrecy;
}

bool looks_random(std::string_view value) {
    // A lower bound would also hide ordinary names, and a higher one miss short keys.
    constexpr std::size_t shortest = 16;
    std::size_t changes = 0;
    for (std::size_t i = 1; i < value.size(); ++i) {
        if (!is_letter(value[i]) && !is_digit(value[i]) && !contains("+/=_-.%", value.substr(i, 1))) {
            return false;
        }
        // Names have numbers at the ends of their words, and seldom letters straight after.
        changes += is_digit(value[i - 1]) && is_letter(value[i]) ? 1U : 0U;
    }
    return value.size() >= shortest && changes >= 3;
}

bool is_secret_value(std::string_view value, Secrecy secrecy) {
    constexpr std::size_t longest_count = 3;
    value = trim(value);
    if (secrecy == Secrecy::none || value.empty() || is_path(value) || is_among(lower_case(value), stand_ins) ||
        (value.starts_with('<') && value.ends_with('>')) || (value.starts_with('{') && value.ends_with('}')) ||
        value == "%s") {
        return false;
    }
    if (secrecy == Secrecy::doubtful) {
        return looks_random(value);
    }
    return secrecy == Secrecy::password || value.size() > longest_count || !parse_real(value);
}

} // namespace iosage::secrets
