#include "train/sweep/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/node.h"
#include "base/text.h"
#include "base/units.h"
#include "train/sweep/draw.h"

namespace iosage::train {
namespace {

constexpr std::int64_t plan_format = 1;
constexpr std::int64_t most_repeats = 10'000;
constexpr std::int64_t most_ranks = 1'000'000;

class Planner {
public:
    Planner(const Node& root, const std::vector<std::string>& patterns) : root_(root), patterns_(patterns) {
        root.allow_keys({"format", "seed", "repeats", "ranks", "darshan_view", "noise", "workloads"});
        if (root.at("format").integer(1, INT32_MAX) > plan_format) {
            throw root.at("format").error("the plan is for a newer IOSage", "update IOSage");
        }
        seed_ = root.find("seed") == nullptr ? 1 : root.at("seed").integer(0, INT32_MAX);
    }

    [[nodiscard]] std::int64_t repeats_of(const Node& workload) const {
        const Node* repeats = setting(workload, "repeats");
        return repeats == nullptr ? 1 : repeats->integer(0, most_repeats);
    }

    [[nodiscard]] PlannedRun run_of(const Node& workload, std::int64_t number) const {
        workload.allow_keys({"shows", "unclear", "unseen_by_darshan", "steps", "ranks", "repeats", "without"});
        const std::string& name = workload.key();
        if (name.empty() ||
            !std::ranges::all_of(name, [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '_'; })) {
            throw workload.error("this cannot be the name of a folder", "use letters, digits, - and _");
        }
        PlannedRun run{fmt::format("{}-{}", name, number), name};
        Draw draw(seed_, run.name);
        run.ranks = draw_ranks(workload, draw);
        add_steps(workload.at("steps"), draw, run);
        add_noise(workload, run);
        const std::vector<std::string> shown = patterns_in(workload, "shows");
        const std::vector<std::string> unclear = patterns_in(workload, "unclear");
        for (const std::string& pattern : patterns_) {
            if (std::ranges::count(unclear, pattern) == 0) {
                run.labels[pattern] = std::ranges::count(shown, pattern) > 0;
            }
        }
        run.unseen_by_darshan = patterns_in(workload, "unseen_by_darshan");
        const Node* view = root_.find("darshan_view");
        run.is_seen_as_by_darshan = draw.happens(view == nullptr ? 0 : view->number(0, 1));
        return run;
    }

private:
    [[nodiscard]] const Node* setting(const Node& workload, std::string_view key) const {
        return workload.find(key) != nullptr ? workload.find(key) : root_.find(key);
    }

    std::int64_t draw_ranks(const Node& workload, Draw& draw) const {
        const Node* ranks = setting(workload, "ranks");
        if (ranks == nullptr || ranks->type() == Node::Type::number) {
            return ranks == nullptr ? 1 : ranks->integer(1, most_ranks);
        }
        const auto drawn = parse_integer(ranks->locate_errors([&] { return draw.value(ranks->text()); })).value_or(0);
        if (drawn < 1 || drawn > most_ranks) {
            throw ranks->error("this is no number of ranks", R"(write 4, "2|4|8" or "2..64")");
        }
        return drawn;
    }

    static void add_steps(const Node& steps, Draw& draw, PlannedRun& run) {
        if (steps.texts().empty()) {
            throw steps.error("there are none", "write one such as \"write size=1m count=8\"");
        }
        for (const std::string& step : steps.texts()) {
            run.steps.push_back(steps.locate_errors([&] { return draw.step(step); }));
        }
    }

    void add_noise(const Node& workload, PlannedRun& run) const {
        const Node* noises = root_.find("noise");
        const std::vector<std::string> without = workload.texts_or_none("without");
        for (const std::string& name : without) {
            if (noises == nullptr || noises->find(name) == nullptr) {
                throw workload.at("without").error(fmt::format("there is no noise \"{}\"", name),
                                                   "name a table below [noise]");
            }
        }
        for (std::size_t index = 0; noises != nullptr && index < noises->members().size(); ++index) {
            const Node& noise = noises->members()[index];
            noise.allow_keys({"chance", "steps"});
            Draw draw(seed_, run.name + ' ' + noise.key());
            if (draw.happens(noise.at("chance").number(0, 1)) && std::ranges::count(without, noise.key()) == 0) {
                add_steps(noise.at("steps"), draw, run);
            }
        }
    }

    [[nodiscard]] std::vector<std::string> patterns_in(const Node& workload, std::string_view key) const {
        std::vector<std::string> names = workload.texts_or_none(key);
        for (const std::string& name : names) {
            if (std::ranges::count(patterns_, name) == 0) {
                throw workload.at(key).error(
                    fmt::format("the pattern {} has no card", name),
                    fmt::format("use one of {}; or write its card, and name the folder with --knowledge",
                                join(patterns_, ", ")));
            }
        }
        return names;
    }

    const Node& root_;
    const std::vector<std::string>& patterns_;
    std::int64_t seed_ = 1;
};

} // namespace

std::string PlannedRun::describe() const {
    return fmt::format("{}; {}", format_count(ranks, "rank"), join(steps, "; "));
}

Plan load_plan(const std::string& name_or_path, const KnowledgeFiles& knowledge,
               const std::vector<std::string>& patterns, std::optional<std::int64_t> repeats) {
    const KnowledgeFile file = knowledge.named_or_path("plans", name_or_path);
    const Node root = parse_toml(file.content, file.source);
    const Planner planner(root, patterns);
    Plan plan{file.source, {}};
    for (std::int64_t number = 1, added = 1; added > 0; ++number) {
        added = 0;
        for (const Node& workload : root.at("workloads").members()) {
            if (number <= repeats.value_or(planner.repeats_of(workload))) {
                plan.runs.push_back(planner.run_of(workload, number));
                ++added;
            }
        }
    }
    if (plan.runs.empty()) {
        throw root.at("workloads").error("the plan has no runs", "add a table such as [workloads.small-writes]");
    }
    return plan;
}

} // namespace iosage::train
