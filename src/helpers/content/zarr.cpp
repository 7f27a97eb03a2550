#include "base/folders.h"
#include "base/text.h"
#include "helpers/content/formats.h"
#include "helpers/content/zarr_codecs.h"

namespace iosage::content {
namespace {

/// How an array is cut into files.
struct ChunkGrid {
    Shape shape;
    Shape chunk;
    std::string separator;
    bool has_prefix = false;

    /// Empty if no reader would ask for this key.
    [[nodiscard]] std::optional<Block> block_of(std::string_view key) const {
        Block block = whole_array(shape);
        if (shape.empty()) {
            return key == (has_prefix ? "c" : "0") ? std::optional(block) : std::nullopt;
        }
        const std::vector<std::string_view> parts = split(key, separator.front());
        const std::size_t first = has_prefix ? 1 : 0;
        if (parts.size() != first + shape.size() || (has_prefix && parts.front() != "c")) {
            return std::nullopt;
        }
        for (std::size_t at = 0; at < shape.size(); ++at) {
            const std::uint64_t place = parse_unsigned(parts[first + at]).value_or(0);
            if (std::to_string(place) != parts[first + at] || shape[at] == 0 || place > (shape[at] - 1) / chunk[at]) {
                return std::nullopt;
            }
            block[at].start = place * chunk[at];
            block[at].extent = chunk[at];
        }
        return block;
    }
};

std::string separator_of(const Json& given, const char* fallback) {
    std::string separator = given.is_null() ? fallback : given.text();
    if (separator != "." && separator != "/") {
        refuse("the zarr key separator " + separator + " is not supported");
    }
    return separator;
}

ChunkGrid zarr2_grid(const Json& metadata) {
    metadata.allow_keys("zarr_format shape chunks dtype compressor fill_value order filters dimension_separator");
    const Shape shape = shape_of(metadata["shape"]);
    return {shape, chunk_shape_of(metadata["chunks"], shape.size()),
            separator_of(metadata["dimension_separator"], ".")};
}

ChunkGrid zarr3_grid(const Json& metadata) {
    metadata.allow_keys("zarr_format node_type shape data_type chunk_grid chunk_key_encoding fill_value codecs "
                        "attributes dimension_names storage_transformers");
    const Json grid = metadata["chunk_grid"];
    const Json keys = metadata["chunk_key_encoding"];
    const std::string encoding = keys["name"].text();
    if (grid["name"].text() != "regular" || !is_among(encoding, "default v2") ||
        !metadata["storage_transformers"].items().empty()) {
        refuse("a zarr array's chunk grid, key encoding or storage transformer is not supported");
    }
    const Shape shape = shape_of(metadata["shape"]);
    const bool is_default = encoding == "default";
    return {shape, chunk_shape_of(grid["configuration"]["chunk_shape"], shape.size()),
            separator_of(keys["configuration"]["separator"], is_default ? "/" : "."), is_default};
}

/// The array or group that a folder is.
struct ZarrNode {
    /// 0 for a folder that is neither.
    std::uint64_t version = 0;
    bool is_array = false;
    Json metadata;
    Json attributes;

    [[nodiscard]] bool is_metadata(std::string_view key) const {
        return version == 3 ? key == "zarr.json" : version == 2 && is_among(key, ".zarray .zgroup .zattrs .zmetadata");
    }
};

/// False for a folder. A link could lead out of the store, and reading a pipe could wait for ever.
bool is_stored_file(const FolderEntry& entry) {
    if (entry.is_link() || !(entry.is_file() || entry.is_folder())) {
        refuse("the zarr store holds a link or a special file: " + std::string(entry.name()));
    }
    return entry.is_file();
}

std::optional<Json> document_in(const std::string& folder, const char* name) {
    const FolderEntry entry{folder + '/' + name};
    return path_exists(entry.path) && is_stored_file(entry) ? std::optional(Json::read(entry.path)) : std::nullopt;
}

ZarrNode read_node(const std::string& folder) {
    ZarrNode node;
    for (const char* name : {"zarr.json", ".zarray", ".zgroup"}) {
        const std::optional<Json> metadata = document_in(folder, name);
        if (!metadata) {
            continue;
        }
        const std::uint64_t version = name[0] == '.' ? 2 : 3;
        if (node.version != 0 || (*metadata)["zarr_format"].count() != version) {
            refuse("a folder has contradictory zarr metadata");
        }
        if (version == 2) {
            node = {2, std::string_view(name) == ".zarray", *metadata, document_in(folder, ".zattrs").value_or(Json())};
        } else if (const std::string type = (*metadata)["node_type"].text(); is_among(type, "array group")) {
            node = {3, type == "array", *metadata, (*metadata)["attributes"]};
        } else {
            refuse("the zarr node type " + type + " is not supported");
        }
    }
    return node;
}

class ZarrStore {
public:
    explicit ZarrStore(const std::string& root) : root_(root) {
        const ZarrNode top = read_node(root);
        if (top.version == 0) {
            refuse("the folder is not the top of a zarr store");
        }
        add_folder(root, top);
    }

    [[nodiscard]] Summary summary() const { return {bytes_, digest_.value()}; }

private:
    static std::string_view below(const std::string& folder, std::string_view path) {
        path.remove_prefix(folder.size());
        return path.substr(std::min(path.find_first_not_of('/'), path.size()));
    }

    void add_part(std::string_view kind, const std::string& path, const Summary& part) {
        digest_.field(kind);
        digest_.field(below(root_, path));
        digest_.part(part);
        bytes_ += part.bytes;
    }

    void add_foreign_file(const std::string& path) {
        const InputFile file = InputFile::open(path);
        RangeStream bytes(file);
        add_part("file", path, digest_bytes(bytes));
    }

    void add_folder(const std::string& folder, const ZarrNode& node) {
        if (node.version != 0) {
            Digest attributes;
            attributes.append(node.attributes.is_null() ? "{}" : node.attributes.sorted());
            add_part(node.is_array ? "array" : "group", folder, {0, attributes.value()});
        }
        if (node.is_array) {
            add_array(folder, node);
            return;
        }
        node.metadata.allow_keys(node.version == 2 ? "zarr_format consolidated_metadata"
                                                   : "zarr_format consolidated_metadata node_type attributes");
        for (const FolderEntry& entry : list_folder(folder, {.on_error = throw_error})) {
            if (!is_stored_file(entry)) {
                add_folder(entry.path, read_node(entry.path));
            } else if (!node.is_metadata(entry.name())) {
                add_foreign_file(entry.path);
            }
        }
    }

    void add_array(const std::string& folder, const ZarrNode& node) {
        const Json& metadata = node.metadata;
        const bool is_old = node.version == 2;
        const ChunkGrid grid = is_old ? zarr2_grid(metadata) : zarr3_grid(metadata);
        const ZarrType type = is_old ? zarr2_type(metadata) : zarr3_type(metadata);
        ZarrCodecs codecs = is_old ? ZarrCodecs::of_version_2(metadata, type, grid.shape.size())
                                   : ZarrCodecs::of_version_3(metadata["codecs"], type, grid.shape.size());
        const Json given_fill = metadata["fill_value"];
        const std::optional<std::string> fill = fill_bytes(type, given_fill);
        ElementSum sum(fill);
        const auto visit = [&](const FolderEntry& entry) {
            const std::string_view key = below(folder, entry.path);
            if (!is_stored_file(entry) || node.is_metadata(key)) {
                return true;
            }
            if (const std::optional<Block> block = grid.block_of(key)) {
                const InputFile file = InputFile::open(entry.path);
                codecs.add_chunk(file, 0, file.size(), *block, sum);
            } else {
                add_foreign_file(entry.path);
            }
            return true;
        };
        walk_folder(folder, visit, {.on_error = throw_error});
        add_part("values", folder, sum.summary(whole_array(grid.shape)));
        digest_.field(type.name);
        digest_.field(metadata["dimension_names"].source());
        digest_.field(fill && !given_fill.is_null() ? '=' + *fill : given_fill.source());
    }

    std::string root_;
    Digest digest_;
    std::uint64_t bytes_ = 0;
};

} // namespace

Summary digest_zarr(const std::string& folder) {
    return ZarrStore(folder).summary();
}

} // namespace iosage::content
