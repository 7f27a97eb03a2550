#include "support/jobfiles/job_file.h"

#include <array>

#include "base/node.h"
#include "support/jobfiles/format.h"
#include "support/jobfiles/script.h"

namespace iosage::jobfiles {
namespace {

struct SyntaxEntry {
    Syntax syntax;
    std::string_view name;
    const Format* format;
};

constexpr std::array<SyntaxEntry, 11> syntaxes{{
    {Syntax::namelist, "namelist", &namelist_format},
    {Syntax::shell, "shell", nullptr},
    {Syntax::key_value, "key_value", &key_value_format},
    {Syntax::openfoam, "openfoam", &openfoam_format},
    {Syntax::lammps, "lammps", nullptr},
    {Syntax::hints, "hints", &hints_format},
    {Syntax::json, "json", &json_format},
    {Syntax::toml, "toml", &toml_format},
    {Syntax::yaml, "yaml", &yaml_format},
    {Syntax::xml, "xml", &xml_format},
    {Syntax::plain, "plain", nullptr},
}};

const SyntaxEntry& entry_of(Syntax syntax) {
    return *std::ranges::find(syntaxes, syntax, &SyntaxEntry::syntax);
}

std::size_t number_after(std::string_view text, std::string_view label) {
    Cursor in(text);
    in.skip_past(label);
    return parse_unsigned(in.take_while(is_digit)).value_or(1);
}

std::optional<SyntaxFault> check_strictly(const JobFile& file) {
    try {
        if (file.syntax == Syntax::json) {
            parse_json(file.text, "");
        } else if (file.syntax == Syntax::toml && !trim(file.text).empty()) {
            parse_toml(file.text, "");
        }
    } catch (const Error& error) {
        return SyntaxFault{file.syntax == Syntax::json ? number_after(error.cause(), "at line ")
                                                       : number_after(error.subject(), ":"),
                           error.cause()};
    }
    return std::nullopt;
}

} // namespace

std::string_view syntax_name(Syntax syntax) {
    return entry_of(syntax).name;
}

std::optional<Syntax> syntax_named(std::string_view name) {
    const auto* const found = std::ranges::find(syntaxes, name, &SyntaxEntry::name);
    return found == syntaxes.end() ? std::nullopt : std::optional(found->syntax);
}

const Format* format_of(Syntax syntax) {
    return entry_of(syntax).format;
}

std::optional<SyntaxFault> check_syntax(const JobFile& file) {
    const Format* format = format_of(file.syntax);
    // Our scanners go first: they bound the depth, which toml++ does not for dotted keys.
    if (const std::optional<Fault> fault = format == nullptr ? scan_script(file).fault : format->read(file).fault()) {
        return SyntaxFault{line_at(file.text, fault->offset), fault->cause};
    }
    return check_strictly(file);
}

} // namespace iosage::jobfiles
