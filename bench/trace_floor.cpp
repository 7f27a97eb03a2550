// The least that a reader built on a JSON library must do: inflate each file of a DFTracer trace as our reader does,
// and parse every line with simdjson. Prints the number of records. Usage: trace_floor FOLDER THREADS

#include <fmt/format.h>
#include <simdjson.h>

#include <atomic>
#include <cstring>
#include <filesystem>
#include <future>

#include "base/inflate.h"
#include "base/input_file.h"
#include "base/units.h"

namespace {

using namespace iosage;

class Parser {
public:
    void parse_file(const std::string& path) {
        const InputFile file = InputFile::open(path);
        RangeStream stored(file);
        InflatingStream inflated(stored, Codec::gzip, path);
        Stream& text = file.head().starts_with("\x1F\x8B") ? static_cast<Stream&>(inflated) : stored;
        while (const std::size_t count =
                   text.read(text_.spare(chunk_bytes + simdjson::SIMDJSON_PADDING).first(chunk_bytes))) {
            text_.commit(count);
            std::string_view rest = text_.view();
            for (auto end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
                parse_line(rest.substr(0, end));
                rest.remove_prefix(end + 1);
            }
            std::memmove(text_.data(), rest.data(), rest.size());
            text_.truncate(rest.size());
        }
        parse_line(text_.view());
        text_.truncate(0);
    }

    [[nodiscard]] std::size_t records() const { return records_; }

private:
    static constexpr std::size_t chunk_bytes = 256 * KiB;

    void parse_line(std::string_view line) {
        constexpr bool needs_padding = false;
        if (json_.parse(line.data(), line.size(), needs_padding).error() == simdjson::SUCCESS) {
            ++records_;
        }
    }

    simdjson::dom::parser json_;
    Buffer text_;
    std::size_t records_ = 0;
};

} // namespace

int main(int argc, char** argv) try {
    const std::vector<std::filesystem::path> paths(std::filesystem::directory_iterator(argc > 1 ? argv[1] : "."), {});
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        Parser parser;
        for (std::size_t index = next++; index < paths.size(); index = next++) {
            parser.parse_file(paths[index]);
        }
        return parser.records();
    };
    std::vector<std::future<std::size_t>> others(argc > 2 ? std::max(std::stoul(argv[2]), 1UL) - 1 : 0);
    for (auto& other : others) {
        other = std::async(std::launch::async, work);
    }
    std::size_t records = work();
    for (auto& other : others) {
        records += other.get();
    }
    fmt::print("{}\n", records);
    return 0;
} catch (const std::exception& error) {
    static_cast<void>(std::fputs(error.what(), stderr));
    return 1;
}
