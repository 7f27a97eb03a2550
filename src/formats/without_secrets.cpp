#include "formats/without_secrets.h"

#include <unordered_map>

#include "base/secrets.h"

namespace iosage::formats {
namespace {

class CleanTrace final : public Trace {
public:
    explicit CleanTrace(std::unique_ptr<Trace> trace) : trace_(std::move(trace)), info_(trace_->info()) {
        info_.job.command = command_without_secrets(info_.job.command);
    }

    [[nodiscard]] const TraceInfo& info() const override { return info_; }
    [[nodiscard]] std::vector<std::string> files() const override { return trace_->files(); }
    [[nodiscard]] std::size_t part_count() const override { return trace_->part_count(); }

    PartReport read_part(std::size_t part, Catalogue& catalogue, const EventSink& sink) const override {
        PartReport report = trace_->read_part(part, catalogue, sink);
        report.first_bad_line = command_without_secrets(report.first_bad_line);
        return report;
    }

    [[nodiscard]] std::vector<ProcessLife> processes() const override {
        std::vector<ProcessLife> lives = trace_->processes();
        // Ranks and forks repeat their command.
        std::unordered_map<std::string, std::string> cleaned;
        for (ProcessLife& life : lives) {
            const auto [entry, is_new] = cleaned.try_emplace(life.command);
            if (is_new) {
                entry->second = command_without_secrets(life.command);
            }
            life.command = entry->second;
        }
        return lives;
    }

private:
    std::unique_ptr<Trace> trace_;
    TraceInfo info_;
};

} // namespace

std::unique_ptr<Trace> without_secrets(std::unique_ptr<Trace> trace) {
    return std::make_unique<CleanTrace>(std::move(trace));
}

} // namespace iosage::formats
