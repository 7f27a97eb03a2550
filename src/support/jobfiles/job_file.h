#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace iosage::jobfiles {

enum class Syntax {
    namelist,  ///< Fortran namelists, such as WRF's namelist.input.
    shell,     ///< sh and bash, with or without a scheduler's directives.
    key_value, ///< GROMACS .mdp, AMReX inputs, and INI files such as Nek5000's and fio's.
    openfoam,
    lammps,
    hints, ///< ROMIO's lines of "key value".
    json,
    toml,
    yaml,
    xml,
    plain, ///< Source code, csh and anything else: only edits of the text apply.
};

std::string_view syntax_name(Syntax syntax);
std::optional<Syntax> syntax_named(std::string_view name);

/// A script or an input of a job. `text` holds its bytes as they are, whatever their encoding.
struct JobFile {
    std::string path;
    std::string text;
    Syntax syntax = Syntax::plain;
};

Syntax recognise_syntax(std::string_view path, std::string_view text);

struct SyntaxFault {
    std::size_t line = 0;
    std::string cause;
};

/// The first fault in the file's structure. It catches a broken edit; it does not know the keys of any program.
std::optional<SyntaxFault> check_syntax(const JobFile& file);

} // namespace iosage::jobfiles
