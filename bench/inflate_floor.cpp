// The least that any reader must do: list a folder, read each log, and inflate the regions that a
// diagnosis needs into one reused buffer. Usage: inflate_floor FOLDER THREADS

#include <fmt/format.h>
#include <libdeflate.h>

#include <atomic>
#include <filesystem>
#include <future>

#include "base/units.h"
#include "detect/file_use.h"
#include "formats/darshan/header.h"

namespace {

using namespace iosage;

class Inflater {
public:
    void inflate_log(const std::string& path) {
        const InputFile file = InputFile::open(path);
        const darshan::Header header = darshan::read_header(file);
        inflate(file, header.job);
        inflate(file, header.names);
        for (const darshan::ModuleRegion& entry : header.modules) {
            if (entry.module && diagnosed_modules.has(*entry.module)) {
                inflate(file, entry.region);
            }
        }
    }

    [[nodiscard]] std::size_t inflated_bytes() const { return inflated_bytes_; }

private:
    void inflate(const InputFile& file, darshan::Region region) {
        const std::span<char> room = output_.spare(256 * MiB);
        for (std::string_view rest = file.range(region.offset, region.length, stored_); !rest.empty();) {
            std::size_t used = 0;
            std::size_t produced = 0;
            if (libdeflate_zlib_decompress_ex(decoder_.get(), rest.data(), rest.size(), room.data(), room.size(), &used,
                                              &produced) != LIBDEFLATE_SUCCESS) {
                throw std::runtime_error(file.name() + " is not a zlib log");
            }
            rest.remove_prefix(used);
            inflated_bytes_ += produced;
        }
    }

    std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> decoder_{
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor};
    Buffer stored_;
    Buffer output_;
    std::size_t inflated_bytes_ = 0;
};

} // namespace

int main(int argc, char** argv) try {
    const std::vector<std::filesystem::path> paths(std::filesystem::directory_iterator(argc > 1 ? argv[1] : "."), {});
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        Inflater inflater;
        for (std::size_t index = next++; index < paths.size(); index = next++) {
            inflater.inflate_log(paths[index]);
        }
        return inflater.inflated_bytes();
    };
    std::vector<std::future<std::size_t>> helpers(argc > 2 ? std::stoul(argv[2]) - 1 : 0);
    for (auto& helper : helpers) {
        helper = std::async(std::launch::async, work);
    }
    std::size_t bytes = work();
    for (auto& helper : helpers) {
        bytes += helper.get();
    }
    fmt::print("{}\n", bytes);
    return 0;
} catch (const std::exception& error) {
    static_cast<void>(std::fputs(error.what(), stderr));
    return 1;
}
