#pragma once

#include "workflow/analysis.h"

/// Changes in an engine's own words. Each is offered only where the run's figures fit it, and with what else must hold.
namespace iosage::workflow {

/// Needs the findings and the gains.
std::vector<EngineSetting> settings_for(const Analysis& analysis, const advise::Site& site);

std::vector<EngineSetting> nextflow_settings(const Analysis& analysis, const advise::Site& site);
std::vector<EngineSetting> snakemake_settings(const Analysis& analysis, const advise::Site& site);

/// What a stage would gain from having on its node's own disk.
enum class LocalFiles : std::uint8_t { none, written, inputs_too };
LocalFiles local_files_for(const Analysis& analysis, Index stage);

/// "room for 2 GiB for each task that runs on it", by the task of the stage that needs most.
std::string room_in_words(const Analysis& analysis, Index stage, LocalFiles files);

/// Up to the most that a snippet should hold.
inline constexpr std::size_t most_stages_in_setting = 5;

} // namespace iosage::workflow
