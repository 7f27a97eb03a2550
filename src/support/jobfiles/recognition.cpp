#include <map>

#include "support/jobfiles/job_file.h"
#include "support/jobfiles/script.h"

namespace iosage::jobfiles {
namespace {

constexpr std::size_t examined_bytes = 64 * std::size_t{1024};

std::optional<Syntax> syntax_by_extension(std::string_view name) {
    constexpr std::pair<std::string_view, Syntax> extensions[] = {
        {"sh bash ksh zsh slurm sbatch sl pbs lsf bsub qsub", Syntax::shell},
        {"nml namelist", Syntax::namelist},
        {"mdp par fio ini", Syntax::key_value},
        {"lmp lammps", Syntax::lammps},
        {"hints", Syntax::hints},
        {"json", Syntax::json},
        {"toml", Syntax::toml},
        {"yaml yml", Syntax::yaml},
        {"xml", Syntax::xml},
        {"py c cc cpp cxx cu h hh hpp f for f77 f90 f95 f03 f08 usr jl r m pl rs go java lua csh tcsh md rst log "
         "out csv mk cmake",
         Syntax::plain},
    };
    const std::size_t dot = name.rfind('.');
    for (const auto& [list, syntax] : extensions) {
        if (dot != std::string_view::npos && is_among(name.substr(dot + 1), list)) {
            return syntax;
        }
    }
    return std::nullopt;
}

Syntax syntax_by_interpreter(std::string_view line) {
    for (const std::string_view word : split_words(line.substr(2))) {
        if (const std::string_view name = base_name(word); name != "env" && !name.starts_with('-')) {
            return is_among(name, "sh bash dash ksh zsh") ? Syntax::shell : Syntax::plain;
        }
    }
    return Syntax::plain;
}

bool is_csh_line(std::string_view line) {
    const std::vector<std::string_view> words = split_words(line);
    if (words.size() < 2) {
        return false;
    }
    const bool names_shell = is_among(words[0], "#PBS #$ #BSUB") && is_among(base_name(words.back()), "csh tcsh");
    return names_shell || is_among(words[0], "setenv unsetenv foreach") ||
           (words[0] == "set" && words.size() > 2 && words[2] == "=");
}

/// Without a "#!" line, a batch script may be for csh whatever its name.
Syntax shell_unless_csh(std::string_view text) {
    const std::vector<std::string_view> lines = lines_of(text);
    return std::ranges::any_of(lines, is_csh_line) ? Syntax::plain : Syntax::shell;
}

/// A line that only one syntax has.
std::optional<Syntax> syntax_by_mark(std::string_view line, std::string_view first_word) {
    if (is_csh_line(line)) {
        return Syntax::plain;
    }
    if (first_word == "FoamFile" || line.starts_with("FoamFile{")) {
        return Syntax::openfoam;
    }
    return std::nullopt;
}

std::optional<Syntax> syntax_of_assignment(std::string_view line, std::string_view first_word) {
    const std::size_t equals = line.find('=');
    if (equals != std::string_view::npos && split_words(line.substr(0, equals)).size() == 1) {
        const bool is_variable = !assigned_name(line).empty() && line.find_first_of("$`") != std::string_view::npos;
        return is_variable ? Syntax::shell : Syntax::key_value;
    }
    if (first_word.ends_with(':') || first_word == "-" || first_word == "---") {
        return Syntax::yaml;
    }
    return std::nullopt;
}

/// The syntax that a line suggests, and how strongly.
std::pair<std::optional<Syntax>, int> vote_of(std::string_view line, std::string_view first_word) {
    constexpr int decisive = 1000;
    constexpr int strong = 20;
    if (is_among(first_word, "#SBATCH #PBS #BSUB #COBALT #$ #FLUX: #flux:")) {
        return {Syntax::shell, decisive};
    }
    if (is_one_of(line[0], "#;!") || line.starts_with("//")) {
        return {std::nullopt, 0};
    }
    if (line.size() > 1 && line[0] == '&' && is_letter(line[1])) {
        return {Syntax::namelist, decisive};
    }
    if (first_word == "echo" && is_among(trim(line.substr(first_word.size())), "both screen log none")) {
        return {Syntax::lammps, 2};
    }
    const bool assigns = trim(line.substr(first_word.size())).starts_with('=');
    if (!assigns && (first_word.starts_with("./") ||
                     is_among(first_word, "export module srun mpirun mpiexec aprun jsrun ibrun cd source echo mkdir "
                                          "ulimit lfs fi done esac"))) {
        return {Syntax::shell, strong};
    }
    if (!assigns && is_among(first_word, "import def from program subroutine")) {
        return {Syntax::plain, strong};
    }
    if (!assigns && !line.ends_with(';') &&
        is_among(first_word, "units atom_style pair_style pair_coeff read_data read_restart create_box create_atoms "
                             "fix dump dump_modify thermo thermo_style timestep run restart write_restart variable")) {
        return {Syntax::lammps, 2};
    }
    for (const char* start : {"romio_", "cb_", "striping_", "ind_rd_", "ind_wr_", "cray_cb_"}) {
        if (line.starts_with(start)) {
            return {Syntax::hints, 2};
        }
    }
    if (const std::optional<Syntax> syntax = syntax_of_assignment(line, first_word)) {
        return {syntax, 1};
    }
    if (line.ends_with(';') && !contains(line, "=")) {
        return {Syntax::openfoam, 1};
    }
    return {is_letter(line[0]) ? std::optional(Syntax::plain) : std::nullopt, 1};
}

Syntax syntax_by_lines(std::string_view text) {
    std::map<Syntax, int> votes;
    bool has_dotted_key = false;
    for (const std::string_view whole : lines_of(text)) {
        const std::string_view line = trim(whole);
        if (line.empty()) {
            continue;
        }
        const std::string_view first_word = line.substr(0, line.find_first_of(" \t"));
        if (const std::optional<Syntax> marked = syntax_by_mark(line, first_word)) {
            return *marked;
        }
        has_dotted_key = has_dotted_key || line.starts_with("amr.") || line.starts_with("geometry.");
        if (const auto [syntax, weight] = vote_of(line, first_word); syntax) {
            votes[*syntax] += weight;
        }
    }
    const auto winner =
        std::max_element(votes.begin(), votes.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
    if (winner == votes.end()) {
        return Syntax::plain;
    }
    // AMReX's inputs may end with a namelist.
    return winner->first == Syntax::namelist && has_dotted_key ? Syntax::key_value : winner->first;
}

bool starts_as_json(std::string_view text) {
    const std::string_view rest = trim(text.substr(std::min<std::size_t>(text.size(), 1)));
    return !rest.empty() &&
           ((text[0] == '{' && is_one_of(rest[0], "\"}")) || (text[0] == '[' && is_one_of(rest[0], "{\"")));
}

} // namespace

Syntax recognise_syntax(std::string_view path, std::string_view text) {
    const std::string name = lower_case(base_name(path));
    text = trim(text.substr(content_start(text), examined_bytes));
    // Binary files, and UTF-16, in which no scanner would find anything.
    if (text.find('\0') != std::string_view::npos) {
        return Syntax::plain;
    }
    if (text.starts_with("#!") && (contains(text.substr(0, line_end(text, 0)), "/"))) {
        return syntax_by_interpreter(text.substr(0, line_end(text, 0)));
    }
    // LAMMPS's inputs are named for their subject, as in "in.c" for carbon.
    if (const std::optional<Syntax> syntax = syntax_by_extension(name); syntax && !name.starts_with("in.")) {
        return syntax == Syntax::shell ? shell_unless_csh(text) : *syntax;
    }
    if (is_among(name.substr(0, name.find('.')), "makefile gnumakefile cmakelists dockerfile readme")) {
        return Syntax::plain;
    }
    if (name.starts_with("namelist.")) {
        return Syntax::namelist;
    }
    if (name == "controldict" || name == "configdict") {
        return Syntax::openfoam;
    }
    if (text.starts_with('<')) {
        return Syntax::xml;
    }
    if (starts_as_json(text)) {
        return Syntax::json;
    }
    const Syntax syntax = syntax_by_lines(text);
    if (name.starts_with("in.") && syntax != Syntax::lammps) {
        return syntax_by_extension(name).value_or(syntax == Syntax::plain ? Syntax::lammps : syntax);
    }
    return contains(name, "hints") && (syntax == Syntax::plain || syntax == Syntax::key_value) ? Syntax::hints : syntax;
}

} // namespace iosage::jobfiles
