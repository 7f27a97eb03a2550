#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/jobfiles/text_edit.h"

namespace iosage::advise {

enum class ChangeClass {
    same_data,    ///< A
    other_layout, ///< B: readers or restarts must follow.
    less_data,    ///< C: less data, precision or durability.
};

constexpr std::string_view letter_of(ChangeClass kind) {
    return std::string_view("ABC").substr(static_cast<std::size_t>(kind), 1);
}

constexpr std::optional<ChangeClass> class_lettered(std::string_view letter) {
    const std::size_t index = letter.size() == 1 ? std::string_view("ABC").find(letter) : std::string_view::npos;
    return index == std::string_view::npos ? std::nullopt : std::optional(static_cast<ChangeClass>(index));
}

/// A setting that needs a group which its file lacks.
struct NewGroupSetting {
    std::vector<std::string> key;
    std::string value;

    bool operator==(const NewGroupSetting&) const = default;
};

/// One setting changed in one job file.
struct Edit {
    std::string file;
    std::string key;
    /// Empty for what is added, and for what is removed.
    std::string old_value;
    std::string new_value;
    /// For showing: never empty, and without secrets.
    std::vector<jobfiles::LineChange> lines;
    /// For patching.
    std::vector<jobfiles::TextEdit> bytes;
    /// Edits that add the same group must share it.
    std::optional<NewGroupSetting> in_new_group{};
};

/// A setting that the user must place, because no job file could take it.
struct LooseSetting {
    std::string key;
    std::string value;
    /// As it would be typed.
    std::string text;
};

/// The user's own lines as they might be rewritten. It never enters a patch.
struct Suggestion {
    std::vector<Edit> edits;
    /// Why it is not safe to make unseen, to follow "as".
    std::string reason;
};

/// A change with another value for its number.
struct Variation {
    /// Of the recommended value.
    double factor = 1;
    std::string summary;
    std::vector<Edit> edits;
};

enum class AdviceSource { knowledge, model };

struct Recommendation {
    /// The id of the costliest finding that calls for it, and those of the others.
    std::string finding;
    std::vector<std::string> also_for;
    /// Empty for a pattern's general advice and for a language model's.
    std::string remedy;
    AdviceSource source = AdviceSource::knowledge;
    std::string summary;
    ChangeClass change_class = ChangeClass::same_data;
    /// How it can hang the job or endanger its data; empty if it cannot.
    std::string hazard;
    /// The time in the files that it concerns.
    double seconds = 0;
    /// To be tried instead of an earlier change to the same files, not with it.
    bool is_alternative = false;

    /// Whatever its class, the outputs of a run that succeeds must hold the same data.
    bool has_same_results = false;
    /// It rewrites the program or its script, and so may change how much is read and written on the way.
    bool is_rewrite = false;

    std::vector<Edit> edits;
    std::optional<Suggestion> suggestion;
    /// The nearest first.
    std::vector<Variation> variations;
    std::vector<LooseSetting> settings;
    /// Where the loose settings usually live.
    std::string where;

    std::string effect;
    std::string needs;
    std::string not_when;
    std::string confirm;
    /// What was guessed or could not be verified.
    std::vector<std::string> cautions;
    /// The checks that a language model's advice failed. With any, it never enters a patch.
    std::vector<std::string> doubts;
};

/// A change that the log calls for and the job files have.
struct AlreadySet {
    std::string finding;
    std::string remedy;
    std::string file;
    std::size_t line = 0;
    std::string setting;
    std::string confirm;
};

struct Advice {
    /// In the order of their causes.
    std::vector<Recommendation> recommendations;
    std::vector<AlreadySet> already_set;
};

} // namespace iosage::advise
