#include <mpi.h>

#include <array>
#include <stdexcept>

#include "data_file.h"

namespace workloads {
namespace {

// It gives each aggregator a group of ranks, and not a part of the file, so only a single one joins interleaved reads.
#ifdef OPEN_MPI
constexpr bool is_open_mpi = true;
#else
constexpr bool is_open_mpi = false;
#endif

class MpiFile final : public DataFile {
public:
    MpiFile(const Step& step, std::string path, Place place) : step_(step), path_(std::move(path)) {
        MPI_Info hints = MPI_INFO_NULL;
        MPI_Info_create(&hints);
        if (step.aggregators > 0) {
            MPI_Info_set(hints, "cb_config_list", "*:*");
            MPI_Info_set(hints, "cb_nodes", std::to_string(is_open_mpi ? 1 : step.aggregators).c_str());
        }
        const int mode = step.kind == "write" ? MPI_MODE_RDWR | MPI_MODE_CREATE : MPI_MODE_RDONLY;
        expect(
            MPI_File_open(step.layout == "own" ? MPI_COMM_SELF : MPI_COMM_WORLD, path_.c_str(), mode, hints, &file_));
        if (step.layout == "interleaved" && step.batch > 1) {
            see_own_pieces(place, hints);
        }
        MPI_Info_free(&hints);
    }
    ~MpiFile() override {
        // After a failure the other ranks will never join this collective call.
        if (std::uncaught_exceptions() == 0) {
            MPI_File_close(&file_);
        }
    }

    void move(char* data, std::int64_t size, std::int64_t offset) override {
        expect(transfer(data, static_cast<int>(size), offset));
    }
    void sync() override { expect(MPI_File_sync(file_)); }

private:
    void expect(int code) const {
        if (code != MPI_SUCCESS) {
            std::array<char, MPI_MAX_ERROR_STRING> text{};
            int length = 0;
            MPI_Error_string(code, text.data(), &length);
            throw std::runtime_error(path_ + ": " + text.data());
        }
    }

    void see_own_pieces(Place place, MPI_Info hints) {
        MPI_Datatype piece = MPI_DATATYPE_NULL;
        MPI_Datatype row = MPI_DATATYPE_NULL;
        MPI_Type_contiguous(static_cast<int>(step_.size), MPI_BYTE, &piece);
        MPI_Type_create_resized(piece, 0, step_.size * place.ranks, &row);
        MPI_Type_commit(&row);
        expect(MPI_File_set_view(file_, step_.shift + place.rank * step_.size, MPI_BYTE, row, "native", hints));
        MPI_Type_free(&row);
        MPI_Type_free(&piece);
    }

    int transfer(char* data, int size, MPI_Offset offset) {
        const bool writes = step_.kind == "write";
        if (step_.api == "collective") {
            return writes ? MPI_File_write_at_all(file_, offset, data, size, MPI_BYTE, MPI_STATUS_IGNORE)
                          : MPI_File_read_at_all(file_, offset, data, size, MPI_BYTE, MPI_STATUS_IGNORE);
        }
        if (!writes) {
            return MPI_File_read_at(file_, offset, data, size, MPI_BYTE, MPI_STATUS_IGNORE);
        }
        // Induces interface_choice, with small pieces from every rank to one file
        return MPI_File_write_at(file_, offset, data, size, MPI_BYTE, MPI_STATUS_IGNORE);
    }

    const Step& step_;
    std::string path_;
    MPI_File file_ = MPI_FILE_NULL;
};

} // namespace

std::unique_ptr<DataFile> open_with_mpi(const Step& step, const std::string& path, Place place) {
    return std::make_unique<MpiFile>(step, path, place);
}

} // namespace workloads
