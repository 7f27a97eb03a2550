#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "advise/chunks.h"
#include "advise/source/checks.h"
#include "base/text.h"

namespace iosage::advise {
namespace {

using Lengths = std::vector<std::int64_t>;

/// The numbers of a tuple; empty unless all are known.
Lengths lengths_in(const AstNode* code, const syntax::Program& program) {
    const AstNode* value = code == nullptr ? nullptr : &program.resolved(*code);
    Lengths lengths;
    for (const AstNode* item :
         value == nullptr ? Nodes() : (value->is("Tuple List") ? value->children : Nodes{value})) {
        const double length = program.number(*item).value_or(0);
        if (length < 1 || length > 1e12) {
            return {};
        }
        lengths.push_back(std::llround(length));
    }
    return lengths;
}

/// zarr names each chunk's file after its place in the grid, as in c/3/0 or 3.0.
Lengths grid_of_files(const Facts& facts, std::size_t rank) {
    Lengths grid(rank, 1);
    for (const std::uint32_t file : facts.files()) {
        std::string name(facts.job().activity().files[file].name);
        std::ranges::replace(name, '.', '/');
        const std::vector<std::string_view> parts = split(name, '/');
        Lengths place;
        for (const std::string_view part : std::span(parts).last(std::min(rank, parts.size()))) {
            place.push_back(parse_integer(part).value_or(-1));
        }
        const bool is_chunk =
            place.size() == rank && std::ranges::min(place) >= 0 && std::ranges::max(place) < INT32_MAX;
        for (std::size_t axis = 0; is_chunk && axis < rank; ++axis) {
            grid[axis] = std::max(grid[axis], place[axis] + 1);
        }
    }
    return grid;
}

/// The elements that an index takes: one, the 8 of "x:x + 8", or as far as is known all.
double extent_of(const AstNode& index, const syntax::Program& program) {
    if (index.kind != "Slice") {
        return index.name == "Ellipsis" ? INFINITY : 1;
    }
    const AstNode* first = index.child("lower");
    const AstNode* end = index.child("upper");
    const bool is_sum = first != nullptr && end != nullptr && end->kind == "BinOp" && end->child("op")->kind == "Add" &&
                        same_code(*first, *end->child("left"));
    return std::max(1.0, is_sum ? program.number(*end->child("right")).value_or(INFINITY) : INFINITY);
}

/// What the costly lines take along each axis.
Lengths accessed_by_line(const Found& found, Lengths shape) {
    for (const AstNode* node : found.costly.lines) {
        if (node->kind != "Subscript" ||
            std::ranges::count(found.program.origins(*node->child("value")), &found.node()) == 0) {
            continue;
        }
        const AstNode* index = node->child("slice");
        const Nodes axes = index->kind == "Tuple" ? index->children : Nodes{index};
        for (std::size_t axis = 0; axis < std::min(axes.size(), shape.size()); ++axis) {
            // What follows "..." counts from the last axis.
            const auto dots = std::ranges::find(axes, "Ellipsis", &AstNode::name) - axes.begin();
            const std::size_t own = std::cmp_less(dots, axis) ? shape.size() + axis - axes.size() : axis;
            if (own < shape.size()) {
                shape[own] =
                    std::llround(std::min(static_cast<double>(shape[own]), extent_of(*axes[axis], found.program)));
            }
        }
    }
    return shape;
}

/// The tracer does not see into zarr, so its layout comes from the call and from the names of the files.
std::optional<detect::DataSet> zarr_layout(const Found& found) {
    detect::DataSet set{.name = "", .chunk = lengths_in(found.node().argument("chunks"), found.program)};
    if (set.chunk.empty()) {
        return std::nullopt;
    }
    set.shape = lengths_in(found.node().argument("shape"), found.program);
    if (set.shape.size() != set.chunk.size()) {
        set.shape = grid_of_files(found.facts, set.chunk.size());
        std::ranges::transform(set.shape, set.chunk, set.shape.begin(), [](double count, double length) {
            return std::llround(std::min(count * length, 1e15));
        });
    }
    set.element_bytes = 1;
    set.element_bytes =
        std::clamp(found.facts.number("file_size").value_or(0) / set.chunk_bytes().value_or(1), 1.0, 8.0);
    set.accessed = accessed_by_line(found, set.shape);
    return set;
}

/// Code for the most that a chunk may have along an axis; empty if that is a constant, or has no limit.
std::string limit_of_axis(const Found& found, std::size_t axis) {
    const syntax::Program& program = found.program;
    const AstNode& call = found.node();
    const auto item = [&](const AstNode* list) -> const AstNode* {
        return list != nullptr && list->is("Tuple List") && axis < list->children.size() ? list->children[axis]
                                                                                         : nullptr;
    };
    const auto is_fixed = [&](const AstNode* length) {
        return length == nullptr || program.number(*length) || program.resolved(*length).name == "None";
    };
    if (call.callee() == "createVariable") {
        const AstNode* dimensions = call.argument("dimensions", 3);
        const AstNode* name = item(dimensions == nullptr ? nullptr : &program.resolved(*dimensions));
        const auto varies = [&](const AstNode* other) {
            const AstNode* own = other->child("args");
            return own != nullptr && (!own->string() || own->string() == name->string()) &&
                   !is_fixed(other->argument("size", 2));
        };
        // An unlimited dimension that is still empty has the length 0.
        return name != nullptr && name->string() && found.part("$F") != nullptr &&
                       std::ranges::any_of(program.calls_of("createDimension"), varies)
                   ? fmt::format("len({}.dimensions[{}]) or 2**31", found.part("$F")->text(), name->text())
                   : "";
    }
    const AstNode* shape = call.argument("maxshape") != nullptr ? call.argument("maxshape") : call.argument("shape", 2);
    if (const AstNode* length = item(shape)) {
        return is_fixed(length) ? "" : std::string(length->text());
    }
    if (shape != nullptr) {
        return lengths_in(shape, program).empty() && shape->is("Name Attribute")
                   ? fmt::format("{}[{}] or 2**31", shape->text(), axis)
                   : "";
    }
    const AstNode* data = call.argument("data", 4);
    const bool is_variable = data != nullptr && data->is("Name Attribute");
    return !is_variable ? "" : fmt::format(fmt::runtime(axis == 0 ? "len({0})" : "{0}.shape[{1}]"), data->text(), axis);
}

} // namespace

bool has_chunks(Found& found, std::span<const std::string> words) {
    const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
    auto set = has("zarr") ? zarr_layout(found) : found.facts.finding().data_set;
    if (!set) {
        return false;
    }
    const Lengths& present = set->chunk;
    const Lengths chunks = better_chunks(*set, found.facts, {has("fitted"), has("multiples")});
    const bool needs_comma = chunks.size() == 1 && found.node().tree->language == syntax::Language::python;
    std::vector<std::string> lengths;
    for (std::size_t axis = 0; axis < chunks.size(); ++axis) {
        // HDF5 refuses a chunk that is longer than a fixed axis, which another run or call may make shorter.
        const bool may_exceed = has("bounded") && chunks[axis] > present[axis];
        const std::string limit = may_exceed ? limit_of_axis(found, axis) : "";
        lengths.push_back(limit.empty() ? std::to_string(chunks[axis])
                                        : fmt::format("min({}, {})", chunks[axis], limit));
        found.has_local_value = found.has_local_value || !limit.empty();
    }
    found.texts["CHUNKS"] = join(lengths, ", ") + (needs_comma ? "," : "");
    return !chunks.empty() && chunks != present &&
           (!has("multiples") ||
            std::ranges::equal(chunks, present, [](auto whole, auto part) { return whole % part == 0; }));
}

bool is_the_data_set(Found& found, std::span<const std::string> words) {
    const auto& set = found.facts.finding().data_set;
    const auto shape_of = [&](const AstNode& call) {
        return call.argument(words[0], static_cast<std::size_t>(parse_integer(words[1]).value_or(0)));
    };
    const auto is_named_so = [&](const AstNode& call) {
        const auto name =
            call.child("args") == nullptr ? std::nullopt : found.program.resolved(*call.child("args")).string();
        return name ? std::optional(base_name(*name) == base_name(set->name)) : std::nullopt;
    };
    const AstNode& call = found.node();
    const AstNode* shape = shape_of(call);
    if (!set) {
        return false;
    }
    if (!is_named_so(call)) {
        // One call for many names must give them all one shape.
        const AstNode* value = shape == nullptr ? nullptr : &found.program.resolved(*shape);
        return found.costly.origins.contains(&call) &&
               (!is_repeated(call, found.program) ||
                (value != nullptr && value->is("Tuple List") && value->children.size() == set->chunk.size()));
    }
    return std::ranges::any_of(found.program.calls_of(call.callee()), [&](const AstNode* other) {
        return is_named_so(*other) == true && (other == &call || (shape != nullptr && shape_of(*other) != nullptr &&
                                                                  same_code(*shape, *shape_of(*other))));
    });
}

} // namespace iosage::advise
