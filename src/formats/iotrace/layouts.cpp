#include "formats/iotrace/layouts.h"
#include "formats/iotrace/run_notes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/calendar.h"
#include "base/hash.h"
#include "base/text.h"
#include "core/layout_query.h"
#include "core/summarise/profile_builder.h"
#include "formats/source.h"

namespace iosage::iotrace {
namespace {

/// Enough to tell a slow storage target from chance. Each is a call to the metadata server.
constexpr std::size_t most_files_asked = 256;
constexpr double most_seconds_asking = 2;

std::vector<std::string_view> busiest_files(const Profile& profile, const FileSystems& systems) {
    std::map<RecordId, double> bytes;
    for (const Module module : {Module::posix, Module::stdio}) {
        const std::size_t read = info(module).word_of("BYTES_READ").value_or(0);
        const std::size_t written = info(module).word_of("BYTES_WRITTEN").value_or(0);
        for (const Record record : profile.table(module)) {
            bytes[record.id()] += record.amount(read) + record.amount(written);
        }
    }
    std::vector<std::pair<double, std::string_view>> files;
    for (const auto& [id, moved] : bytes) {
        if (const std::string_view name = profile.names.find(id).value_or("");
            moved > 0 && has_layouts(systems.of(name).kind)) {
            files.emplace_back(moved, name);
        }
    }
    std::ranges::sort(files, std::greater());
    std::vector<std::string_view> names;
    for (std::size_t index = 0; index < std::min(files.size(), most_files_asked); ++index) {
        names.push_back(files[index].second);
    }
    return names;
}

} // namespace

std::vector<std::string> layout_notes(std::string_view path, const StripeLayout& layout) {
    std::vector<std::string> notes;
    notes.reserve(layout.components.size());
    for (const StripeComponent& part : layout.components) {
        notes.push_back(fmt::format("kind=layout{0}subject={1}{0}system={2}{0}stripe_size={3}{0}start={4}{0}end={5}{0}"
                                    "pool={6}{0}targets={7}{0}",
                                    '\0', path, name_of(layout.system), part.stripe_size, part.extent_start,
                                    part.extent_end, part.pool, fmt::join(part.targets, ",")));
    }
    return notes;
}

std::vector<StripeLayout> layouts_in(const std::vector<NodeIndex>& nodes) {
    std::vector<StripeLayout> layouts;
    for (const NodeIndex& node : nodes) {
        for (const Fields& note : node.layouts) {
            if (const RecordId id = hash_text(text_in(note, "subject")); layouts.empty() || layouts.back().id != id) {
                layouts.push_back({.id = id, .system = storage_kind(text_in(note, "system"))});
            }
            StripeComponent& part = layouts.back().components.emplace_back(
                StripeComponent{.stripe_size = number_in(note, "stripe_size").value_or(0),
                                .extent_start = number_in(note, "start").value_or(0),
                                .extent_end = number_in(note, "end").value_or(-1),
                                .pool = text_in(note, "pool")});
            const std::string targets = text_in(note, "targets");
            for (const std::string_view target : split(targets, ',')) {
                if (const auto number = parse_integer(target)) {
                    part.targets.push_back(*number);
                }
            }
        }
    }
    return layouts;
}

void record_layouts(const std::vector<std::string>& files, unsigned threads) {
    try {
        const formats::Source source = formats::Source::open_parts(files, "the trace");
        const FileSystems systems(source.trace()->info().job);
        if (std::ranges::none_of(systems.all(), has_layouts, &FileSystem::kind)) {
            return;
        }
        const Profile profile = summarise(*source.trace(), threads);
        std::vector<std::string> notes;
        const Stopwatch clock;
        for (const std::string_view name : busiest_files(profile, systems)) {
            const auto layout = clock.seconds() < most_seconds_asking
                                    ? ask_for_layout(std::string(name), systems.of(name).kind)
                                    : std::nullopt;
            std::ranges::move(layout_notes(name, layout.value_or(StripeLayout())), std::back_inserter(notes));
        }
        append_notes(files.at(0), notes);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
        // The diagnosis reads the same trace next, and reports what is wrong with it.
    }
}

} // namespace iosage::iotrace
