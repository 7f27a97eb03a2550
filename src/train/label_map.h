#pragma once

#include "base/knowledge_files.h"
#include "train/labelled_run.h"

namespace iosage::train {

/// Translates a data set's own labels to patterns. Patterns that none of them reaches stay unscored.
class LabelMap {
public:
    /// Each pattern is its own label.
    explicit LabelMap(const std::vector<std::string>& patterns);
    /// A built-in map by its name, or a TOML file.
    static LabelMap load(const std::string& name_or_path, const std::vector<std::string>& patterns,
                         const KnowledgeFiles& knowledge);

    /// Label, as a column name, to pattern; to nothing for labels that are known and ignored.
    [[nodiscard]] const std::map<std::string, std::string>& targets() const { return targets_; }

    /// Labels from a list of those that are present; "healthy" holds if no pattern does. Throws for one that the map
    /// lacks; `place` is for that message.
    [[nodiscard]] Labels from_list(const std::vector<std::string>& present, const std::string& place) const;

private:
    std::map<std::string, std::string> targets_;
};

} // namespace iosage::train
