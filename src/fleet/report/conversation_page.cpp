#include "fleet/report/conversation_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/calendar.h"
#include "base/folders.h"
#include "base/node.h"
#include "base/option_values.h"
#include "base/output_folder.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "diagnose/report/diagnosis_report.h"
#include "fleet/report/fleet_report.h"

namespace iosage::fleet {
namespace {

constexpr std::size_t most_causes = 3;
constexpr double least_told_hours = 0.01;
constexpr std::size_t most_example_files = 3;

/// Of these jobs' run time together.
std::optional<detect::Speedup> speedup_of(const Usage& usage) {
    const auto after = [&](double saving) { return 1 / std::max(1 - saving / usage.rank_hours, 0.01); };
    if (usage.rank_hours <= 0 || usage.outdated_jobs > 0) {
        return std::nullopt;
    }
    return detect::Speedup{after(usage.recoverable_rank_hours), after(usage.least_recoverable_rank_hours),
                           after(usage.most_recoverable_rank_hours)};
}

std::string day_if_known(double time) {
    return time > 0 ? format_day(day_of(time)) : "-";
}

class ConversationWriter {
public:
    ConversationWriter(const UsageGroup& conversation, const Store& store, const diagnose::Diagnoser& diagnoser)
        : conversation_(conversation), store_(store), diagnoser_(diagnoser),
          cards_(detect::load_all_cards(diagnoser.knowledge())),
          application_(conversation.application.empty() ? "your program" : conversation.application) {}

    render::Document write() && {
        page_.report_kind = "I/O advice";
        page_.name = conversation_.application;
        page_.section({"verdict"});
        write_opening();
        std::size_t number = 0;
        for (const CauseUsage& cause : std::views::take(conversation_.causes, most_causes)) {
            if (number == 0 || cause.usage.recoverable_rank_hours >= conversation_.usage.recoverable_rank_hours / 10) {
                write_cause(cause, ++number);
            }
        }
        write_jobs();
        page_.heading("To see it for yourself");
        // A log in an archive cannot be named.
        if (is_file(conversation_.worst.source)) {
            page_.item("This shows the whole diagnosis of the first job above:");
            page_.code("iosage diagnose " + jobfiles::shell_quote(conversation_.worst.source));
        }
        page_.item("The gains are forecasts from the jobs' logs. Inside an allocation, this finds the lines to change "
                   "in your job's files, and measures the gain in paired runs:");
        page_.code("iosage tune -- sh job.sh");
        return std::move(page_);
    }

private:
    [[nodiscard]] std::string period() const {
        const std::string first = day_if_known(conversation_.first_start_time);
        const std::string last = day_if_known(conversation_.last_start_time);
        return first == "-" ? "" : (first == last ? " on " + first : fmt::format(" from {} to {}", first, last));
    }

    void write_opening() {
        const Usage& usage = conversation_.usage;
        page_.title(fmt::format("For {}{}: how {} can spend less time in I/O", conversation_.user,
                                conversation_.user_id ? fmt::format(" (user id {})", *conversation_.user_id) : "",
                                application_));
        const std::string runs =
            usage.jobs == 1 ? "Your run"
            : usage.costly_jobs == usage.jobs
                ? fmt::format("Your {} runs", format_count(usage.jobs))
                : fmt::format("{} of your {} runs", format_count(usage.costly_jobs), format_count(usage.jobs));
        page_.paragraph(fmt::format(
            "{} of {}{} lost time in reading and writing files. A change should save {} of the time of {}.", runs,
            application_, period(), format_share(share_of(usage.recoverable_rank_hours, usage.rank_hours)),
            usage.jobs == 1 ? "that run" : fmt::format("all {}", format_count(usage.jobs))));
        if (usage.recoverable_rank_hours >= least_told_hours) {
            page_.paragraph(
                fmt::format("That is {} rank-hours{}. A rank-hour is one process for one hour.", format_saving(usage),
                            conversation_.lacks_node_hours
                                ? ""
                                : fmt::format(", or {} node-hours", format_hours(usage.recoverable_node_hours))));
        }
        if (conversation_.other_jobs > 0) {
            page_.paragraph(fmt::format("These are a selection, which leaves out {} of that time.",
                                        format_count(conversation_.other_jobs, "other run")));
        }
        if (conversation_.slower_since) {
            page_.paragraph(
                fmt::format("Its I/O has been slower since {} than in like runs before. Look at what changed "
                            "then: the program, its input, or the modules that it loads.",
                            format_day(*conversation_.slower_since)));
        }
        // A few may be trial runs.
        if (const std::size_t later = conversation_.later_jobs;
            later >= 3 && later * usage.costly_jobs >= 3 * (usage.jobs - later)) {
            page_.paragraph(
                fmt::format("Your latest {} runs no longer show it, so you may have made the change already.",
                            format_count(later)));
        }
        if (usage.storage_rank_hours > 0) {
            page_.paragraph(
                fmt::format("Your runs also lost {} rank-hours while the storage was slow for everyone. That "
                            "was not your doing, and is not counted here.",
                            format_hours(usage.storage_rank_hours)));
        }
    }

    void write_cause(const CauseUsage& cause, std::size_t number) {
        enum { job_id, start_time, diagnosis };
        auto row = store_.database().query(
            "SELECT job_id, start_time, diagnosis FROM jobs JOIN details USING (key) WHERE key = ?",
            {cause.example.key});
        const bool is_stored = row.next() && !row.is_null(diagnosis);
        const Node stored = parse_json(is_stored ? row.text(diagnosis) : R"({"findings": []})", store_.name());
        const auto& findings = stored.at("findings").items();
        const auto finding =
            std::ranges::find(findings, cause.name, [](const Node& one) { return one.at("id").text(); });
        const detect::Card* card = detect::find_card(cards_, cause.name);
        page_.heading(
            fmt::format("{}. {}", number, finding != findings.end() ? finding->at("title").text() : cause.name),
            format_count(cause.usage.jobs, "run") +
                (cause.last_start_time > 0 ? ", the last on " + day_if_known(cause.last_start_time) : ""));
        if (card != nullptr) {
            page_.labelled_item("Cause:", card->meaning);
        }
        if (finding != findings.end()) {
            std::vector<std::string> files = finding->texts_or_none("files");
            files.resize(std::min(files.size(), most_example_files));
            page_.labelled_item(
                "Example:",
                fmt::format("{}, in {}",
                            row.integer(job_id) > 0 ? fmt::format("job {}", row.integer(job_id)) : "the costliest run",
                            files.empty() ? "its files" : join(files, ", ")));
            for (const std::string& evidence : finding->texts_or_none("evidence")) {
                page_.detail(evidence);
            }
        }
        if (!(is_stored && write_fitted_change(cause, row.number(start_time))) && card != nullptr) {
            page_.labelled_item("Change:", card->change);
            for (const std::string& exception : card->not_when) {
                page_.detail("Not if: " + exception);
            }
        }
        const std::optional<detect::Speedup> speedup = speedup_of(cause.usage);
        std::vector<std::string> gains;
        if (speedup) {
            gains.push_back("such runs should be " + detect::describe_speedup(*speedup));
        }
        if (!speedup || cause.usage.recoverable_rank_hours >= least_told_hours) {
            gains.push_back(format_saving(cause.usage) + " rank-hours in all");
        }
        page_.labelled_item("Gain:", join(gains, "; "));
        for (const std::string& warning : stored.texts_or_none("warnings")) {
            page_.detail(fmt::format("Note on the example: {}.", warning));
        }
    }

    /// Returns false if the log is gone, is now another job's, or no longer gives this finding a change of its own.
    bool write_fitted_change(const CauseUsage& cause, double start_time) {
        if (!is_file(cause.example.source)) {
            return false;
        }
        try {
            const Profile profile = formats::Source::open(cause.example.source).read_profile(diagnosed_modules);
            if (printable(user_of(profile)) != conversation_.user || profile.job.start_time != start_time) {
                return false;
            }
            const diagnose::JobReport report = diagnoser_.diagnose(profile);
            const std::size_t number = number_of(report.diagnosis, cause.name);
            const auto is_its_own = [&](const advise::Recommendation& entry) {
                return !entry.is_alternative && number_of(report.diagnosis, entry.finding) == number;
            };
            if (number == 0 || std::ranges::none_of(report.advice.recommendations, is_its_own)) {
                return false;
            }
            diagnose::write_advice_for(page_, report, *report.diagnosis.find(cause.name));
            return true;
        } catch (const Error&) {
            // The store has enough for a page without it.
            return false;
        }
    }

    void write_jobs() {
        page_.heading(conversation_.usage.costly_jobs > conversation_.costliest_jobs.size()
                          ? "The runs that would gain most"
                          : "The runs");
        render::Table table{{"Job", "Day (UTC)", "Processes", "Run time", "In I/O", "To save"}, {}, 2};
        for (const Run& run : conversation_.costliest_jobs) {
            table.rows.push_back({run.job_id > 0 ? std::to_string(run.job_id) : "-", day_if_known(run.start_time),
                                  format_count(run.processes), format_seconds(run.seconds),
                                  format_seconds(run.io_seconds), format_seconds(run.saving)});
        }
        page_.table(table);
    }

    const UsageGroup& conversation_;
    const Store& store_;
    const diagnose::Diagnoser& diagnoser_;
    std::vector<detect::Card> cards_;
    std::string application_;
    render::Document page_;
};

} // namespace

render::Document conversation_page(const UsageGroup& conversation, const Store& store,
                                   const diagnose::Diagnoser& diagnoser) {
    return ConversationWriter(conversation, store, diagnoser).write();
}

std::string page_name(const UsageGroup& conversation) {
    constexpr std::size_t longest_part = 60;
    std::string name = conversation.user.substr(0, longest_part) +
                       (conversation.user_id ? fmt::format(".{}-", *conversation.user_id) : "-") +
                       conversation.application.substr(0, longest_part);
    std::ranges::replace_if(name, [](char c) { return !is_name_character(c) && c != '-' && c != '.'; }, '_');
    // It would be hidden, or taken for an option.
    name[0] = is_name_character(name[0]) ? name[0] : '_';
    return name;
}

render::Format page_format(std::string_view option, const std::string& text) {
    constexpr std::array formats{render::Format::html, render::Format::markdown, render::Format::text};
    constexpr std::array<std::string_view, 3> names{"html", "markdown", "text"};
    return formats.at(choice_option(option, text, names));
}

std::vector<WrittenPage> write_pages(const Stats& stats, const Store& store, const diagnose::Diagnoser& diagnoser,
                                     const std::string& folder, render::Format format) {
    const std::string_view extension =
        format == render::Format::html ? "html" : (format == render::Format::markdown ? "md" : "txt");
    OutputFolder output(folder);
    std::vector<WrittenPage> written;
    std::map<std::string, std::size_t> uses;
    for (const UsageGroup& conversation : stats.conversations) {
        // Jobs without a user may be several people's.
        if (conversation.user.empty()) {
            continue;
        }
        const std::string stem = page_name(conversation);
        const std::size_t use = ++uses[lower_case(stem)];
        const std::string name = fmt::format("{}{}.{}", stem, use > 1 ? fmt::format("+{}", use) : "", extension);
        const render::Document page = conversation_page(conversation, store, diagnoser);
        write_file(output.draft_of(folder) / name,
                   format == render::Format::html ? as_html(page) : as_text(page, format), private_mode);
        written.push_back({conversation.user, conversation.application, std::filesystem::path(folder) / name});
    }
    output.commit();
    return written;
}

} // namespace iosage::fleet
