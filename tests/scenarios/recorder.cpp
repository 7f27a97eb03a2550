#include "scenarios/recorder.h"

#include <utility>

namespace iosage::scenarios {
namespace {

constexpr std::int64_t storage_targets = 64;
/// Beyond this, only bzip2 keeps a log small enough for the repository.
constexpr std::size_t most_files_with_zlib = 1500;

} // namespace

Recorder::Recorder(JobDescription description)
    : description_(std::move(description)), job_(description_.ranks, description_.seconds, description_.command),
      period_{0.5, 1} {
    job_.number_files();
}

std::string Recorder::path_of(const std::string& file) const {
    return file.starts_with('/') || file.starts_with('<') ? file : description_.folder + "/" + file;
}

std::span<Word> Recorder::record(Module module, const std::string& file, std::int64_t rank) {
    const std::string path = path_of(file);
    const std::span<Word> words = job_.blank_record(module, path, rank);
    const bool is_new = ids_.emplace(path, words[id_word]).second;
    if (is_new && module != Module::h5d && path.starts_with("/scratch/")) {
        std::vector<std::int64_t> targets(static_cast<std::size_t>(stripes_));
        for (std::int64_t& target : targets) {
            target = next_target_++ % storage_targets;
        }
        job_.stripe(path, targets);
    }
    return words;
}

void Recorder::on_rank(std::int64_t rank, Module module, const std::string& file, const Traffic& traffic) {
    fill_record(record(module, file, rank), module, {traffic}, period_);
}

void Recorder::shared(Module module, const std::string& file, std::vector<Traffic> groups) {
    std::int64_t idle = ranks();
    for (const Traffic& group : groups) {
        idle -= group.ranks;
    }
    if (idle > 0) {
        groups.push_back({.ranks = idle});
    }
    fill_record(record(module, file, shared_rank), module, groups, period_);
}

void Recorder::dataset(const std::string& file, const std::string& name, const Traffic& traffic) {
    const std::span<Word> words = record(Module::h5d, file + ":" + name, shared_rank);
    fill_record(words, Module::h5d, {traffic}, period_);
    words[h5d::FILE_REC_ID] = ids_.at(path_of(file));
}

void Recorder::file_stream(std::int64_t rank, const std::string& file, Traffic traffic) {
    on_rank(rank, Module::stdio, file, {.opens = traffic.opens, .metadata_seconds = traffic.metadata_seconds});
    traffic.from_stream = true;
    traffic.metadata_seconds = 0;
    on_rank(rank, Module::posix, file, traffic);
}

void Recorder::console(std::int64_t lines, std::int64_t width) {
    const Period before = std::exchange(period_, {0.1, static_cast<double>(description_.seconds) - 0.1});
    on_rank(0, Module::stdio, "<STDOUT>",
            {.writes = {{lines, width}}, .seconds = static_cast<double>(lines) * 4e-6, .metadata_seconds = 0});
    period_ = before;
}

std::string Recorder::log() const {
    testing::LogBuilder log = job_.log();
    log.job_id = 4'100'000 + description_.seconds;
    log.command_and_mounts =
        description_.command + "\nlustre\t/scratch\ntmpfs\t/dev/shm\ngpfs\t/gpfs\nxfs\t/tmp\next4\t/";
    if (ids_.size() > most_files_with_zlib) {
        log.compression = testing::Compression::bzip2;
    }
    return log.build();
}

} // namespace iosage::scenarios
