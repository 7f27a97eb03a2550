#include "base/limits.h"
#include "formats/darshan/byte_cursor.h"
#include "formats/darshan/records.h"

namespace iosage::darshan {
namespace {

constexpr std::size_t component_bytes = 72;
constexpr std::size_t pool_name_bytes = 16;

bool can_hold(const ByteCursor& cursor, std::int64_t count, std::size_t item_bytes, std::int64_t limit) {
    return count >= 0 && count <= limit && static_cast<std::size_t>(count) <= cursor.left() / item_bytes;
}

std::vector<std::int64_t> read_integers(ByteCursor& cursor, std::int64_t count) {
    std::vector<std::int64_t> values(static_cast<std::size_t>(count));
    for (std::int64_t& value : values) {
        value = cursor.i64();
    }
    return values;
}

bool read_single_component(ByteCursor& cursor, StripeLayout& layout) {
    if (cursor.left() < 5 * sizeof(Word)) {
        return false;
    }
    layout.file_system_targets = cursor.i64();
    // The file system's number of MDTs, and the stripe offset.
    cursor.bytes(2 * sizeof(Word));
    StripeComponent& component = layout.components.emplace_back();
    component.stripe_size = cursor.i64();
    const std::int64_t stripes = cursor.i64();
    if (!can_hold(cursor, stripes, sizeof(Word), limits::lustre_stripes)) {
        return false;
    }
    component.targets = read_integers(cursor, stripes);
    return true;
}

bool read_components(ByteCursor& cursor, StripeLayout& layout) {
    const std::int64_t count = cursor.i64();
    const std::int64_t stripes = cursor.i64();
    if (count < 1) {
        return true;
    }
    if (!can_hold(cursor, count, component_bytes, limits::lustre_components)) {
        return false;
    }
    ByteCursor components = cursor;
    cursor.bytes(static_cast<std::size_t>(count) * component_bytes);
    if (!can_hold(cursor, stripes, sizeof(Word), limits::lustre_stripes)) {
        return false;
    }
    ByteCursor targets = cursor;
    cursor.bytes(static_cast<std::size_t>(stripes) * sizeof(Word));
    std::int64_t stripes_left = stripes;
    for (std::int64_t number = 0; number < count; ++number) {
        StripeComponent component;
        component.stripe_size = components.i64();
        if (component.stripe_size == -1) {
            break; // The rest is unused space.
        }
        const std::int64_t stripe_count = components.i64();
        if (stripe_count < 0 || stripe_count > stripes_left) {
            return false;
        }
        stripes_left -= stripe_count;
        component.pattern = components.i64();
        component.flags = components.i64();
        component.extent_start = components.i64();
        component.extent_end = components.i64();
        component.mirror_id = components.i64();
        component.pool = components.text(pool_name_bytes);
        component.targets = read_integers(targets, stripe_count);
        layout.components.push_back(std::move(component));
    }
    return true;
}

/// Darshan 3.4.0 to 3.4.3 could give ranks bin counts that differ by one.
void align_bins(Heatmap& heatmap, const Heatmap& first) {
    const std::size_t bins = first.bytes_read.size();
    const std::size_t own = heatmap.bytes_read.size();
    if (heatmap.bin_seconds == first.bin_seconds && (own == bins + 1 || own + 1 == bins)) {
        heatmap.bytes_read.resize(bins);
        heatmap.bytes_written.resize(bins);
    }
}

} // namespace

bool decode_layouts(std::string_view bytes, std::uint32_t version, bool swapped, std::vector<StripeLayout>& layouts) {
    ByteCursor cursor(bytes, swapped);
    while (cursor.left() >= 4 * sizeof(Word)) {
        StripeLayout layout{cursor.u64(), cursor.i64(), {}};
        if (!(version == 1 ? read_single_component(cursor, layout) : read_components(cursor, layout))) {
            return false;
        }
        layouts.push_back(std::move(layout));
    }
    return cursor.left() == 0;
}

bool decode_heatmaps(std::string_view bytes, bool swapped, std::vector<Heatmap>& heatmaps) {
    ByteCursor cursor(bytes, swapped);
    while (cursor.left() >= 6 * sizeof(Word)) {
        Heatmap heatmap{cursor.u64(), cursor.i64(), cursor.f64(), {}, {}};
        const std::int64_t bins = cursor.i64();
        // Two pointers of the process that wrote the log.
        cursor.bytes(2 * sizeof(Word));
        if (!can_hold(cursor, bins, 2 * sizeof(Word), limits::heatmap_bins)) {
            return false;
        }
        heatmap.bytes_written = read_integers(cursor, bins);
        heatmap.bytes_read = read_integers(cursor, bins);
        if (!heatmaps.empty()) {
            align_bins(heatmap, heatmaps[0]);
        }
        heatmaps.push_back(std::move(heatmap));
    }
    return cursor.left() == 0;
}

} // namespace iosage::darshan
