#include "train/label_map.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/csv_reader.h"
#include "base/node.h"
#include "base/text.h"
#include "detect/model.h"

namespace iosage::train {

LabelMap::LabelMap(const std::vector<std::string>& patterns) {
    for (const std::string& pattern : patterns) {
        targets_[column_name(pattern)] = pattern;
    }
}

LabelMap LabelMap::load(const std::string& name_or_path, const std::vector<std::string>& patterns,
                        const KnowledgeFiles& knowledge) {
    const KnowledgeFile file = knowledge.named_or_path("label-maps", name_or_path);
    const Node root = parse_toml(file.content, file.source);
    root.allow_keys({"labels", "ignore"});
    LabelMap map({});
    for (const Node& entry : root.at("labels").members()) {
        if (std::ranges::find(patterns, entry.text()) == patterns.end()) {
            throw entry.error(fmt::format("unknown pattern \"{}\"", entry.text()),
                              "use one of " + join(patterns, ", "));
        }
        map.targets_[column_name(entry.key())] = entry.text();
    }
    for (const std::string& label : root.texts_or_none("ignore")) {
        map.targets_[column_name(label)] = "";
    }
    return map;
}

Labels LabelMap::from_list(const std::vector<std::string>& present, const std::string& place) const {
    Labels labels;
    for (const auto& [label, pattern] : targets_) {
        if (!pattern.empty()) {
            labels[pattern] = false;
        }
    }
    for (const std::string& label : present) {
        const auto target = targets_.find(column_name(label));
        if (target == targets_.end() && label != detect::healthy_label) {
            throw Error(ErrorKind::invalid, place, fmt::format("unknown label \"{}\"", label),
                        "give a --label-map that maps or ignores it");
        }
        if (target != targets_.end() && !target->second.empty()) {
            labels[target->second] = true;
        }
    }
    const bool healthy = std::ranges::none_of(labels, [](const auto& entry) { return entry.second; });
    labels[std::string(detect::healthy_label)] = healthy;
    return labels;
}

} // namespace iosage::train
