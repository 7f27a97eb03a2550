#include "formats/dftracer/trace.h"

#include <algorithm>
#include <tuple>

#include "base/units.h"
#include "formats/dftracer/part_reader.h"
#include "formats/dftracer/preview.h"
#include "formats/dftracer/record_reader.h"

namespace iosage::dftracer {
namespace {

/// Puts the file that sets the origin first.
bool starts_before(const Preview& a, const Preview& b) {
    return std::tuple(!a.first_time, !a.counts_from_epoch, a.first_time) <
           std::tuple(!b.first_time, !b.counts_from_epoch, b.first_time);
}

class DftracerTrace final : public Trace {
public:
    DftracerTrace(const std::vector<formats::LazyFile>& files, std::string source) : files_(files), hashes_(files_) {
        info_.source = std::move(source);
        info_.format = "DFTracer";
        std::vector<Preview> previews;
        for (const formats::LazyFile& file : files_) {
            units_.push_back(previews.emplace_back(preview_file(*file.open())).unit);
            paths_.push_back(file.path);
        }
        std::stable_sort(previews.begin(), previews.end(), starts_before);
        set_origin(previews);
        describe(previews);
    }

    [[nodiscard]] const TraceInfo& info() const override { return info_; }
    [[nodiscard]] std::vector<std::string> files() const override { return paths_; }
    [[nodiscard]] std::size_t part_count() const override { return units_.size(); }

    PartReport read_part(std::size_t part, Catalogue& catalogue, const EventSink& sink) const override {
        const PartSettings settings{units_.at(part), origin_, !lacks_arguments_};
        return read_events(*files_[part].open(), settings, hashes_, catalogue, sink);
    }

private:
    void set_origin(const std::vector<Preview>& previews) {
        const std::optional<Nanoseconds> first_time = previews.empty() ? std::nullopt : previews.front().first_time;
        if (!first_time) {
            throw no_events_error(previews);
        }
        origin_ = *first_time;
        if (previews.front().counts_from_epoch) {
            info_.job.start_time = to_seconds(origin_);
        }
    }

    [[nodiscard]] Error no_events_error(const std::vector<Preview>& previews) const {
        for (const Preview& preview : previews) {
            if (preview.damage) {
                return *preview.damage;
            }
        }
        return {ErrorKind::invalid, info_.source, "the DFTracer trace holds no events",
                "check that the job ran with DFTRACER_ENABLE=1, and that DFTRACER_DATA_DIR covers its files"};
    }

    void describe(const std::vector<Preview>& previews) {
        const auto any_file = [&](bool has_arguments) {
            return std::any_of(previews.begin(), previews.end(),
                               [&](const Preview& preview) { return preview.has_arguments == has_arguments; });
        };
        lacks_arguments_ = any_file(false) && !any_file(true);
        if (lacks_arguments_) {
            info_.has_offsets = false;
            info_.warnings.emplace_back(no_arguments_warning);
        }
        const auto with_command = std::find_if(previews.begin(), previews.end(),
                                               [](const Preview& preview) { return !preview.command.empty(); });
        if (with_command != previews.end()) {
            info_.job.command = with_command->command;
        }
    }

    std::vector<formats::LazyFile> files_;
    std::vector<std::string> paths_;
    TraceHashes hashes_;
    TraceInfo info_;
    std::vector<Nanoseconds> units_;
    Nanoseconds origin_ = 0;
    bool lacks_arguments_ = false;
};

} // namespace

bool looks_like_trace(std::string_view head) {
    std::string_view text = skip_framing(head);
    while (text.starts_with('\n')) {
        text = skip_framing(text.substr(1));
    }
    if (!text.starts_with('{')) {
        return false;
    }
    const InputFile file = InputFile::from_bytes("", text.substr(0, 64 * KiB));
    RecordReader records(file);
    const Record* first = records.next();
    return first != nullptr && first->kind() != RecordKind::unknown && first->has(Field::name) &&
           first->has(Field::category) && first->has(Field::process);
}

std::unique_ptr<Trace> open_trace(const std::vector<formats::LazyFile>& files, std::string source) {
    return std::make_unique<DftracerTrace>(files, std::move(source));
}

} // namespace iosage::dftracer
