#include "app/diagnoser.h"

#include <fmt/format.h>

#include "base/input_file.h"
#include "formats/source.h"

namespace iosage {

Model load_model(const Settings& settings, const KnowledgeFiles& knowledge) {
    if (settings.model) {
        return model_from_json(read_file(*settings.model), *settings.model);
    }
    const KnowledgeFile file = knowledge.find("model.json").value_or(KnowledgeFile());
    return model_from_json(file.content, file.source);
}

Diagnoser::Diagnoser(const Settings& settings, DetectorKind kind)
    : knowledge_(settings.knowledge.value_or("")), cards_(load_cards(knowledge_)),
      detector_(kind == DetectorKind::rules ? Detector::from_rules() : Detector(load_model(settings, knowledge_))),
      threshold_(settings.threshold.value_or(default_threshold)) {
    if (detector_.model() == nullptr) {
        return;
    }
    for (const PatternModel& pattern : detector_.model()->patterns) {
        if (pattern.name != healthy_label && find_card(cards_, pattern.name) == nullptr) {
            throw Error(
                ErrorKind::not_found, settings.model.value_or("the model"),
                fmt::format("the pattern {} has no card", pattern.name),
                fmt::format("write patterns/{}.toml in a folder, and name that with --knowledge", pattern.name));
        }
    }
}

JobReport Diagnoser::diagnose(const Profile& profile) const {
    JobView job(profile);
    JobReport report{iosage::diagnose(job, detector_, cards_, threshold_), {}};
    report.recommendations = recommend(report.diagnosis, cards_);
    return report;
}

JobReport Diagnoser::diagnose(const std::string& path) const {
    return diagnose(Source::open(path).read_profile(diagnosed_modules));
}

} // namespace iosage
