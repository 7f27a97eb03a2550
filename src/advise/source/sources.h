#pragma once

#include <set>

#include "advise/job_setup.h"
#include "detect/finding.h"
#include "support/syntax/pattern.h"

namespace iosage::advise {

using syntax::AstNode;
using syntax::Nodes;

/// The code that takes a finding's time.
struct CostlyCode {
    /// The statements of its call sites, without the statements within those.
    std::set<const AstNode*> lines;
    /// What the files and data sets in them come from.
    std::set<const AstNode*> origins;
};

/// The source files among a job's files. Each language is parsed when it is first needed.
class Sources {
public:
    explicit Sources(const JobFolder& folder) : folder_(folder) {}

    [[nodiscard]] bool has(syntax::Language language) const;
    const syntax::Program& program(syntax::Language language);
    /// Whether a file still parses after these edits.
    bool parses(const std::string& path, std::span<const jobfiles::TextEdit> edits);
    /// Without the sites whose lines have changed since the run.
    const CostlyCode& costly_code(const detect::Finding& finding, syntax::Language language);
    /// Why files with such sites could not be edited.
    [[nodiscard]] const std::set<std::string>& obstacles() const { return obstacles_; }

private:
    std::set<std::string> obstacles_;
    /// By the edited text, which several findings may call for.
    std::map<std::string, bool> parses_;
    const JobFolder& folder_;
    std::map<syntax::Language, syntax::Program> programs_;
    std::map<std::pair<syntax::Language, const detect::Finding*>, CostlyCode> costly_;
};

/// The job file that a site lies in, if its line is as it was in the run.
const jobfiles::JobFile* file_of_site(const JobFolder& folder, const SourcePlace& site);

} // namespace iosage::advise
