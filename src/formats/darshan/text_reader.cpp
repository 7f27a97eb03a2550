#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/line_reader.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/darshan/log_reader.h"
#include "formats/darshan/plausibility.h"
#include "formats/darshan/text_records.h"

namespace iosage::darshan {
namespace {

constexpr std::string_view version_key = "darshan log version";
constexpr std::string_view total_prefix = "total_";

std::string_view without_mail_quotes(std::string_view line) {
    return trim(line.substr(std::min(line.size(), line.find_first_not_of("> \t"))));
}

/// Takes the first word off `text`.
std::string_view take_word(std::string_view& text) {
    const auto* start = std::find_if_not(text.begin(), text.end(), [](char c) { return is_blank(c); });
    const auto* end = std::find_if(start, text.end(), [](char c) { return is_blank(c); });
    text = {end, text.end()};
    return {start, end};
}

/// Takes the last field off `text`.
std::string_view take_last(std::string_view& text, char separator) {
    const std::size_t at = text.rfind(separator);
    const std::string_view field = text.substr(at + 1);
    text = text.substr(0, at == std::string_view::npos ? 0 : at);
    while (separator == ' ' && text.ends_with(' ')) {
        text.remove_suffix(1);
    }
    return field;
}

bool is_module_name(std::string_view word) {
    return std::ranges::any_of(all_modules, [&](Module module) { return info(module).name == word; });
}

std::optional<Module> module_of_counter(std::string_view counter) {
    for (const Module module : all_modules) {
        if (counter.starts_with(info(module).prefix)) {
            return module;
        }
    }
    return std::nullopt;
}

/// A name can hold blanks or be empty, so the columns after it are taken from the right.
void parse_file_columns(std::string_view rest, CounterLine& line) {
    const char separator = contains(rest, "\t") ? '\t' : ' ';
    if (separator == '\t' ? std::ranges::count(rest, '\t') >= 3 : split_words(rest).size() >= 2) {
        line.file_system = take_last(rest, separator);
        line.mount_point = take_last(rest, separator);
    }
    line.name = separator == '\t' ? rest.substr(std::min<std::size_t>(1, rest.size())) : trim(rest);
}

class TextReader {
public:
    TextReader(Stream& text, const std::string& name)
        : lines_(text, name), records_(profile_), totals_(total_profile_) {
        profile_.source = name;
    }

    Profile read() && {
        while (const auto raw = lines_.next()) {
            const std::string_view line = without_mail_quotes(*raw);
            if (line.starts_with('#')) {
                read_held_line();
                read_comment(trim(line.substr(1)));
            } else if (line.starts_with(total_prefix)) {
                read_held_line();
                read_total(line.substr(total_prefix.size()));
            } else {
                hold(line);
            }
        }
        read_held_line();
        finish();
        return std::move(profile_);
    }

private:
    /// A counter line waits for the next one, which may be the rest of it that a mail program wrapped.
    void hold(std::string_view line) {
        constexpr std::size_t columns = 8;
        std::string_view rest = line;
        const std::string_view first = take_word(rest);
        if (!held_.empty() && !line.empty() && !is_module_name(first) && split_words(held_).size() < columns) {
            held_.append(contains(held_, "\t") ? "\t" : " ").append(line);
            return;
        }
        read_held_line();
        has_dxt_ = has_dxt_ || first.starts_with("X_");
        held_ = is_module_name(first) ? line : "";
        held_line_number_ = lines_.line_number();
    }

    void read_held_line() {
        if (!held_.empty()) {
            note_result(read_counter(held_), held_line_number_);
            held_.clear();
        }
    }

    void read_comment(std::string_view comment) {
        if (comment.ends_with(" module data")) {
            section_ = module_named(take_word(comment));
        } else if (contains(comment, "module contains incomplete data")) {
            for (const std::string_view word : split_words(comment)) {
                if (const auto module = module_named(word)) {
                    profile_.partial.add(*module);
                }
            }
        } else if (const std::size_t colon = comment.find(':'); colon != std::string_view::npos) {
            read_property(comment.substr(0, colon), trim(comment.substr(colon + 1)));
        }
    }

    void read_property(std::string_view key, std::string_view value) {
        Job& job = profile_.job;
        if (key == version_key) {
            read_version(value);
        } else if (key == "exe") {
            job.command = value;
        } else if (key == "uid") {
            job.user_id = parse_integer(value);
        } else if (key == "jobid") {
            job.id = parse_integer(value);
        } else if (key == "start_time") {
            job.start_time = parse_real(value);
        } else if (key == "end_time") {
            job.end_time = value == "0" ? std::nullopt : parse_real(value);
        } else if (key == "run time") {
            job.runtime_seconds = parse_real(value);
        } else if (key == "nprocs") {
            processes_ = parse_integer(value);
        } else if (const std::size_t equals = value.find('='); key == "metadata" && equals != std::string_view::npos) {
            job.metadata.emplace_back(trim(value.substr(0, equals)), trim(value.substr(equals + 1)));
        } else if (key == "mount entry") {
            const std::string_view type = take_last(value, contains(value, "\t") ? '\t' : ' ');
            job.mounts.add({value, type});
        } else if (key == "agg_time_by_slowest" && section_) {
            profile_.slowest_rank_seconds[static_cast<std::size_t>(*section_)] = parse_real(take_word(value));
        } else if (const auto module = key.ends_with(" module") ? module_named(take_word(key)) : std::nullopt) {
            announced_.add(*module);
        }
    }

    void read_version(std::string_view version) {
        if (!profile_.format_version.empty()) {
            throw Error(ErrorKind::invalid, fmt::format("{}:{}", profile_.source, lines_.line_number()),
                        "a second log starts here", "put each log's text in a file of its own");
        }
        if (version.starts_with("1.") || version.starts_with("2.")) {
            throw Error(
                ErrorKind::unsupported, profile_.source,
                fmt::format("this is the text of a Darshan {}.x log, whose counters differ from 3.x", version[0]),
                "record the job again with Darshan 3");
        }
        profile_.format_version = version;
        profile_.common_sizes_are_valid = version != "3.20";
    }

    void read_total(std::string_view text) {
        const std::size_t colon = text.find(':');
        const auto module = module_of_counter(text);
        if (module && colon != std::string_view::npos) {
            section_ = module;
            CounterLine line;
            line.module = *module;
            line.rank = shared_rank;
            line.counter = trim(text.substr(0, colon)).substr(info(*module).prefix.size());
            line.value = text.substr(colon + 1);
            note_result(totals_.add(line), lines_.line_number());
        }
    }

    bool read_counter(std::string_view text) {
        take_word(text);
        const auto rank = parse_integer(take_word(text));
        const std::string_view id_text = take_word(text);
        const std::string_view counter = take_word(text);
        const auto module = module_of_counter(counter);
        // Early parsers printed ids as signed numbers.
        const auto id =
            id_text.starts_with('-') ? std::optional<RecordId>(parse_integer(id_text)) : parse_unsigned(id_text);
        if (!module || !rank || !id) {
            return false;
        }
        CounterLine line{*module, *rank, *id, counter.substr(info(*module).prefix.size()), take_word(text), {}, {}, {}};
        parse_file_columns(text, line);
        return records_.add(line);
    }

    void note_result(bool readable, std::size_t line_number) {
        ++counter_lines_;
        if (!readable && unreadable_lines_++ == 0) {
            first_unreadable_line_ = line_number;
        }
    }

    void adopt_totals() {
        profile_.resolution = Resolution::totals;
        profile_.present = total_profile_.present;
        for (const Module module : all_modules) {
            profile_.table(module) = std::move(total_profile_.table(module));
        }
    }

    void warn_if_cut_off(const RecordAssembler& assembler) {
        for (const Module module : all_modules) {
            if (assembler.unfinished_modules().has(module)) {
                profile_.damaged.add(module);
                profile_.warnings.push_back(fmt::format(
                    "{} records lack counters: the text is cut off, or only an excerpt", info(module).name));
            }
        }
        for (const Module module : {Module::posix, Module::mpiio, Module::stdio, Module::dfs}) {
            if (announced_.has(module) && !profile_.present.has(module)) {
                // The module in which the text ends may have lost whole records too.
                profile_.damaged.add({module, section_.value_or(module)});
                profile_.warnings.push_back(fmt::format("the text lacks the {} records that its header lists: it is "
                                                        "cut off, or darshan-parser stopped at a "
                                                        "partial module (use --show-incomplete)",
                                                        info(module).name));
            }
        }
    }

    void finish() {
        const bool only_totals = profile_.present.empty() && !total_profile_.present.empty();
        if (only_totals) {
            adopt_totals();
        }
        if (profile_.present.empty() && (has_dxt_ || !announced_.empty() || !processes_)) {
            throw Error(ErrorKind::truncated, profile_.source,
                        has_dxt_
                            ? "this is the output of darshan-dxt-parser, which has no counters"
                            : "this darshan-parser text has no counters: it is cut off, or was made with --perf or "
                              "--file alone",
                        "give the log itself, or the output of: darshan-parser --base --show-incomplete LOG");
        }
        warn_if_cut_off(only_totals ? totals_ : records_);
        // One bad line is where a text was cut off.
        if (unreadable_lines_ > 1 + counter_lines_ / 20) {
            throw Error(ErrorKind::invalid, fmt::format("{}:{}", profile_.source, first_unreadable_line_),
                        fmt::format("{} of {} cannot be read, the first here", unreadable_lines_,
                                    format_count(counter_lines_, "counter line")),
                        "the text was changed after darshan-parser printed it; give the log itself, or the text as an "
                        "attachment");
        }
        if (unreadable_lines_ > 0) {
            profile_.damaged.add(profile_.present);
            profile_.warnings.push_back(fmt::format("{} could not be read, the first at line {}",
                                                    format_count(unreadable_lines_, "counter line"),
                                                    first_unreadable_line_));
        }
        if (!processes_) {
            profile_.warnings.emplace_back("the text lacks its header, so the run time and process count are unknown");
        }
        profile_.job.processes = processes_.value_or(1);
        check_plausibility(profile_, processes_.has_value());
    }

    LineReader lines_;
    Profile profile_;
    Profile total_profile_;
    RecordAssembler records_;
    RecordAssembler totals_;
    std::optional<Module> section_;
    std::optional<std::int64_t> processes_;
    ModuleSet announced_;
    bool has_dxt_ = false;
    std::string held_;
    std::size_t held_line_number_ = 0;
    double counter_lines_ = 0;
    double unreadable_lines_ = 0;
    std::size_t first_unreadable_line_ = 0;
};

bool is_parser_line(std::string_view line) {
    if (line.starts_with('#')) {
        return trim(line.substr(1)).starts_with(version_key);
    }
    if (line.starts_with(total_prefix)) {
        return module_of_counter(line.substr(total_prefix.size())) && contains(line, ":");
    }
    const std::vector<std::string_view> words = split_words(line);
    return words.size() >= 5 && module_named(words[0]) && parse_integer(words[1]) && module_of_counter(words[3]);
}

} // namespace

bool looks_like_parser_text(std::string_view head) {
    const std::string text = normalise_text(head, "");
    const std::vector<std::string_view> lines = split(text, '\n');
    return std::ranges::any_of(lines, [](std::string_view line) { return is_parser_line(without_mail_quotes(line)); });
}

Profile read_parser_text(Stream& text, const std::string& name) {
    return TextReader(text, name).read();
}

} // namespace iosage::darshan
