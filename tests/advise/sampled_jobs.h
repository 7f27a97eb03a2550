#pragma once

#include "common/job_builder.h"

namespace iosage::testing {

/// Constructs a run of 100 s in one process, which spends 1 s in its calls and 80 s in one stack.
class SampledJob {
public:
    /// With "{n}" in the file's name, there are 100 files.
    explicit SampledJob(Access access) : job_(1) {
        const std::size_t number = access.file.find("{n}");
        access.seconds = number == std::string::npos ? 1 : 0.01;
        number == std::string::npos ? job_.on_rank(0, access) : job_.many_files(100, access);
        id_ = job_.profile().table(Module::posix)[0].id();
        run_.is_whole = true;
    }

    /// The steps come outermost first, each as its file and its function.
    using Steps = std::vector<std::pair<std::string, std::string>>;

    SampledJob& in_python(const std::string& package_file, const std::string& function = "f") {
        state_.script_stack =
            add({{"/home/job.py", "<module>"}, {"/env/lib/python3.12/site-packages/" + package_file, function}});
        return *this;
    }
    SampledJob& importing() {
        state_.script_stack = add({{"/home/job.py", "<module>"}, {"<frozen importlib._bootstrap>", "_find_and_load"}});
        return *this;
    }
    SampledJob& in(const Steps& steps) {
        state_.machine_stack = add(steps);
        return *this;
    }
    /// Of 8-byte elements. Each call takes the first row.
    SampledJob& with_set(const std::vector<std::int64_t>& chunk, std::int64_t columns) {
        run_.data_sets.push_back({.file = id_,
                                  .name = "u",
                                  .shape = {1000, columns},
                                  .chunk = chunk,
                                  .element_bytes = 8,
                                  .cache_bytes = chunk.empty() ? std::nullopt : std::optional<double>(MiB),
                                  .first = {0, 0},
                                  .last = {0, columns - 1},
                                  .elements = static_cast<double>(columns)});
        return *this;
    }
    SampledJob& as_gzip(GzipFile header) {
        run_.gzip_files[id_] = header;
        return *this;
    }
    SampledJob& mapped() {
        job_.profile().mapped_bytes[id_] = GiB;
        state_.is_in_kernel = true;
        state_.mapped_file = id_;
        return *this;
    }
    /// The stack's time falls to so many commands, one after another.
    SampledJob& in_commands(std::uint32_t count) {
        run_.commands.resize(count, {"step", {}, 20, 1});
        job_.profile().removed = {id_};
        return *this;
    }
    SampledJob& starting(std::int64_t programs) {
        run_.commands.push_back({"cut", {}, 1, programs});
        return *this;
    }

    JobBuilder job() {
        state_.data_file = state_.last_file = id_;
        const auto count = std::max<std::uint32_t>(1, static_cast<std::uint32_t>(run_.commands.size()));
        for (std::uint32_t command = 0; command < count; ++command) {
            job_.profile().samples.push_back({0, command, command, state_, 80.0 / count});
        }
        job_.profile().sampled_run = std::make_shared<const SampledRun>(run_);
        return std::move(job_);
    }
    SampledJob& also(const Access& access) {
        job_.on_rank(0, access);
        return *this;
    }

private:
    std::uint32_t add(const Steps& steps) {
        std::uint32_t caller = 0;
        for (const auto& [file, function] : steps) {
            run_.steps.push_back({caller, {file, 7}, function});
            caller = static_cast<std::uint32_t>(run_.steps.size() - 1);
        }
        return caller;
    }

    JobBuilder job_;
    RecordId id_ = 0;
    SampledRun run_;
    RunSample::State state_;
};

} // namespace iosage::testing
