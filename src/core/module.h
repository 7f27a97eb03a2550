#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "core/counters.h"

namespace iosage::inline core {

/// The layers and add-ons that a Profile can hold, in the order darshan-parser prints them.
enum class Module : std::uint8_t {
    posix,
    mpiio,
    h5f,
    h5d,
    pnetcdf_file,
    pnetcdf_var,
    lustre,
    stdio,
    dxt_posix,
    dxt_mpiio,
    heatmap,
    dfs,
    daos,
};

inline constexpr std::array all_modules{
    Module::posix,       Module::mpiio,  Module::h5f,   Module::h5d,       Module::pnetcdf_file,
    Module::pnetcdf_var, Module::lustre, Module::stdio, Module::dxt_posix, Module::dxt_mpiio,
    Module::heatmap,     Module::dfs,    Module::daos,
};

class ModuleSet {
public:
    constexpr ModuleSet() = default;
    constexpr ModuleSet(std::initializer_list<Module> modules) {
        for (const Module module : modules) {
            add(module);
        }
    }
    static constexpr ModuleSet all() {
        ModuleSet set;
        set.bits_ = (1U << all_modules.size()) - 1;
        return set;
    }

    constexpr void add(Module module) { bits_ |= bit(module); }
    constexpr void add(ModuleSet other) { bits_ |= other.bits_; }
    [[nodiscard]] constexpr bool has(Module module) const { return (bits_ & bit(module)) != 0; }
    [[nodiscard]] constexpr bool has_any(ModuleSet other) const { return (bits_ & other.bits_) != 0; }
    [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }

private:
    static constexpr unsigned bit(Module module) { return 1U << static_cast<unsigned>(module); }

    unsigned bits_ = 0;
};

/// DFS and DAOS records end with a pool and a container UUID, and DAOS then with an object id.
inline constexpr std::size_t uuid_pair_words = 4;
inline constexpr std::size_t object_id_words = 2;

struct ModuleInfo {
    std::string_view name;   ///< "MPI-IO"
    std::string_view prefix; ///< "MPIIO_"
    /// Without the prefix. Empty for the modules whose records vary in size.
    std::span<const std::string_view> counters;
    std::size_t trailing_words = 0;

    [[nodiscard]] std::size_t counters_end() const { return first_counter_word + counters.size(); }
    [[nodiscard]] std::size_t record_words() const { return counters_end() + trailing_words; }
    [[nodiscard]] std::string_view counter_at(std::size_t word) const { return counters[word - first_counter_word]; }
    [[nodiscard]] std::optional<std::size_t> word_of(std::string_view counter) const;
};

const ModuleInfo& info(Module module);
/// Ignores case, and takes "MPIIO" for "MPI-IO".
std::optional<Module> module_named(std::string_view name);

enum class CounterType { integer, real, record_id };
CounterType type_of(std::string_view counter);

/// Their records are streamed, and no Profile holds them.
inline constexpr ModuleSet dxt_modules{Module::dxt_posix, Module::dxt_mpiio};

/// The modules that `join_files` reads.
inline constexpr ModuleSet diagnosed_modules{Module::posix,       Module::stdio, Module::dfs, Module::daos,
                                             Module::mpiio,       Module::h5f,   Module::h5d, Module::pnetcdf_file,
                                             Module::pnetcdf_var, Module::lustre};

} // namespace iosage::inline core
