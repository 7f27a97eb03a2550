#include "base/calendar.h"
#include "base/input_file.h"
#include "explore/explore.h"
#include "fuzz/bundle.h"
#include "fuzz/checks.h"
#include "fuzz/samples.h"
#include "fuzz/targets.h"
#include "support/llm/providers.h"
#include "train/label_map.h"
#include "train/recipe.h"
#include "train/sweep/plan.h"
#include "workflow/llm/stage_prompt.h"

namespace iosage::fuzz {
namespace {

void advise_with(const advise::Advisor& advisor, const std::vector<detect::Card>& cards) {
    SampleJob& job = sample_job();
    detect::Diagnosis diagnosis = detect::diagnose(job.view, shipped().detector, cards, detect::default_threshold);
    advisor.advise(job.view, diagnosis, cards, job.folder);
}

/// By its place in a knowledge folder.
void use_rule_file(std::string_view name, const std::string& path, const KnowledgeFiles& knowledge) {
    const std::vector<detect::Card>& cards = shipped().cards;
    if (name.starts_with("remedies/")) {
        advise_with(advise::Advisor(knowledge, {}), cards);
    } else if (name.starts_with("patterns/")) {
        advise_with(shipped().advisor, detect::load_cards(knowledge));
    } else if (name.starts_with("workflow/") || name.starts_with("prompt/")) {
        const workflow::Rules rules(knowledge);
        static_cast<void>(rules.judge(sample_snapshot()));
        static_cast<void>(
            workflow::StagePrompt(workflow::Strategy::few_shot, knowledge, rules).about(sample_snapshot()));
    } else if (name.starts_with("plans/")) {
        train::load_plan(path, knowledge, detect::pattern_names(cards), 1);
    } else if (name.starts_with("recipes/")) {
        train::load_recipe(path, knowledge);
    } else if (name.starts_with("label-maps/")) {
        train::LabelMap::load(path, detect::pattern_names(cards), knowledge);
    } else if (name == "llm.toml") {
        llm::read_providers(knowledge);
    } else if (name == "site.toml") {
        advise_with(advise::Advisor({}, advise::read_site(parse_toml(read_file(path), path))), cards);
    } else {
        explore::explore(sample_aggregate(), {.threads = 1}, explore::load_rule_book(knowledge, {path}, cards), cards);
    }
}

} // namespace

/// With the other short texts that people type.
void read_condition(std::string_view input) {
    if (const auto day = parse_day(input)) {
        require(parse_day(format_day(*day)) == day, "a day reads back");
    }
    if (parse_duration(input) || is_accepted([&] { http::parse_url(input, "input", "correct it"); })) {
        return;
    }
    const explore::Query query{.filters = {explore::CallFilter(input, "input")}, .views = {"file"}, .threads = 1};
    explore::explore(sample_aggregate(), query, {}, shipped().cards);
}

void read_rule_files(std::string_view input) {
    const BundledFile file = unbundle(input)[0];
    const Unpacked files({file});
    use_rule_file(file.path, files.paths().at(0), KnowledgeFiles(files.folder()));
}

} // namespace iosage::fuzz
