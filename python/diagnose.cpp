#include <fmt/format.h>

#include "advise/job_files.h"
#include "base/parallel.h"
#include "detect/budget/projection.h"
#include "diagnose/compare/comparison.h"
#include "diagnose/report/diagnosis_report.h"
#include "fleet/peers.h"
#include "python/commands.h"

namespace iosage::python {
namespace {

/// The diagnoser, and what the arguments give it to draw on.
class Setup {
public:
    Setup(const Arguments& arguments, bool with_charts)
        : settings(arguments.settings()), diagnoser(settings, arguments.detector()),
          files_(advise::load_job_files(arguments.list("job_files"))) {
        if (!files_.errors.empty()) {
            throw Error(files_.errors[0]);
        }
        diagnosis_options.folder = &files_.folder;
        diagnosis_options.with_exploration = with_charts;
        if (arguments.has("anonymize")) {
            diagnosis_options.public_words = &public_words_.emplace(advise::load_public_words(settings));
        }
        if (const auto store = arguments.text("store")) {
            diagnosis_options.peers = &peers_.emplace(*store);
        }
        if (const auto path = arguments.text("as_on")) {
            diagnosis_options.as_on = &as_on_.emplace(read_storage_profile(*path));
        }
    }

    Settings settings;
    diagnose::Diagnoser diagnoser;
    diagnose::DiagnosisOptions diagnosis_options;

private:
    advise::LoadedJobFiles files_;
    std::optional<advise::PublicWords> public_words_;
    std::optional<fleet::PeerFinder> peers_;
    std::optional<StorageProfile> as_on_;
};

Result result_of(const std::shared_ptr<const diagnose::JobReport>& report) {
    return {[report](render::Format format) {
        if (format == render::Format::html) {
            return diagnose::render_html(*report);
        }
        if (format == render::Format::text) {
            return render::as_text(diagnose::diagnosis_document(*report, false));
        }
        std::string text;
        JsonWriter json(text);
        diagnose::write_diagnosis_json(json, *report);
        return text;
    }};
}

} // namespace

Result diagnose(const Arguments& arguments) {
    const formats::InputList inputs = arguments.inputs();
    const Setup setup(arguments, true);
    std::vector<Error> errors = inputs.errors;
    const auto report = std::make_shared<diagnose::JobReport>();
    if (arguments.has("merge")) {
        formats::MergedInputs merged =
            formats::read_merged(inputs, diagnosed_modules, setup.settings.threads.value_or(0));
        if (!merged.profile) {
            throw Error(merged.errors.at(0));
        }
        errors.insert(errors.end(), merged.errors.begin(), merged.errors.end());
        if (const StorageProfile* storage = setup.diagnosis_options.as_on) {
            detect::project_onto(*merged.profile, *storage);
        }
        *report = setup.diagnoser.diagnose(*merged.profile, setup.diagnosis_options);
    } else if (inputs.paths.size() > 1) {
        throw usage_error(fmt::format("diagnose takes one job, and {} were given", inputs.paths.size()),
                          "use diagnose_all, or join a job's processes with merge=True");
    } else {
        *report = setup.diagnoser.diagnose(inputs.open(0), setup.diagnosis_options);
    }
    Result result = result_of(report);
    result.errors = std::move(errors);
    return result;
}

Result diagnose_all(const Arguments& arguments) {
    const formats::InputList inputs = arguments.inputs();
    const Setup setup(arguments, false);
    Result all{.errors = inputs.errors};
    std::vector<std::shared_ptr<const diagnose::JobReport>> reports;
    run_in_order(inputs.paths.size(), setup.settings.threads.value_or(0), [&](std::size_t index) -> Completion {
        arguments.check_interrupt();
        try {
            const auto report = std::make_shared<const diagnose::JobReport>(
                setup.diagnoser.diagnose(inputs.open(index), setup.diagnosis_options));
            return [&, report] {
                reports.push_back(report);
                all.items.push_back(std::make_shared<Result>(result_of(report)));
            };
        } catch (...) {
            return [&, error = formats::current_input_error(inputs.paths[index])] { all.errors.push_back(error); };
        }
    });
    if (reports.empty()) {
        throw Error(all.errors.at(0));
    }
    all.render = [reports, is_plural = inputs.is_plural](render::Format /*format*/) {
        std::string text;
        for (const auto& report : reports) {
            text += text.empty() ? "" : "\n\n";
            text += render::as_text(diagnose::diagnosis_document(*report, is_plural));
        }
        return text;
    };
    return all;
}

Result compare(const Arguments& arguments) {
    const Settings settings = arguments.settings();
    const diagnose::Comparison comparison =
        diagnose::compare_inputs(arguments.text("before").value_or(""), arguments.text("after").value_or(""),
                                 diagnose::Diagnoser(settings, arguments.detector()), settings.threads.value_or(0));
    return {[comparison](render::Format format) { return diagnose::render_comparison(comparison, format, {}); }};
}

} // namespace iosage::python
