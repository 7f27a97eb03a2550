#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "base/units.h"
#include "fleet/report/fleet_report.h"
#include "render/render.h"

namespace iosage::fleet {
namespace {

std::string rate(double throughput) {
    return format_bytes(throughput) + "/s";
}

std::string median_of(const Errors& errors) {
    return errors.jobs == 0 ? "-" : format_factor(errors.median());
}

std::string main_names(const std::vector<std::pair<std::string, std::size_t>>& counts, std::size_t jobs) {
    std::vector<std::string> names;
    for (const auto& [name, count] : std::views::take(counts, 2)) {
        if (!name.empty() && (names.empty() || 10 * count >= jobs)) {
            names.push_back(
                fmt::format("{} {}", name, format_share(static_cast<double>(count) / static_cast<double>(jobs))));
        }
    }
    return names.empty() ? "-" : join(names, ", ");
}

/// By a measured cause if one tells them apart, and else by a feature.
std::string separation_of(const FleetStudy& result, std::uint32_t number) {
    const Clustering& clustering = result.clustering;
    const std::optional<std::uint32_t> above = clustering.tree[number].parent;
    if (!above) {
        return "";
    }
    const TreeNode& parent = clustering.tree[*above];
    const std::size_t own = parent.children[0] == number ? 0 : 1;
    if (const auto& cause = parent.cause_separation) {
        return fmt::format("I/O time in {}: {} against {}", cause->name, format_share(cause->shares[own]),
                           format_share(cause->shares[1 - own]));
    }
    const Separation& best = parent.separations.at(0);
    const Feature& feature = clustering.table.features[best.feature];
    return best.is_clear ? fmt::format("{}: {} against {}", feature.meaning, feature.format(best.medians[own]),
                                       feature.format(best.medians[1 - own]))
                         : "no clear difference";
}

/// Down to the chosen clusters; the JSON has the rest.
void write_tree(render::Document& page, const FleetStudy& result) {
    const std::vector<TreeNode>& tree = result.clustering.tree;
    render::Table table{{"Node", "Against its sibling", "Applications", "Jobs", "Epsilon", "Throughput"}, {}, 3};
    std::vector<std::string> stems(tree.size());
    for (std::uint32_t number = 0; number < tree.size(); ++number) {
        const TreeNode& node = tree[number];
        std::string branch;
        if (node.parent) {
            const bool is_last = tree[*node.parent].children.back() == number;
            branch = stems[*node.parent] + (is_last ? "└" : "├");
            stems[number] = stems[*node.parent] + (is_last ? " " : "│");
        }
        const std::uint32_t parent = node.parent.value_or(0);
        const auto is_below_parent = [&](const GroupStudy& study) {
            return study.group.node > parent && study.group.node < tree[parent].end;
        };
        if (number == 0 || std::ranges::any_of(result.study.groups, is_below_parent)) {
            table.rows.push_back({fmt::format("{}{}", branch, number), separation_of(result, number),
                                  main_names(node.composition.applications, node.composition.jobs),
                                  format_count(node.composition.jobs), fmt::format("{:.1f}", node.epsilon),
                                  rate(node.composition.throughput[1])});
        }
    }
    page.heading("The hierarchy");
    page.table(table);
}

void write_effects(render::Document& page, const JobTable& table, const ThroughputModel& model) {
    constexpr std::size_t most_effects = 4;
    if (model.boosted.median() >= model.constant.median()) {
        page.item("The features do not explain these jobs' speeds: their median predicts as well as the model.");
        return;
    }
    // A difference within the noise between identical jobs is no finding.
    const double noise = std::max(model.floor.errors.jobs > 0 ? model.floor.errors.median() : 1, 1.05);
    std::size_t shown = 0;
    for (const Effect& effect : std::views::take(model.effects, most_effects)) {
        const Feature& feature = table.features[effect.feature];
        const double size = std::max(effect.factor, 1 / effect.factor);
        constexpr double least_range = 0.01;
        if (effect.is_clear && size > noise && effect.high - effect.low >= least_range) {
            page.item(fmt::format("{}. {}, from {} to {}: {} {}", ++shown, feature.meaning, feature.format(effect.low),
                                  feature.format(effect.high), format_factor(size),
                                  effect.factor < 1 ? "slower" : "faster"));
        }
    }
    if (shown == 0) {
        page.item("No feature moves their speed by more than noise or chance would.");
    }
}

void write_causes(render::Document& page, const std::vector<CauseShare>& causes, const CauseTitles& titles) {
    constexpr double least_share = 0.05;
    if (causes.empty()) {
        return;
    }
    page.item("Where their I/O time goes, by their time budgets:");
    for (const CauseShare& cause : causes) {
        if (cause.share >= least_share || cause.sets_speed) {
            page.detail(fmt::format("{}: {}{}", title_of_cause(titles, cause.name), format_share(cause.share),
                                    cause.sets_speed
                                        ? fmt::format(" ({} in the slowest quarter of the jobs, {} in the fastest)",
                                                      format_share(cause.share_in_slowest),
                                                      format_share(cause.share_in_fastest))
                                        : ""));
        }
    }
}

void write_groups(render::Document& page, const FleetStudy& result) {
    constexpr std::size_t most_groups = 12;
    const std::vector<GroupStudy>& groups = result.study.groups;
    for (const GroupStudy& group : std::views::take(groups, most_groups)) {
        const Composition& composition = group.composition;
        page.heading(fmt::format("Cluster {}: {} jobs, {} to {}", group.group.node, format_count(composition.jobs),
                                 rate(composition.throughput[0]), rate(composition.throughput[2])));
        if (const std::string names = main_names(composition.applications, composition.jobs); names != "-") {
            page.item(fmt::format("{}; by {}", names, main_names(composition.users, composition.jobs)));
        }
        write_causes(page, composition.causes, result.titles);
        if (group.model) {
            write_effects(page, result.clustering.table, *group.model);
        } else {
            page.item(fmt::format("Too few jobs for a model, which takes {}.", least_modelled_jobs));
        }
    }
    page.gap();
    if (groups.size() > most_groups) {
        page.paragraph(fmt::format("--format json has the {} smaller clusters.", groups.size() - most_groups));
    }
    if (result.study.global) {
        page.paragraph("The factors are SHAP values. They explain the model, not the machine, and features that move "
                       "together share their credit.");
    }
}

void write_errors(render::Document& page, const Study& study) {
    if (!study.global) {
        page.paragraph(
            fmt::format("There are too few jobs for a model of their speed, which takes {}.", least_modelled_jobs));
        return;
    }
    render::Table table{
        {"Cluster", "Test jobs", "Constant", "Linear", "Local", "Global", "Noise floor", "Duplicate sets"}, {}};
    const auto add = [&](std::string name, const ThroughputModel& model, bool is_local) {
        table.rows.push_back({std::move(name), format_count(model.boosted.jobs), median_of(model.constant),
                              median_of(model.linear), is_local ? median_of(model.boosted) : "-",
                              median_of(model.global), median_of(model.floor.errors), format_count(model.floor.sets)});
    };
    for (const GroupStudy& group : study.groups) {
        if (group.model) {
            add(std::to_string(group.group.node), *group.model, true);
        }
    }
    add("all", *study.global, false);
    page.heading("Median error of the predicted throughput", "a random fifth held out");
    page.table(table);

    constexpr std::array<std::string_view, 4> kinds{"a random fifth", "whole clusters at epsilon ", "the application ",
                                                    "the jobs from "};
    render::Table holdouts{{"Held out", "Test jobs", "Error", "95th percentile", "Distance to training"}, {}};
    std::vector<std::string> obstacles;
    for (const Holdout& holdout : study.holdouts) {
        const std::string name = fmt::format("{}{}", kinds[static_cast<std::size_t>(holdout.kind)], holdout.detail);
        if (holdout.obstacle.empty()) {
            holdouts.rows.push_back({name, format_count(holdout.errors.jobs), median_of(holdout.errors),
                                     format_factor(holdout.errors.percentiles.back()),
                                     fmt::format("{:.2f}", holdout.median_distance)});
        } else {
            obstacles.push_back(fmt::format("Not held out: {}, as {}.", name, holdout.obstacle));
        }
    }
    page.heading("The global model on jobs unlike those it learned from");
    page.table(holdouts);
    for (const std::string& obstacle : obstacles) {
        page.paragraph(obstacle);
    }
}

void write_page(render::Document& page, const FleetStudy& result) {
    const JobTable& table = result.clustering.table;
    std::size_t grouped = 0;
    for (const GroupStudy& group : result.study.groups) {
        grouped += group.composition.jobs;
    }
    page.title(fmt::format("{} · {}{} · {} in smaller ones or none", format_count(table.jobs.size(), "job"),
                           format_count(result.study.groups.size(), "cluster"),
                           result.study.epsilon ? fmt::format(" at epsilon {}", *result.study.epsilon) : "",
                           format_count(table.jobs.size() - grouped, "job")));
    if (result.clustering.sample.size() < table.jobs.size()) {
        page.paragraph(
            fmt::format("The hierarchy and the models come from a sample of {} jobs. Each other job is assigned "
                        "to its nearest in the sample.",
                        format_count(result.clustering.sample.size())));
    }
    write_tree(page, result);
    write_groups(page, result);
    write_errors(page, result.study);
    write_cleaning(page, table.cleaning);
    if (!table.dropped_features.empty()) {
        page.paragraph(fmt::format("Left out, as too many jobs lack them: {}.", join(table.dropped_features, ", ")));
    }
}

} // namespace

std::string render_study(const FleetStudy& result, render::Format format, render::TextStyle style) {
    return render::render(result, format, style, write_page, write_study_json);
}

} // namespace iosage::fleet
