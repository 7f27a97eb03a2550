#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "advise/job_setup.h"
#include "base/knowledge_files.h"
#include "core/profile.h"
#include "core/settings.h"
#include "detect/diagnosis.h"

namespace iosage::advise {

/// The words that say what a file is for, and not whose it is. All in lower case.
using PublicWords = std::set<std::string, std::less<>>;

PublicWords load_public_words(const KnowledgeFiles& knowledge, const std::vector<Stack>& stacks);

/// The words that --anonymize leaves in names.
PublicWords load_public_words(const Settings& settings);

/// Replaces the words of user and path names with nameA, nameB and so on. A word keeps its pseudonym within one
/// job, so paths can still be compared. Pseudonyms are counted, not hashed, so they cannot be guessed back.
class Anonymiser {
public:
    explicit Anonymiser(const PublicWords& public_words) : public_words_(public_words) {}

    /// Notes the names of a job, so that `hide_in_file` finds them outside paths too.
    void learn(const Profile& profile, const JobFolder& folder);
    /// These are hidden in prose too.
    void learn_hosts(const std::vector<std::string>& hosts) { hosts_.insert(hosts.begin(), hosts.end()); }

    /// For a path or a command: hides every word that is not public.
    std::string hide_name(std::string_view name);
    /// For our own sentences: hides the paths in them.
    std::string hide_in_prose(std::string_view text);
    /// For a job file's text: hides paths, addresses, and the names learned.
    std::string hide_in_file(std::string_view text);

    /// Puts the real words back, into a language model's edit.
    [[nodiscard]] std::string reveal(std::string_view text) const;

private:
    std::string hide_tokens(std::string_view text, bool with_learned);
    const std::string& pseudonym_of(std::string_view word);

    const PublicWords& public_words_;
    std::map<std::string, std::string, std::less<>> pseudonyms_;
    std::map<std::string, std::string, std::less<>> originals_;
    std::set<std::string, std::less<>> hosts_;
};

/// Hides all names in a diagnosis but those in its warnings.
void hide_names(detect::Diagnosis& diagnosis, Anonymiser& anonymiser);

/// Hides the names, command, mount points and user id of a profile.
void anonymise(Profile& profile, Anonymiser& anonymiser);

} // namespace iosage::advise
