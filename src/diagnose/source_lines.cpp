#include "diagnose/source_lines.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "base/elf_file.h"

namespace iosage::diagnose {
namespace {

Dwarf_Word number_of(Dwarf_Die& scope, unsigned attribute) {
    Dwarf_Attribute found{};
    Dwarf_Word value = 0;
    IOSAGE_DW(dwarf_formudata)(IOSAGE_DW(dwarf_attr)(&scope, attribute, &found), &value);
    return value;
}

std::string path_in(Dwarf_Die& unit, const char* file) {
    Dwarf_Attribute found{};
    const char* folder = IOSAGE_DW(dwarf_formstring)(IOSAGE_DW(dwarf_attr)(&unit, DW_AT_comp_dir, &found));
    return (std::filesystem::path(folder == nullptr ? "" : folder) / (file == nullptr ? "" : file)).lexically_normal();
}

/// Clang writes no index of its units' addresses, which libdw's own look-up needs.
std::optional<Dwarf_Die> unit_at(Dwarf* information, Dwarf_Addr address) {
    Dwarf_Die unit{};
    if (IOSAGE_DW(dwarf_addrdie)(information, address, &unit) != nullptr) {
        return unit;
    }
    for (Dwarf_CU* last = nullptr;
         IOSAGE_DW(dwarf_get_units)(information, last, &last, nullptr, nullptr, &unit, nullptr) == 0;) {
        if (IOSAGE_DW(dwarf_haspc)(&unit, address) == 1) {
            return unit;
        }
    }
    return std::nullopt;
}

/// The functions around an address, the outermost first. Namespaces and Fortran's modules have no addresses.
bool find_functions(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& functions, int depth = 0) {
    constexpr int deepest = 64;
    Dwarf_Die child{};
    for (int more = depth < deepest ? IOSAGE_DW(dwarf_child)(&parent, &child) : 1; more == 0;
         more = IOSAGE_DW(dwarf_siblingof)(&child, &child)) {
        const int tag = IOSAGE_DW(dwarf_tag)(&child);
        const bool holds = IOSAGE_DW(dwarf_haspc)(&child, address) == 1;
        if (holds && (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)) {
            functions.push_back(child);
        }
        const bool may_hold = holds || tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram;
        if ((may_hold && find_functions(child, address, functions, depth + 1)) || holds) {
            return true;
        }
    }
    return false;
}

std::vector<SourcePlace> lines_at(Dwarf_Die& unit, Dwarf_Addr address) {
    Dwarf_Line* line = IOSAGE_DW(dwarf_getsrc_die)(&unit, address);
    Dwarf_Files* files = nullptr;
    if (line == nullptr || IOSAGE_DW(dwarf_getsrcfiles)(&unit, &files, nullptr) != 0) {
        return {};
    }
    std::vector<SourcePlace> sites{{path_in(unit, IOSAGE_DW(dwarf_linesrc)(line, nullptr, nullptr))}};
    IOSAGE_DW(dwarf_lineno)(line, &sites[0].line);
    std::vector<Dwarf_Die> functions;
    find_functions(unit, address, functions);
    std::reverse(functions.begin(), functions.end());
    for (Dwarf_Die& function : functions) {
        sites.back().function = readable_name(IOSAGE_DW(dwarf_diename)(&function));
        if (IOSAGE_DW(dwarf_tag)(&function) == DW_TAG_inlined_subroutine) {
            const char* caller =
                IOSAGE_DW(dwarf_filesrc)(files, number_of(function, DW_AT_call_file), nullptr, nullptr);
            sites.push_back({path_in(unit, caller), static_cast<int>(number_of(function, DW_AT_call_line))});
        }
    }
    return sites;
}

} // namespace

class SourceLines::Module {
public:
    explicit Module(const std::string& path) : path_(path) {
        // Debug files are looked for by build id alone: the usual search would also ask servers.
        callbacks_.find_debuginfo = IOSAGE_DW(dwfl_build_id_find_debuginfo);
        session_ = IOSAGE_DW(dwfl_begin)(&callbacks_);
        module_ = IOSAGE_DW(dwfl_report_elf)(session_, path.c_str(), path.c_str(), -1, 0, true);
        IOSAGE_DW(dwfl_report_end)(session_, nullptr, nullptr);
    }
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;
    ~Module() { end_(session_); }

    std::vector<SourcePlace> at(Dwarf_Addr address) {
        if (module_ == nullptr) {
            return {};
        }
        Dwarf_Addr bias = 0;
        Dwarf* information = IOSAGE_DW(dwfl_module_getdwarf)(module_, &bias);
        std::optional<Dwarf_Die> unit = information == nullptr ? std::nullopt : unit_at(information, address - bias);
        std::vector<SourcePlace> sites = unit ? lines_at(*unit, address - bias) : std::vector<SourcePlace>();
        if (sites.empty()) {
            sites.push_back({path_});
        }
        if (sites.back().function.empty()) {
            sites.back().function = readable_name(IOSAGE_DW(dwfl_module_addrname)(module_, address));
        }
        return sites;
    }

private:
    std::string path_;
    decltype(&dwfl_end) end_ = IOSAGE_DW(dwfl_end);
    Dwfl_Callbacks callbacks_{};
    Dwfl* session_ = nullptr;
    Dwfl_Module* module_ = nullptr;
};

SourceLines::SourceLines(double run_end) : run_end_(run_end) {
    libdw();
}

SourceLines::~SourceLines() = default;

std::vector<SourcePlace> SourceLines::at(const CodeAddress& place) {
    const auto [entry, is_new] = modules_.try_emplace(place.module);
    if (struct stat status{}; is_new && ::stat(place.module.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
                              static_cast<double>(status.st_mtime) <= run_end_) {
        entry->second = std::make_unique<Module>(place.module);
    }
    return entry->second == nullptr ? std::vector<SourcePlace>() : entry->second->at(place.address);
}

} // namespace iosage::diagnose
