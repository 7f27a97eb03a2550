#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "manual.h"

namespace iosage::manual {
namespace {

/// Text that roff prints as it is, so that it can be copied into a shell.
std::string roff(std::string_view text) {
    std::string result = text.starts_with('.') ? "\\&" : "";
    for (const char c : text) {
        constexpr std::string_view special = "\\-'`~^";
        constexpr const char* forms[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha"};
        const std::size_t place = special.find(c);
        result += place == std::string_view::npos ? std::string(1, c) : forms[place];
    }
    return result;
}

std::string heading(const ProgramOutline& program, const std::string& name, const std::string& summary) {
    std::string title = name;
    std::transform(title.begin(), title.end(), title.begin(),
                   [](char c) { return is_letter(c) ? static_cast<char>(c - 'a' + 'A') : c; });
    return fmt::format(".TH {} 1 \"\" \"IOSage {}\" \"IOSage Manual\"\n.nh\n.ad l\n.SH NAME\n{} \\- {}\n", roff(title),
                       program.version, roff(name), roff(lower_case(summary.substr(0, 1)) + summary.substr(1)));
}

std::string value_of(const OptionOutline& option) {
    const bool has_dots = option.repeats && !option.value_name.ends_with("...");
    return option.value_name.empty() ? "" : fmt::format("\\fI{}\\fR{}", roff(option.value_name), has_dots ? "..." : "");
}

std::string section_of(std::string_view title, const std::vector<OptionOutline>& options) {
    std::string text = options.empty() ? "" : fmt::format(".SH {}\n", title);
    for (const OptionOutline& option : options) {
        std::vector<std::string> names(option.names.size());
        std::transform(option.names.begin(), option.names.end(), names.begin(),
                       [](const std::string& name) { return fmt::format("\\fB{}\\fR", roff(name)); });
        text += fmt::format(".TP\n{}\n{}\n", trim(fmt::format("{} {}", join(names, ", "), value_of(option))),
                            roff(option.help));
    }
    return text;
}

/// An example is indented, and a gap parts it from its comment. Other lines are notes.
std::string examples_section(const std::string& examples) {
    std::string text = ".SH EXAMPLES\n";
    for (const std::string_view line : split(examples, '\n')) {
        const std::string_view content = trim(line);
        const std::size_t gap = content.find("  ");
        if (content.empty()) {
            continue;
        }
        if (!line.starts_with(' ')) {
            text += fmt::format(
                "{}\n{}\n", contains(lower_case(line), "exit status") ? ".SH \"EXIT STATUS\"" : ".PP",
                roff(content.starts_with("Exit status:") ? trim(content.substr(content.find(':') + 1)) : content));
        } else if (gap == std::string_view::npos) {
            text += fmt::format(".PP\n\\fB{}\\fR\n", roff(content));
        } else {
            text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(content.substr(0, gap)), roff(trim(content.substr(gap))));
        }
    }
    return text;
}

} // namespace

std::string page_name(const CommandOutline& command) {
    std::string name = "iosage-" + command.name;
    std::replace(name.begin(), name.end(), ' ', '-');
    return name;
}

std::string man_page(const ProgramOutline& program) {
    std::string text = heading(program, "iosage", "diagnose the I/O of HPC jobs");
    text += fmt::format(R"(.SH SYNOPSIS
\fBiosage\fR [\fICOMMAND\fR] [\fIOPTIONS\fR] \fIINPUT\fR...
.br
\fBiosage \-\-version\fR
.SH DESCRIPTION
{}
Without a command, it runs \fB{}\fR.
.SH COMMANDS
)",
                        roff(program.description), program.commands.front().name);
    for (const CommandOutline& command : program.commands) {
        text += fmt::format(".TP\n\\fB{}\\fR\n{}; see \\fB{}\\fR(1).\n", command.name, roff(command.summary),
                            roff(page_name(command)));
    }
    return text + examples_section(program.examples) + R"(.SH FILES
.TP
\fI\(ti/.config/iosage/config.toml\fR
Your settings.
.TP
\fI/etc/iosage/site.toml\fR
The site's settings, facts and remedies.
.SH "SEE ALSO"
The full manual starts at \fIshare/doc/iosage/README.md\fR, in the folder that holds \fIbin/iosage\fR.
Its page \fIdocs/settings.md\fR lists the settings and their environment variables.
)";
}

std::string man_page(const ProgramOutline& program, const CommandOutline& command) {
    std::string text = heading(program, page_name(command), command.summary);
    text += fmt::format(".SH SYNOPSIS\n\\fBiosage {}\\fR [\\fIOPTIONS\\fR]", command.name);
    for (const OptionOutline& argument : command.arguments) {
        text += fmt::format(" [{}]", value_of(argument));
    }
    text += command.runs_program ? " \\-\\- \\fICOMMAND\\fR...\n" : "\n";
    return text + section_of("ARGUMENTS", command.arguments) + section_of("OPTIONS", command.options) +
           examples_section(command.examples) + ".SH \"SEE ALSO\"\n\\fBiosage\\fR(1)\n";
}

} // namespace iosage::manual
