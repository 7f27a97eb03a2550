#pragma once

#include "base/source_text.h"
#include "detect/sampled/libraries.h"
#include "diagnose/source_lines.h"

namespace iosage::diagnose {

/// Finds the user's own line in a stack: as the trace has kept it, or else in the program, if that is unchanged.
class PlaceFinder {
public:
    /// `run_end` is in Unix time.
    PlaceFinder(const SampledRun& run, const detect::Libraries& libraries, double run_end)
        : run_(run), libraries_(libraries), run_end_(run_end), places_(run.places) {}

    /// These throw if libdw is needed and missing.
    std::optional<SourcePlace> in(const CallStack& stack);
    /// In Python or in compiled code.
    std::optional<SourcePlace> of(const RunSample& sample);

    /// Of all addresses that were asked about.
    [[nodiscard]] const std::map<CodeAddress, SourcePlace>& places() const { return places_; }

private:
    const SourcePlace& at(const CodeAddress& address);

    const SampledRun& run_;
    const detect::Libraries& libraries_;
    double run_end_;
    std::map<CodeAddress, SourcePlace> places_;
    std::optional<SourceLines> lines_;
    SourceTexts texts_;
};

/// Right after a run: adds to its trace the source lines of its stacks and commands, and whatever else is read from
/// the job's files, so that a rebuild or an edit does not lose them.
void keep_places(const std::vector<std::string>& trace_files, const KnowledgeFiles& knowledge);

} // namespace iosage::diagnose
