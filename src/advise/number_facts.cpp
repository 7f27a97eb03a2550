#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "advise/facts.h"
#include "base/paths.h"
#include "base/statistics.h"
#include "base/units.h"
#include "detect/file_amounts.h"

namespace iosage::advise {
namespace {

using detect::Amount;
using Number = std::optional<double>;

template <Amount Part> Number amount(const Facts& facts) {
    return facts.behaviour().amounts[Part];
}

template <Amount Part, Amount Whole> Number per(const Facts& facts) {
    return ratio(facts.behaviour().amounts[Part], facts.behaviour().amounts[Whole]);
}

template <class Measure> double sum(const Facts& facts, Measure measure) {
    double total = 0;
    for (const std::uint32_t index : facts.files()) {
        total += measure(facts.job().activity().files[index]);
    }
    return total;
}

template <class Test> Number share_of_bytes(const Facts& facts, Test test) {
    return ratio(sum(facts, [&](const detect::FileUse& file) { return test(file) ? file.amounts[Amount::bytes] : 0; }),
                 facts.behaviour().amounts[Amount::bytes]);
}

template <Module... Any> Number share_through(const Facts& facts) {
    return share_of_bytes(facts, [](const detect::FileUse& file) { return file.modules.has_any({Any...}); });
}

Number shared_share(const Facts& facts) {
    return share_of_bytes(facts, [](const detect::FileUse& file) { return file.is_shared; });
}

/// A few large collective calls do not make up for a stream of small independent ones.
Number collective_share(const Facts& facts) {
    return share_of_bytes(facts, [](const detect::FileUse& file) {
        return file.is_collective && file.amounts[Amount::shared_requests] <= file.amounts[Amount::requests] / 2;
    });
}

Number uncombined_share(const Facts& facts) {
    return share_of_bytes(facts, [](const detect::FileUse& file) { return file.is_uncombined; });
}

template <detect::Layer By> Number rewritten_share(const Facts& facts) {
    return share_of_bytes(facts, [](const detect::FileUse& file) {
        return file.amounts[Amount::rewrite_reads] > 0 && file.rewriting_layer == By;
    });
}

/// HDF5 converts types piece by piece, and before 1.14.1 only in independent calls.
Number collective_refused(const Facts& facts) {
    const auto& set = facts.finding().data_set;
    const bool is_asked = set ? set->asks_for_collective : rewritten_share<detect::Layer::library>(facts) > 0.5;
    return is_asked && collective_share(facts) < 0.5 ? 1 : 0;
}

Number chunk_size(const Facts& facts) {
    return facts.finding().data_set ? facts.finding().data_set->chunk_bytes() : std::nullopt;
}

Number chunks_in_cache(const Facts& facts) {
    const auto& set = facts.finding().data_set;
    return set && set->cache_bytes ? ratio(*set->cache_bytes, set->chunk_bytes().value_or(0)) : std::nullopt;
}

Number data_set_size(const Facts& facts) {
    const auto& set = facts.finding().data_set;
    if (!set) {
        return std::nullopt;
    }
    double whole = set->element_bytes;
    for (const std::int64_t length : set->shape) {
        whole *= static_cast<double>(length);
    }
    return whole;
}

/// What reading the costliest data set whole would take, at a rate that compressed data reaches too.
Number load_share(const Facts& facts) {
    constexpr double rate = 200e6;
    const Number bytes = data_set_size(facts);
    return bytes ? ratio(*bytes / rate, facts.finding().seconds) : std::nullopt;
}

/// As many as make 4 MiB, but few enough that a crash loses little.
Number rows_per_block(const Facts& facts) {
    const auto& set = facts.finding().data_set;
    return set && set->bytes_per_call > 0 ? std::clamp(std::floor(4 * MiB / set->bytes_per_call), 2.0, 1000.0) : 100;
}

/// For the chunks of one call, or if those fit already for all; twice that, as some collide in the cache's table.
/// Unknown if the cache is not too small.
Number cache_mebibytes(const Facts& facts) {
    const auto& set = facts.finding().data_set;
    if (!set || !set->cache_bytes) {
        return std::nullopt;
    }
    const double whole = data_set_size(facts).value_or(0);
    const double needed = set->touched_bytes > *set->cache_bytes / 2 ? set->touched_bytes : whole;
    return 2 * needed > *set->cache_bytes ? Number(2 * needed / MiB) : std::nullopt;
}

/// The stripe or the file system's block, and at least what most stripes are.
Number block_size(const Facts& facts) {
    return std::max({detect::block_bytes(facts.job(), facts.files()).value_or(0),
                     static_cast<double>(facts.finding().place.stripe_size.value_or(0)), double{MiB}});
}

Number software_share(const Facts& facts) {
    return ratio(sum(facts, [](const detect::FileUse& file) { return file.role == FileRole::software ? 1.0 : 0.0; }),
                 static_cast<double>(facts.files().size()));
}

double total_size(const Facts& facts) {
    return sum(facts, [](const detect::FileUse& file) { return file.size; });
}

/// A file that is written under another name and then renamed counts once.
Number file_size(const Facts& facts) {
    const auto is_renamed = [&](const detect::FileUse& file) {
        return facts.job().profile().final_names.contains(file.id);
    };
    const double renamed = sum(facts, [&](const detect::FileUse& file) { return is_renamed(file) ? 1.0 : 0.0; });
    const double empty = sum(facts, [](const detect::FileUse& file) { return file.size > 0 ? 0.0 : 1.0; });
    return ratio(total_size(facts), static_cast<double>(facts.files().size()) - std::min(renamed, empty));
}

Number busy_ranks(const Facts& facts) {
    const detect::Behaviour& behaviour = facts.behaviour();
    return behaviour.leading_ranks.empty() ? behaviour.active_ranks
                                           : static_cast<double>(behaviour.leading_ranks.size());
}

Number run_share(const Facts& facts) {
    const Profile& profile = facts.job().profile();
    return profile.has_durations ? ratio(facts.behaviour().slowest_seconds, profile.job.runtime_seconds.value_or(0))
                                 : std::nullopt;
}

Number stripe_count(const Facts& facts) {
    if (const detect::FileUse* file = facts.largest(); file != nullptr && file->layout != nullptr) {
        return static_cast<double>(detect::stripes_in_use(*file->layout, file->size));
    }
    const SiteFileSystem* system = facts.site_file_system();
    return system == nullptr ? std::nullopt : system->stripe_count;
}

/// Lustre allows no more than 2000.
double most_stripes(const Facts& facts) {
    const SiteFileSystem* system = facts.site_file_system();
    constexpr double most = 2000;
    const StripeLayout* layout = facts.largest() == nullptr ? nullptr : facts.largest()->layout;
    const std::int64_t logged = layout == nullptr ? 0 : layout->file_system_targets.value_or(0);
    return std::min(logged > 0 ? static_cast<double>(logged) : most,
                    system == nullptr ? most : system->storage_targets.value_or(most));
}

/// A stripe per node, within what the file system has.
Number stripes(const Facts& facts) {
    return std::min(std::max(facts.setup().nodes, 2.0), most_stripes(facts));
}

/// A file per node, and never so few that one or two ranks do all the work again.
Number writers(const Facts& facts) {
    return std::min(std::max(facts.setup().nodes, 4.0), facts.behaviour().processes);
}

/// The most groups of equal size that the ranks can form, up to one per node.
Number rank_groups(const Facts& facts) {
    constexpr double most = 100'000;
    auto groups = static_cast<std::int64_t>(std::clamp(facts.setup().nodes, 1.0, most));
    while (groups > 1 && std::fmod(facts.behaviour().processes, static_cast<double>(groups)) != 0) {
        --groups;
    }
    return static_cast<double>(groups);
}

Number small_files_in_folder(const Facts& facts) {
    const auto folder = facts.folder();
    const auto is_one = [&](const detect::FileUse& file) {
        return folder && file.amounts[Amount::bytes_written] > 0 && file.size < MiB && lies_in(file.name, *folder);
    };
    return static_cast<double>(std::ranges::count_if(facts.job().activity().files, is_one));
}

Number files_per_folder(const Facts& facts) {
    std::set<std::string_view> folders;
    for (const std::uint32_t index : facts.files()) {
        folders.insert(folder_of_path(facts.job().activity().files[index].name));
    }
    return ratio(static_cast<double>(facts.files().size()), static_cast<double>(folders.size()));
}

/// Of the whole job, as Darshan's HDF5 module counts them.
Number hdf5_flushes_per_open(const Facts& facts) {
    const ModuleInfo& layout = info(Module::h5f);
    const std::size_t flush_word = layout.word_of("FLUSHES").value_or(0);
    const std::size_t open_word = layout.word_of("OPENS").value_or(0);
    double flushes = 0;
    double opens = 0;
    for (const Record record : facts.job().profile().table(Module::h5f)) {
        flushes += record.amount(flush_word);
        opens += record.amount(open_word);
    }
    return ratio(flushes, opens);
}

/// One core stays with the process that consumes the data. Each worker holds its own batches in memory.
Number workers(const Facts& facts) {
    return std::clamp(facts.setup().cores_per_rank.value_or(5) - 1, 1.0, 8.0);
}

struct NumberFact {
    std::string_view name;
    Number (*measure)(const Facts&);
    /// Where a search for a better value must end.
    double (*most)(const Facts&) = [](const Facts&) { return HUGE_VAL; };
};

constexpr auto number_table = std::to_array<NumberFact>({
    {"processes", [](const Facts& facts) -> Number { return facts.behaviour().processes; }},
    {"nodes", [](const Facts& facts) -> Number { return facts.setup().nodes; },
     [](const Facts& facts) { return facts.behaviour().processes; }},
    {"busy_ranks", busy_ranks},
    {"busiest_rank_share", [](const Facts& facts) -> Number { return facts.behaviour().busiest_rank_share; }},
    {"run_share", run_share},
    {"files", amount<Amount::files>},
    {"bytes", amount<Amount::bytes>},
    {"file_size", file_size},
    {"mebibytes_per_rank",
     [](const Facts& facts) { return ratio(total_size(facts) / MiB, facts.behaviour().processes); }},
    {"passes", [](const Facts& facts) { return ratio(facts.behaviour().amounts[Amount::bytes], total_size(facts)); }},
    {"request_size", per<Amount::bytes, Amount::requests>},
    {"opens_per_file", per<Amount::metadata_calls, Amount::files>},
    {"written_share", per<Amount::bytes_written, Amount::bytes>},
    {"jump_share", per<Amount::jump_bytes, Amount::bytes>},
    {"synced_share", per<Amount::synced_bytes, Amount::bytes>},
    {"repeated_share", per<Amount::repeated_bytes, Amount::bytes>},
    {"one_stripe_share", per<Amount::one_stripe_bytes, Amount::bytes>},
    {"shared_share", shared_share},
    {"collective_share", collective_share},
    {"uncombined_share", uncombined_share},
    {"collective_refused", collective_refused},
    {"sieved_share", rewritten_share<detect::Layer::mpiio>},
    {"rewritten_share", rewritten_share<detect::Layer::library>},
    {"misaligned_share", per<Amount::misaligned_requests, Amount::requests>},
    {"call_size", per<Amount::mpiio_bytes, Amount::mpiio_calls>},
    {"chunk_size", chunk_size},
    {"chunks_in_cache", chunks_in_cache},
    {"cache_mebibytes", cache_mebibytes, [](const Facts&) { return 2048.0; }},
    {"chunk_kibibytes", [](const Facts&) -> Number { return 1024; }},
    {"compression_level", [](const Facts&) -> Number { return 4; }},
    {"total_size", [](const Facts& facts) -> Number { return total_size(facts); }},
    {"data_set_mebibytes", [](const Facts& facts) { return ratio(data_set_size(facts).value_or(INFINITY), MiB); }},
    {"rows_per_block", rows_per_block},
    {"load_share", load_share},
    {"block_size", block_size},
    {"mpiio_share", share_through<Module::mpiio>},
    {"stdio_share", share_through<Module::stdio>},
    {"pnetcdf_share", share_through<Module::pnetcdf_file, Module::pnetcdf_var>},
    {"software_share", software_share},
    {"stripe_count", stripe_count},
    {"stripes", stripes, most_stripes},
    {"writers", writers},
    {"workers", workers, [](const Facts& facts) { return facts.setup().cores_per_rank.value_or(8); }},
    {"rank_groups", rank_groups},
    {"hdf5_flushes_per_open", hdf5_flushes_per_open},
    {"files_per_folder", files_per_folder},
    {"small_files_in_folder", small_files_in_folder},
});

} // namespace

std::optional<double> Facts::number(std::string_view name) const {
    const auto* const fact = std::ranges::find(number_table, name, &NumberFact::name);
    const Number value = fact == number_table.end() ? std::nullopt : fact->measure(*this);
    return value && name == scaled_ ? Number(std::min(*value * factor_, fact->most(*this))) : value;
}

Facts Facts::scaled(std::string_view name, double factor) const {
    Facts facts = *this;
    facts.scaled_ = name;
    facts.factor_ = factor;
    return facts;
}

Variables fact_variables() {
    static constexpr auto variables = [] {
        std::array<Expression::Variable, text_facts.size() + number_table.size()> all;
        for (std::size_t fact = 0; fact < all.size(); ++fact) {
            all[fact] = fact < text_facts.size() ? Expression::Variable{text_facts[fact], Expression::Type::text}
                                                 : Expression::Variable{number_table[fact - text_facts.size()].name};
        }
        return all;
    }();
    return variables;
}

} // namespace iosage::advise
