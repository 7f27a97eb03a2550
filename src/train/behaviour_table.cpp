#include "train/label_file.h"

#include <fmt/format.h>

#include <cmath>

#include "detect/behaviour_features.h"

namespace iosage::train {
namespace {

/// Lists the cells once, for the header, for writing and for reading. NaN is an empty cell.
template <class Visit> void for_each_cell(detect::Behaviour& behaviour, Visit visit) {
    double version = detect::behaviour_definition_version;
    double concentration = behaviour.concentration.value_or(NAN);
    visit("job_definition_version", version);
    visit("job_processes", behaviour.processes);
    visit("job_request_focus", behaviour.request_focus);
    visit("job_metadata_focus", behaviour.metadata_focus);
    visit("job_file_focus", behaviour.file_focus);
    visit("job_concentration", concentration);
    behaviour.concentration = std::isnan(concentration) ? std::nullopt : std::optional(concentration);
    for (std::size_t index = 0; index < detect::amount_names.size(); ++index) {
        visit(fmt::format("job_{}", detect::amount_names[index]),
              behaviour.amounts[static_cast<detect::Amount>(index)]);
    }
}

} // namespace

std::vector<std::string> behaviour_columns() {
    std::vector<std::string> columns;
    detect::Behaviour any;
    for_each_cell(any, [&](const std::string& name, double& /*value*/) { columns.push_back(name); });
    return columns;
}

std::vector<std::string> behaviour_cells(const detect::Behaviour& behaviour) {
    std::vector<std::string> cells;
    detect::Behaviour copy = behaviour;
    for_each_cell(copy, [&](const std::string& /*name*/, double& value) {
        cells.push_back(std::isnan(value) ? "" : fmt::format(fmt::runtime(value >= 1000 ? "{:.0f}" : "{:.4g}"), value));
    });
    return cells;
}

bool has_behaviour_columns(const CsvReader& table) {
    return table.column("job_definition_version").has_value();
}

detect::Behaviour read_behaviour(const CsvReader& table, const CsvRow& row) {
    detect::Behaviour behaviour;
    for_each_cell(behaviour, [&](const std::string& name, double& value) {
        const auto column = table.column(name);
        if (!column && detect::amount_named(name.substr(name.find('_') + 1)) >= detect::first_optional_amount) {
            return;
        }
        const double cell = column ? table.number(row, *column).value_or(NAN) : NAN;
        const bool is_amount = cell >= 0 && cell < 1e30;
        const bool may_be_empty = column && name == "job_concentration";
        if (!is_amount && !may_be_empty) {
            throw table.error(row.line, fmt::format("{} is missing, negative or too large", name),
                              "run iosage sweep on its folder again");
        }
        if (name == "job_definition_version" && cell > value) {
            throw table.error(row.line, fmt::format("a newer IOSage measured this run, by definition version {}", cell),
                              "use that, or the labels.csv beside this table");
        }
        value = cell;
    });
    return behaviour;
}

} // namespace iosage::train
