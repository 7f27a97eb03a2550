#include "formats/workflow/readers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"

namespace iosage::workflow {
namespace {

using Parts = std::vector<std::string_view>;
using Followers = std::map<std::string_view, std::set<std::string_view>>;

bool is_listed(std::string_view word, std::string_view list) {
    return std::ranges::count(split_words(list), lower_case(word)) > 0;
}

bool is_filler(std::string_view word) {
    return is_listed(word, "benchmark benchmarks benchmarking bench bmk log logs");
}

bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

Parts cut(std::string_view text, std::string_view marks) {
    Parts pieces;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find_first_of(marks), text.size());
        if (end > 0) {
            pieces.push_back(text.substr(0, end));
        }
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return pieces;
}

/// Capitals and numbers with hyphens between them, such as TCGA-AB-2803. A rule's name has no hyphen.
bool is_sample_code(std::string_view text) {
    return is_upper(text[0]) && contains(text, "-") && std::ranges::any_of(text, is_digit) &&
           std::ranges::none_of(text, [](char c) { return is_letter(c) && !is_upper(c); });
}

Parts words_of(std::string_view part) {
    Parts words;
    for (const std::string_view piece : cut(part, "_ ")) {
        std::ranges::copy(is_sample_code(piece) ? Parts{piece} : cut(piece, "-"), std::back_inserter(words));
    }
    return words;
}

std::string_view before(std::string_view part, std::string_view word) {
    return {part.begin(), word.begin()};
}

/// What comes before a word's first digit.
std::string_view letters_of(std::string_view word) {
    return word.substr(0, word.find_first_of("0123456789"));
}

/// Tells the values of wildcards from the words of a rule's name, by their look and by what varies between paths.
class Wildcards {
public:
    explicit Wildcards(const std::vector<Parts>& paths) {
        for (const Parts& path : paths) {
            for (const std::string_view part : path) {
                for (const std::string_view word : words_of(part)) {
                    note(part, word);
                }
            }
        }
    }

    /// The first run of words that may belong to a rule's name; empty if there is none.
    [[nodiscard]] std::string_view rule_in(std::string_view part) const {
        const Parts words = words_of(part);
        const auto is_foreign = [&](std::string_view word) { return is_filler(word) || is_value(part, word); };
        const auto first = std::ranges::find_if_not(words, is_foreign);
        if (first == words.end()) {
            return "";
        }
        // A rule may be called log_transform.
        const bool keeps_filler = first != words.begin() && is_listed(*(first - 1), "log");
        return {(keeps_filler ? first - 1 : first)->begin(), (std::find_if(first, words.end(), is_foreign) - 1)->end()};
    }

    [[nodiscard]] bool has_value(std::string_view part) const {
        return std::ranges::any_of(words_of(part), [&](std::string_view word) { return is_value(part, word); });
    }

private:
    void note(std::string_view part, std::string_view word) {
        if (letters_of(word) != word) {
            numbered_[letters_of(word)].insert(word);
        }
        if (is_upper(word[0]) && !is_upper(part[0])) {
            capitalised_[before(part, word)].insert(word);
        }
    }

    static bool varies(const Followers& followers, std::string_view start) {
        const auto found = followers.find(start);
        return found != followers.end() && found->second.size() > 1;
    }

    [[nodiscard]] bool is_value(std::string_view part, std::string_view word) const {
        constexpr std::string_view sample = "sample";
        const std::string_view letters = letters_of(word);
        if (word.size() == 1 || is_sample_code(word) || is_listed(word, "chrx chry chrm chrmt") ||
            word.find('=') != std::string_view::npos ||
            (word.size() == sample.size() + 1 && is_upper(word.back()) && lower_case(word).starts_with(sample))) {
            return true;
        }
        if (is_upper(word[0]) && varies(capitalised_, before(part, word))) {
            return true;
        }
        // A single digit is often part of a program's name: bowtie2, MACS2.
        return letters != word && !is_listed(letters, "step stage pass phase rule") &&
               (letters.size() <= 2 || varies(numbered_, letters) ||
                (is_upper(word[0]) && word.size() > letters.size() + 1 && is_digit(word.back())) ||
                is_listed(letters, "sample chr rep run lane batch chunk part shard"));
    }

    Followers numbered_;
    Followers capitalised_;
};

/// Splits names such as align_liver in two where they form a grid with align_lung, sort_liver and sort_lung.
void split_grids(std::vector<Parts>& paths, const std::vector<bool>& has_value) {
    const auto halves = [&](std::size_t path) {
        Parts both;
        const std::string_view name = paths[path].size() == 1 && !has_value[path] ? paths[path][0] : "";
        if (const std::size_t joint = name.find_last_of("_-"); joint != std::string_view::npos) {
            both = {name.substr(0, joint), name.substr(joint + 1)};
        }
        return both;
    };
    Followers starts_of;
    for (std::size_t path = 0; path < paths.size(); ++path) {
        if (const Parts both = halves(path); !both.empty()) {
            starts_of[both[1]].insert(both[0]);
        }
    }
    std::map<std::string_view, int> shared_ends;
    for (const auto& [end, starts] : starts_of) {
        for (const std::string_view start : starts) {
            shared_ends[start] += starts.size() > 1 ? 1 : 0;
        }
    }
    for (std::size_t path = 0; path < paths.size(); ++path) {
        if (const Parts both = halves(path); !both.empty() && shared_ends[both[0]] > 1) {
            paths[path] = both;
        }
    }
}

bool names_an_action(std::string_view name) {
    static const Parts actions = split_words(
        "align annot assembl build bwa call clean combin compress concat convert count dedup download extract fastq "
        "filter generat index map mark merg plot predict prep process qc quant report samtools simulat sort split "
        "stats summar train trim");
    const std::string lower = lower_case(name);
    return std::ranges::any_of(actions, [&](std::string_view action) { return contains(lower, action); });
}

/// Rules are mostly in lower case, and named for what they do.
double likeness_to_rule(std::string_view name) {
    return (names_an_action(name) ? 2 : 0) + (is_upper(name[0]) ? 0 : 1);
}

/// A file's name is a sample's, such as patient_1, if it has a value in it and several folders hold it.
void drop_shared_names(std::vector<Parts>& candidates, const std::vector<Parts>& parts, const Wildcards& wildcards) {
    Followers holders;
    const auto may_be_sample = [&](std::size_t path) {
        const Parts& own = candidates[path];
        return own.size() > 1 && wildcards.has_value(parts[path].back()) &&
               own.back() == wildcards.rule_in(parts[path].back()) && !names_an_action(own.back());
    };
    for (std::size_t path = 0; path < parts.size(); ++path) {
        if (may_be_sample(path)) {
            holders[parts[path].back()].insert(candidates[path].end()[-2]);
        }
    }
    for (std::size_t path = 0; path < parts.size(); ++path) {
        if (may_be_sample(path) && holders[parts[path].back()].size() > 1) {
            candidates[path].pop_back();
        }
    }
}

/// Which part names the rule, for each number of parts: align/liver and liver/align look alike one by one.
std::map<std::size_t, std::size_t> places_of_rules(const std::vector<Parts>& paths) {
    std::map<std::size_t, std::vector<std::set<std::string_view>>> shapes;
    for (const Parts& path : paths) {
        auto& names = shapes.try_emplace(path.size(), path.size()).first->second;
        for (std::size_t place = 0; place < path.size(); ++place) {
            names[place].insert(path[place]);
        }
    }
    std::map<std::size_t, std::size_t> places;
    for (const auto& [length, names] : shapes) {
        std::pair<double, std::size_t> best{-1, 0};
        for (std::size_t place = 0; place < length; ++place) {
            double likeness = 0;
            for (const std::string_view name : names[place]) {
                likeness += likeness_to_rule(name);
            }
            likeness /= static_cast<double>(names[place].size());
            // Of two that name actions, the one with fewer names is a heading for the other: qc/fastqc.
            if (const std::pair score(likeness, likeness > 1 ? names[place].size() : 0); score > best) {
                best = score;
                places[length] = place;
            }
        }
    }
    return places;
}

/// A benchmark's path, as the names in it that may be a rule's.
struct Candidates {
    Parts names;
    /// The one that is most like a rule's.
    std::size_t main = 0;
    /// The last name shares the file's name with a value, as tumor does in S1_tumor.
    bool ends_beside_value = false;
    /// Something else in the path is a wildcard's value, so that none of the names need be.
    bool has_value = false;
};

/// Decides which other names belong to a stage's. Joining two rules makes up a skew, and parting one only lengthens a
/// table, so a name stays unless something shows that it is a wildcard's value.
class StageNamer {
public:
    explicit StageNamer(const std::vector<Candidates>& paths) {
        for (const Candidates& path : paths) {
            for (std::size_t place = 0; place < path.names.size(); ++place) {
                beside_[shape_of(path, place)][path.names[path.main]].insert(path.names[place]);
                mains_beside_[path.names[place]].insert(path.names[path.main]);
            }
        }
        for (const Candidates& path : paths) {
            if (!path.names.empty()) {
                forms_[path.names[path.main]].insert(without_sample(path));
            }
        }
    }

    std::string name_of(const Candidates& path) {
        const std::string_view main = path.names[path.main];
        if (forms_[main].size() == 1) {
            return std::string(main);
        }
        Parts kept;
        for (std::size_t place = 0; place < path.names.size(); ++place) {
            const bool is_repeat = !kept.empty() && kept.back() == path.names[place];
            if (!is_repeat && (place == path.main || (place != sample_place(path) && is_step(path, place)))) {
                kept.push_back(path.names[place]);
            }
        }
        return fmt::format("{}", fmt::join(kept, "/"));
    }

    [[nodiscard]] const std::string& doubt() const { return doubt_; }

private:
    using Shape = std::pair<std::size_t, std::size_t>;

    static Shape shape_of(const Candidates& path, std::size_t place) { return {path.names.size(), place}; }

    /// Where the path has no value, one of its names stands for the sample: the one that most rules have, or the last.
    [[nodiscard]] std::optional<std::size_t> sample_place(const Candidates& path) const {
        std::optional<std::size_t> best;
        std::size_t most = 0;
        for (std::size_t place = 0; place < path.names.size() && !path.has_value; ++place) {
            const std::size_t rules = mains_beside_.at(path.names[place]).size();
            const bool wins_a_tie = place > path.main;
            if (place != path.main && (rules > most || (rules == most && wins_a_tie))) {
                best = place;
                most = rules;
            }
        }
        return best;
    }

    [[nodiscard]] Parts without_sample(const Candidates& path) const {
        Parts names = path.names;
        if (const std::optional<std::size_t> place = sample_place(path)) {
            names.erase(names.begin() + static_cast<std::ptrdiff_t>(*place));
        }
        return names;
    }

    bool is_step(const Candidates& path, std::size_t place) {
        const auto [entry, is_new] = decided_.try_emplace({shape_of(path, place), path.names[path.main]});
        if (is_new) {
            entry->second = decide(path, place);
        }
        return entry->second;
    }

    bool decide(const Candidates& path, std::size_t place) {
        // A pipeline has more samples than a tool has steps.
        constexpr std::size_t most_steps = 12;
        const Followers& all = beside_[shape_of(path, place)];
        const std::set<std::string_view>& names = all.at(path.names[path.main]);
        const auto actions = static_cast<std::size_t>(std::ranges::count_if(names, names_an_action));
        if (names.size() == 1 || actions * 2 >= names.size()) {
            return true;
        }
        if (names.size() > most_steps) {
            return false;
        }
        const bool is_grid = std::ranges::count(all, names, &Followers::value_type::second) > 1;
        const bool is_beside_value = path.ends_beside_value && place + 1 == path.names.size();
        const bool stays = is_beside_value ? actions > 0 : place > path.main || !is_grid;
        if (doubt_.empty() && (is_grid || !stays)) {
            doubt_ = fmt::format("the paths do not show whether {} and {} beside {} are rules or a wildcard's values, "
                                 "and they count as {}",
                                 *names.begin(), *std::next(names.begin()), path.names[path.main],
                                 stays ? "separate stages" : "one stage");
        }
        return stays;
    }

    std::map<Shape, Followers> beside_;
    Followers mains_beside_;
    std::map<std::string_view, std::set<Parts>> forms_;
    std::map<std::pair<Shape, std::string_view>, bool> decided_;
    std::string doubt_;
};

/// align_liver and align_lung may be two rules, as bwa_mem and bwa_index are, or two jobs of one.
std::string doubt_about_endings(const std::vector<Candidates>& paths) {
    std::map<std::string_view, std::string_view> first_with_start;
    for (const Candidates& path : paths) {
        const std::string_view name = path.names.size() == 1 && !path.has_value ? path.names[0] : "";
        const std::size_t joint = name.find_last_of("_-");
        if (joint == std::string_view::npos || names_an_action(name.substr(joint))) {
            continue;
        }
        if (const std::string_view other = first_with_start.try_emplace(name.substr(0, joint), name).first->second;
            other != name) {
            return fmt::format("the paths do not show whether {} and {} are two rules or two jobs of one, and they "
                               "count as separate stages",
                               other, name);
        }
    }
    return "";
}

/// Whether the name is a part of the path's last step.
bool lies_in_file_name(std::string_view name, std::string_view path) {
    const std::string_view file = base_name(path);
    return std::less_equal()(file.data(), name.data()) && std::less()(name.data(), file.data() + file.size());
}

} // namespace

std::string common_folder(const std::vector<std::string>& paths) {
    std::string_view common = paths.empty() ? "" : std::string_view(paths[0]);
    for (const std::string& path : paths) {
        common = {common.begin(), std::ranges::mismatch(common, path).in1};
    }
    return std::string(common.substr(0, common.rfind('/') + 1));
}

std::string_view without_extensions(std::string_view path) {
    for (std::size_t dot = base_name(path).rfind('.'); dot != 0 && dot != std::string_view::npos;
         dot = base_name(path).rfind('.')) {
        const std::string_view extension = base_name(path).substr(dot + 1);
        if (!is_filler(extension) && !is_listed(extension, "tsv txt csv tab json jsonl out bm")) {
            break;
        }
        path.remove_suffix(extension.size() + 1);
    }
    return path;
}

GuessedRules rules_of(const std::vector<std::string>& paths) {
    const std::string common = common_folder(paths);
    const Parts folders = cut(common, "/");
    const std::string_view folder = folders.empty() ? "benchmark" : folders.back();
    // benchmarks/align/ holds the jobs of one rule.
    const bool folder_may_be_rule = folders.size() > 1 && is_filler(folders[folders.size() - 2]);
    std::vector<Parts> parts;
    for (const std::string_view path : paths) {
        Parts& own = parts.emplace_back(cut(without_extensions(path).substr(common.size()), "/."));
        if (folder_may_be_rule) {
            own.insert(own.begin(), folder);
        }
        std::erase_if(own, is_filler);
    }
    const Wildcards wildcards(parts);
    std::vector<Parts> candidates(parts.size());
    std::vector<bool> has_value;
    for (std::size_t path = 0; path < parts.size(); ++path) {
        for (const std::string_view part : parts[path]) {
            if (const std::string_view rule = wildcards.rule_in(part); !rule.empty()) {
                candidates[path].push_back(rule);
            }
        }
        has_value.push_back(std::ranges::any_of(parts[path], [&](auto part) { return wildcards.has_value(part); }));
    }
    drop_shared_names(candidates, parts, wildcards);
    split_grids(candidates, has_value);
    std::map<std::size_t, std::size_t> places = places_of_rules(candidates);
    std::vector<Candidates> named;
    named.reserve(paths.size());
    for (std::size_t path = 0; path < parts.size(); ++path) {
        const Parts& own = candidates[path];
        const bool ends_beside_value = !own.empty() && lies_in_file_name(own.back(), paths[path]) &&
                                       std::ranges::any_of(parts[path], [&](std::string_view part) {
                                           return lies_in_file_name(part, paths[path]) && wildcards.has_value(part);
                                       });
        named.push_back({own, places[own.size()], ends_beside_value, has_value[path]});
    }
    StageNamer namer(named);
    GuessedRules guess;
    for (std::size_t path = 0; path < parts.size(); ++path) {
        const std::string_view fallback = parts[path].size() > 1 ? parts[path][0] : folder;
        guess.rules.push_back(named[path].names.empty() ? std::string(fallback) : namer.name_of(named[path]));
    }
    guess.doubt = namer.doubt().empty() ? doubt_about_endings(named) : namer.doubt();
    return guess;
}

} // namespace iosage::workflow
