#include <fmt/format.h>

#include <algorithm>

#include "base/statistics.h"
#include "base/units.h"
#include "detect/budget/excess.h"

namespace iosage::detect {
namespace {

double rewriting_share(const Amounts& amounts) {
    return std::min(
        1.0, share_of(amounts[Amount::rewrite_seconds], amounts[Amount::seconds] - amounts[Amount::metadata_seconds]));
}

} // namespace

std::optional<Finding> find_rewrites(JobView& job) {
    auto finding = measured_finding(
        job, rewrites_id, [](const FileUse& file) { return file.amounts[Amount::rewrite_reads] > 0; },
        [](const FileList& /*files*/, const Behaviour& behaviour) { return rewriting_share(behaviour.amounts) > 0.1; });
    if (!finding) {
        return std::nullopt;
    }
    const Amounts& amounts = finding->behaviour.amounts;
    const FileUse& first = job.activity().files[finding->members[0]];
    const bool is_joined = first.is_collective && !first.is_uncombined;
    // Ranks that rewrite one file by themselves also take turns at it, in pieces that the library chooses.
    const double share =
        std::max(rewriting_share(amounts), first.is_shared && !is_joined ? share_beyond_reference(job, *finding) : 0);
    const double read = amounts[Amount::bytes] - amounts[Amount::bytes_written];
    const double given = amounts[Amount::bytes] - amounts[Amount::rewrite_bytes];
    finding->title = "Data is read only to be written back";
    finding->precedence = Precedence::rewrites;
    // Independent calls lock each piece first. The exchange of collective ones is a cause of its own.
    const double above = is_joined ? 0 : share;
    finding->excess = {above, above, first.rewriting_layer == Layer::mpiio ? above : 0, share};

    const bool is_certain =
        first.rewriting_layer == Layer::mpiio || first.modules.has_any({Module::h5d, Module::pnetcdf_var});
    const std::string_view layer = first.rewriting_layer == Layer::mpiio ? "MPI-IO" : "the library";
    const std::string reads = format_count(amounts[Amount::rewrite_reads], "read");
    finding->evidence.push_back(
        {"rewrite_reads",
         is_certain
             ? fmt::format("the program only writes, yet {} makes {}, each before a write", layer, reads)
             : fmt::format("{} alternate with the writes, as when a library updates parts of its records or chunks",
                           reads),
         amounts[Amount::rewrite_reads], 0});
    finding->evidence.push_back(
        {"rewrite_bytes",
         fmt::format("{} and {} are written to store {}",
                     read > 0 ? format_bytes(read) + " are read" : "those reads return nothing,",
                     format_bytes(amounts[Amount::bytes_written]), format_bytes(given)),
         amounts[Amount::rewrite_bytes], 0});
    return finding;
}

} // namespace iosage::detect
