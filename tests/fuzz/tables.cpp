#include "fleet/accounting.h"
#include "fleet/job_row.h"
#include "formats/table.h"
#include "fuzz/bundle.h"
#include "fuzz/checks.h"
#include "fuzz/samples.h"
#include "fuzz/targets.h"
#include "train/label_file.h"

namespace iosage::fuzz {

/// Jobs' counters, sacct's output, or labelled runs.
void read_table(std::string_view input) {
    if (formats::recognise(InputFile::from_bytes("input", input), {formats::Content::job_table}) != nullptr &&
        is_accepted([&] { fleet::read_job_table(input, "input"); })) {
        return;
    }
    if (is_accepted([&] { fleet::read_sacct(input, "input"); })) {
        return;
    }
    const Unpacked files({{"labels", std::string(input)}});
    const train::LabelMap map(detect::pattern_names(shipped().cards));
    is_accepted([&] { train::read_label_file(files.paths().at(0), map, detect::FeatureSet::totals); });
    train::read_label_file(files.paths().at(0), map, detect::FeatureSet::behaviour);
}

} // namespace iosage::fuzz
