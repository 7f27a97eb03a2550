#include <algorithm>
#include <functional>
#include <numeric>
#include <random>

#include "steps.h"

namespace workloads {
namespace {

constexpr std::int64_t header_bytes = 64;
constexpr double block_bytes = 4096;

std::int64_t share_of_rank(const Step& step, Place place, std::int64_t requests) {
    // Induces parallelism_efficiency, with one or two busy ranks
    return place.rank < step.ranks ? requests : requests * step.light / 100;
}

std::int64_t size_of_file(const Step& step, std::int64_t ranks) {
    return step.shift + step.size * step.count * (step.order == "strided" ? 2 : 1) * (step.layout == "own" ? 1 : ranks);
}

std::vector<std::int64_t> requests_in_order(const Step& step, Place place) {
    std::vector<std::int64_t> requests(static_cast<std::size_t>(share_of_rank(step, place, step.count / step.batch)));
    std::iota(requests.begin(), requests.end(), 0);
    if (step.order == "random") {
        std::shuffle(requests.begin(), requests.end(), std::mt19937_64(static_cast<std::uint64_t>(place.rank)));
    } else if (step.order == "backward") {
        std::reverse(requests.begin(), requests.end());
    }
    return requests;
}

void use_file(const Step& step, Place place, const std::function<std::unique_ptr<DataFile>()>& open,
              std::vector<char>& data) {
    const std::vector<std::int64_t> requests = requests_in_order(step, place);
    if (requests.empty() && (step.layout == "own" || !step.uses_mpi())) {
        return;
    }
    const bool writes = step.kind == "write";
    std::unique_ptr<DataFile> file = open();
    std::int64_t done = 0;
    const auto is_due = [&done](std::int64_t every) { return every > 0 && done > 0 && done % every == 0; };
    for (std::int64_t pass = 0; pass < step.passes; ++pass) {
        for (const std::int64_t request : requests) {
            if (is_due(step.reopen)) {
                file.reset();
                file = open();
            }
            file->move(data.data(), step.size * step.batch, offset_of(step, place, request * step.batch));
            ++done;
            if (writes && is_due(step.header)) {
                file->move(data.data(), std::min(header_bytes, step.size), 0);
            }
            if (writes && is_due(step.sync)) {
                file->sync();
            }
        }
    }
}

} // namespace

std::string data_path_of(const Step& step, Place place, std::int64_t file) {
    const std::string owner = step.layout == "own" ? '_' + std::to_string(place.rank) : "";
    return step.name + owner + '_' + std::to_string(file) + ".dat";
}

std::int64_t offset_of(const Step& step, Place place, std::int64_t request) {
    const std::int64_t slot = step.order == "strided" ? 2 * request : request;
    if (step.layout == "interleaved") {
        return step.batch > 1 ? slot * step.size : step.shift + (slot * place.ranks + place.rank) * step.size;
    }
    const std::int64_t slots_before =
        step.layout == "own" ? 0 : place.rank * step.count * (step.order == "strided" ? 2 : 1);
    return step.shift + (slots_before + slot) * step.size;
}

void prepare_data(const Step& step, Place place) {
    const bool is_owner = step.layout == "own" ? share_of_rank(step, place, step.count) > 0 : place.rank == 0;
    for (std::int64_t file = 0; step.kind == "read" && is_owner && file < step.files; ++file) {
        make_file(data_path_of(step, place, file), size_of_file(step, place.ranks));
    }
}

void move_data(const Step& step, Place place, MpiOpener open_shared) {
    std::vector<char> data(static_cast<std::size_t>(step.size * step.batch), 'x');
    for (std::int64_t file = 0; file < step.files; ++file) {
        const std::string path = data_path_of(step, place, file);
        const auto open = [&] { return step.uses_mpi() ? open_shared(step, path, place) : open_with_libc(step, path); };
        use_file(step, place, open, data);
    }
}

Demand demand_of_data(const Step& step, std::int64_t ranks) {
    Demand demand;
    for (std::int64_t rank = 0; rank < ranks; ++rank) {
        const auto requests = static_cast<double>(share_of_rank(step, {rank, ranks}, step.count));
        const auto files = static_cast<double>(requests > 0 ? step.files : 0);
        const double extent = requests * static_cast<double>(step.size) * (step.order == "strided" ? 2 : 1);
        demand.bytes += step.kind == "reread" ? 0 : files * (extent + 2 * block_bytes);
        // A request may come with a seek, an open, a close, a sync and a header, and beneath MPI-IO is seen twice.
        demand.calls += files * (requests * static_cast<double>(step.passes) + 1) *
                        (step.reopen + step.sync + step.header > 0 ? 7 : 2);
    }
    return demand;
}

} // namespace workloads
