#include "support/jobfiles/fio.h"

#include <array>
#include <set>

#include "support/jobfiles/format.h"

namespace iosage::jobfiles {
namespace {

/// Each job copies the defaults, and includes may nest, so a small file can stand for very many options.
constexpr std::size_t most_options = 100'000;
/// fio runs no more.
constexpr std::size_t most_jobs = 4096;
constexpr std::size_t deepest_include = 8;

std::string main_name(std::string_view name) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 8> aliases{{
        {"readwrite", "rw"},
        {"blocksize", "bs"},
        {"blocksize_range", "bsrange"},
        {"io_limit", "io_size"},
        {"fileoffset", "offset"},
        {"nr_files", "nrfiles"},
        {"timeout", "runtime"},
        {"wait_for_previous", "stonewall"},
    }};
    const auto* const found = std::ranges::find_if(aliases, [&](const auto& alias) { return alias.first == name; });
    return std::string(found == aliases.end() ? name : found->second);
}

/// These never take the next word for their value.
bool is_flag(const std::string& name) {
    return is_among(name, "thread group_reporting stonewall time_based new_group exitall exitall_on_error "
                          "norandommap refill_buffers zero_buffers bs_unaligned verify_only minimal readonly "
                          "append-terse warnings-fatal bandwidth-log");
}

bool is_about_fio_itself(const std::string& name) {
    return is_among(name, "output output-format minimal append-terse terse-version eta eta-newline eta-interval "
                          "status-interval readonly warnings-fatal max-jobs alloc-size debug aux-path bandwidth-log");
}

class RunReader {
public:
    explicit RunReader(const FioCommand& command) : command_(command) {}

    FioRun read() {
        for (std::size_t at = 0; at < command_.words.size(); ++at) {
            if (command_.words[at].text.starts_with('-')) {
                take(option_at(at));
            } else {
                names_.push_back(command_.words[at].text);
            }
        }
        for (const std::string& name : names_) {
            const JobFile* file = command_.find_file(name, nullptr);
            run_.is_incomplete = run_.is_incomplete || file == nullptr;
            if (file != nullptr) {
                read_job_file(*file);
                // fio starts each further job file afresh.
                defaults_.clear();
            }
        }
        run_.is_incomplete = run_.is_incomplete || count_ > most_options;
        return std::move(run_);
    }

private:
    /// Leaves `at` on the option's last word.
    FioOption option_at(std::size_t& at) const {
        const Word& word = command_.words[at];
        const std::size_t equals = word.text.find('=');
        const std::string written = word.text.substr(0, equals);
        FioOption option{.name = main_name(written.substr(written.starts_with("--") ? 2 : 1)), .lead = written + '='};
        if (equals != std::string::npos) {
            option.value = word.text.substr(equals + 1);
        } else if (!is_flag(option.name) && at + 1 < command_.words.size()) {
            option.value = command_.words[++at].text;
            option.lead = written + ' ';
        }
        const Word& last = command_.words[at];
        if (word.begin < word.end && last.begin < last.end) {
            option.place = {command_.script, word.begin, last.end};
        }
        return option;
    }

    void take(FioOption option) {
        if (option.name == "section") {
            sections_.insert(option.value);
        } else if (!is_about_fio_itself(option.name)) {
            if (option.name == "name") {
                start_section(option.value);
            }
            end_at({option.place.file, option.place.end, option.place.end});
            add(std::move(option));
        }
    }

    void start_section(const std::string& name) {
        count_ += run_.jobs.size() < most_jobs ? defaults_.size() + 1 : most_options;
        is_in_job_ = name != "global" && count_ <= most_options;
        if (is_in_job_) {
            run_.jobs.push_back({name, defaults_, {}});
        }
    }

    void end_at(const FioPlace& place) {
        if (is_in_job_) {
            run_.jobs.back().end = place;
        }
    }

    void add(FioOption option) {
        ++count_;
        (is_in_job_ ? run_.jobs.back().options : defaults_).push_back(std::move(option));
    }

    /// Whatever its name, it has fio's syntax.
    static Outline outline_of(const JobFile& file) {
        return key_value_format.read({".fio", file.text, Syntax::key_value});
    }

    void read_job_file(const JobFile& file) {
        const Outline outline = outline_of(file);
        run_.is_incomplete = run_.is_incomplete || outline.gave_up() || outline.fault();
        for (const Entry* section : outline.root().members) {
            if (section->shape != Entry::Shape::table) {
                continue;
            }
            start_section(section->name);
            if (is_in_job_) {
                run_.jobs.back().runs = sections_.empty() || sections_.contains(section->name);
            }
            const Entry& last = section->members.empty() ? *section : *section->members.back();
            const std::size_t end = next_line(file.text, last.whole.end);
            end_at({&file, end, end});
            read_options(file, *section, 0);
        }
    }

    void read_options(const JobFile& file, const Entry& group, std::size_t depth) {
        for (const Entry* entry : group.members) {
            const std::string value = entry->value.value_or("");
            if (count_ > most_options || (entry->name == "include" && read_include(value, file, depth))) {
                continue;
            }
            add({.name = main_name(entry->name),
                 .value = with_variables(value),
                 .place = {&file, entry->whole.begin, entry->whole.end},
                 .lead = entry->content.empty()
                             ? entry->name + '='
                             : std::string(slice(file.text, entry->whole.begin, entry->content.begin)),
                 .is_shared = depth > 0,
                 .is_parameter = contains(value, "$")});
        }
    }

    bool read_include(const std::string& name, const JobFile& includer, std::size_t depth) {
        const JobFile* file = depth < deepest_include ? command_.find_file(name, &includer) : nullptr;
        if (file == nullptr) {
            return false;
        }
        count_ += 1 + file->text.size() / 64;
        const Outline outline = outline_of(*file);
        read_options(*file, outline.root(), depth + 1);
        return !outline.gave_up() && !outline.fault();
    }

    [[nodiscard]] std::string with_variables(std::string_view text) const {
        Cursor in(text);
        std::string result(in.take_until("$"));
        while (in.take("${")) {
            const auto value = command_.find_variable(in.take_until("}"));
            if (!value || !in.take("}")) {
                return std::string(text);
            }
            result.append(*value).append(in.take_until("$"));
        }
        return in.done() ? result : std::string(text);
    }

    const FioCommand& command_;
    FioRun run_;
    std::vector<FioOption> defaults_;
    std::vector<std::string> names_;
    std::set<std::string> sections_;
    bool is_in_job_ = false;
    std::size_t count_ = 0;
};

} // namespace

const FioOption* FioJob::find(std::string_view option) const {
    const auto found =
        std::find_if(options.rbegin(), options.rend(), [&](const FioOption& one) { return one.name == option; });
    return found == options.rend() ? nullptr : &*found;
}

FioRun read_fio_run(const FioCommand& command) {
    return RunReader(command).read();
}

TextEdit append_fio_option(const FioJob& job, std::string_view name, std::string_view value) {
    const std::string option = std::string(name).append("=").append(value);
    return job.end.file->syntax == Syntax::shell ? TextEdit{job.end.begin, job.end.begin, " --" + option}
                                                 : insert_lines(job.end.file->text, job.end.begin, option);
}

} // namespace iosage::jobfiles
