#include "formats/darshan/text_records.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/limits.h"
#include "base/text.h"
#include "core/lustre_words.h"
#include "core/totals.h"

namespace iosage::darshan {
namespace {

/// Parsers before 3.1.7 had one timestamp for opening and one for closing.
std::string_view current_name(std::string_view counter) {
    if (counter == "F_OPEN_TIMESTAMP") {
        return "F_OPEN_START_TIMESTAMP";
    }
    return counter == "F_CLOSE_TIMESTAMP" ? "F_CLOSE_END_TIMESTAMP" : counter;
}

std::optional<Word> parse_word(std::string_view counter, std::string_view value) {
    if (type_of(counter) == CounterType::real) {
        // The parser prints these for some variances and timers.
        if (const std::string_view word = value.substr(value.starts_with('-') ? 1 : 0);
            word == "nan" || word == "inf") {
            const double special = word == "nan" ? NAN : INFINITY;
            return real_word(word == value ? special : -special);
        }
        const auto real = parse_real(value);
        return real ? std::optional(real_word(*real)) : std::nullopt;
    }
    const auto integer = parse_integer(value);
    return integer ? std::optional(integer_word(*integer)) : parse_unsigned(value);
}

/// The mount column of DFS and DAOS holds two UUIDs, and a DAOS name is its object id.
void parse_identifiers(const CounterLine& line, std::span<Word> trailing) {
    std::string hex(line.mount_point);
    std::erase_if(hex, [](char c) { return c == '-' || c == ':'; });
    auto* bytes = reinterpret_cast<unsigned char*>(trailing.data());
    if (hex.size() == 2 * uuid_pair_words * sizeof(Word)) {
        for (std::size_t at = 0; at < hex.size(); at += 2) {
            std::from_chars(hex.data() + at, hex.data() + at + 2, bytes[at / 2], 16);
        }
    }
    const std::vector<std::string_view> halves = split(line.name, '.');
    if (line.module == Module::daos && halves.size() == object_id_words) {
        trailing[uuid_pair_words] = parse_unsigned(halves[0]).value_or(0);
        trailing[uuid_pair_words + 1] = parse_unsigned(halves[1]).value_or(0);
    }
}

bool set_component_field(StripeComponent& component, std::string_view field, std::string_view value) {
    if (field == "STRIPE_PATTERN") {
        component.pattern = parse_stripe_pattern(value);
    } else if (field == "FLAGS") {
        component.flags = parse_stripe_flags(value);
    } else if (field == "POOL_NAME") {
        component.pool = value == "N/A" ? "" : value;
    } else if (const auto number = parse_integer(value); !number) {
        return false;
    } else if (field.starts_with("OST_ID_")) {
        component.targets.push_back(*number);
    } else if (field == "STRIPE_SIZE") {
        component.stripe_size = *number;
    } else if (field == "EXT_START") {
        component.extent_start = *number;
    } else if (field == "EXT_END") {
        component.extent_end = *number;
    } else if (field == "MIRROR_ID") {
        component.mirror_id = *number;
    }
    return true;
}

} // namespace

bool RecordAssembler::add(const CounterLine& line) {
    const bool same_owner = module_ == line.module && id_ == line.id && rank_ == line.rank;
    if (!same_owner) {
        module_ = line.module;
        id_ = line.id;
        rank_ = line.rank;
        profile_.present.add(line.module);
        if (line.name != "(null)" && line.module != Module::daos) {
            profile_.names.add(line.id, line.name);
        }
        // A pasted excerpt may lack the mount table.
        const auto known = profile_.job.mounts.find(line.name);
        if (line.mount_point.starts_with('/') && !line.file_system.empty() && line.name.starts_with(line.mount_point) &&
            (!known || known->point.size() < line.mount_point.size())) {
            profile_.job.mounts.add({line.mount_point, line.file_system});
        }
    }
    if (line.module == Module::lustre) {
        return add_layout(line, same_owner);
    }
    if (line.module == Module::heatmap) {
        return add_heatmap(line, same_owner);
    }
    return info(line.module).counters.empty() || add_fixed(line, same_owner);
}

void RecordAssembler::start_record(const CounterLine& line) {
    const ModuleInfo& layout = info(line.module);
    std::vector<Word>& blank = unmeasured_[static_cast<std::size_t>(line.module)];
    if (blank.empty()) {
        blank = unmeasured_record(line.module);
    }
    const std::span<Word> words = profile_.table(line.module).append(Record(blank.data()));
    words[id_word] = line.id;
    words[rank_word] = integer_word(line.rank);
    if (layout.trailing_words > 0) {
        parse_identifiers(line, words.last(layout.trailing_words));
    }
    unfinished_ = unfinished_modules();
    record_module_ = line.module;
    seen_.assign(layout.counters_end(), false);
    next_word_ = first_counter_word;
}

bool RecordAssembler::add_fixed(const CounterLine& line, bool same_owner) {
    if (!same_owner) {
        start_record(line);
    }
    const ModuleInfo& layout = info(line.module);
    const bool is_next = next_word_ < layout.counters_end() && layout.counter_at(next_word_) == line.counter;
    const auto word = is_next ? next_word_ : layout.word_of(current_name(line.counter));
    if (!word) {
        return true;
    }
    if (seen_[*word]) {
        start_record(line);
    }
    seen_[*word] = true;
    next_word_ = *word + 1;
    const auto value = parse_word(line.counter, line.value);
    if (value) {
        RecordTable& table = profile_.table(line.module);
        table.edit(table.size() - 1)[*word] = *value;
    }
    return value.has_value();
}

bool RecordAssembler::add_layout(const CounterLine& line, bool same_owner) {
    if (!same_owner || line.counter == "NUM_COMPONENTS" || line.counter == "OSTS") {
        profile_.layouts.push_back({line.id, line.rank, {}});
    }
    if (line.counter == "OSTS") {
        profile_.layouts.back().file_system_targets = parse_integer(line.value);
    }
    if (line.counter.starts_with("NUM_")) {
        return true;
    }
    // Parsers before 3.4.6 know a single component, and do not number it.
    std::string_view field = line.counter;
    std::uint64_t number = 1;
    if (const std::size_t end = field.find('_'); field.starts_with("COMP") && end != std::string_view::npos) {
        number = parse_unsigned(field.substr(4, end - 4)).value_or(0);
        field.remove_prefix(end + 1);
    }
    std::vector<StripeComponent>& components = profile_.layouts.back().components;
    if (number == 0 || number > components.size() + 1 || number > limits::lustre_components) {
        return false;
    }
    components.resize(std::max<std::size_t>(components.size(), number));
    return set_component_field(components[number - 1], field, line.value);
}

bool RecordAssembler::add_heatmap(const CounterLine& line, bool same_owner) {
    if (!same_owner) {
        profile_.heatmaps.push_back({line.id, line.rank, 0, {}, {}});
    }
    Heatmap& heatmap = profile_.heatmaps.back();
    const auto value = parse_word(line.counter, line.value);
    if (line.counter == "F_BIN_WIDTH_SECONDS") {
        heatmap.bin_seconds = std::bit_cast<double>(value.value_or(0));
    } else {
        (line.counter.starts_with("READ_") ? heatmap.bytes_read : heatmap.bytes_written)
            .push_back(static_cast<std::int64_t>(value.value_or(0)));
    }
    return value.has_value();
}

ModuleSet RecordAssembler::unfinished_modules() const {
    // Old parsers lack up to seven counters of the modules that a diagnosis rests on.
    constexpr std::ptrdiff_t most_missing = first_counter_word + 7;
    ModuleSet modules = unfinished_;
    if (!seen_.empty() && totalled_modules.has(record_module_) &&
        (!seen_.back() || std::ranges::count(seen_, false) > most_missing)) {
        modules.add(record_module_);
    }
    return modules;
}

} // namespace iosage::darshan
