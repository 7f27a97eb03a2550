#include "advise/judge.h"

#include <fmt/format.h>

#include "base/folders.h"
#include "base/hash.h"
#include "base/input_file.h"

namespace iosage::advise {

Site load_site(const Settings& settings) {
    return settings.site ? read_site(parse_toml(read_file(*settings.site), *settings.site),
                                     std::string(folder_of_path(*settings.site)))
                         : Site();
}

detect::DetectorModel load_model(const Settings& settings, const KnowledgeFiles& knowledge) {
    if (settings.model) {
        return detect::model_from_json(read_file(*settings.model), *settings.model);
    }
    const KnowledgeFile file = knowledge.find("model.json").value_or(KnowledgeFile());
    return detect::model_from_json(file.content, file.source);
}

Judge::Judge(const Settings& settings, DetectorKind kind)
    : knowledge_(settings.knowledge.value_or("")), cards_(detect::load_cards(knowledge_)),
      detector_(kind == DetectorKind::rules ? detect::Detector::from_rules()
                                            : detect::Detector(load_model(settings, knowledge_))),
      threshold_(settings.threshold.value_or(detect::default_threshold)), advisor_(knowledge_, load_site(settings)) {
    for (const std::string& path : files_in(storage_profile_folder())) {
        try {
            probed_.push_back(read_storage_profile(path));
        } catch (const Error& error) {
            // A file that the user never named must not stop every diagnosis.
            notes_.push_back(fmt::format("the storage profile {} is not used: {}", path, error.cause()));
        }
    }
    if (settings.knowledge) {
        // A fault in a user's remedies is reported once and now, not for each log that needs them.
        static_cast<void>(advisor_.stacks());
        static_cast<void>(libraries());
    }
    if (detector_.model() == nullptr) {
        return;
    }
    for (const detect::PatternClassifier& pattern : detector_.model()->patterns) {
        if (pattern.name != detect::healthy_label && detect::find_card(cards_, pattern.name) == nullptr) {
            throw Error(
                ErrorKind::not_found, settings.model.value_or("the model"),
                fmt::format("the pattern {} has no card", pattern.name),
                fmt::format("write patterns/{}.toml in a folder, and name that with --knowledge", pattern.name));
        }
    }
}

const detect::Libraries& Judge::libraries() const {
    const std::lock_guard lock(loading_);
    return libraries_ ? *libraries_ : libraries_.emplace(knowledge_);
}

detect::JobView Judge::view(const Profile& profile) const {
    return detect::JobView(profile, known_storage(), profile.samples.empty() ? nullptr : &libraries());
}

detect::Diagnosis Judge::judge(detect::JobView& job, const JobFolder* folder, const detect::Detector* other) const {
    static const JobFolder no_files;
    return detect::diagnose(job, other == nullptr ? detector_ : *other, cards_, threshold_,
                            advisor_.design_marker(job, folder == nullptr ? no_files : *folder));
}

std::string Judge::model_id() const {
    constexpr std::size_t digits = 10;
    const std::string model = detector_.model() == nullptr ? "" : detect::model_to_json(*detector_.model());
    return fmt::format("{}-{}", detector_.name(), sha256(fmt::format("{} {}", threshold_, model)).substr(0, digits));
}

} // namespace iosage::advise
