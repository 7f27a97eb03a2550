#include "support/mpi/mpi.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <bit>
#include <climits>
#include <thread>
#include <vector>

#include "base/calendar.h"
#include "base/environment.h"
#include "base/error.h"

namespace iosage::mpi {
namespace {

constexpr const char* help = "load your MPI's module, or name its library in IOSAGE_MPI_LIBRARY";
constexpr std::uintptr_t mpich_world = 0x44000000;
constexpr std::uintptr_t mpich_byte = 0x4c00010d;

/// Larger than either MPI's.
using Status = std::array<std::int64_t, 8>;

/// The first library of one kind that loads, beginning with the build's.
std::optional<std::string> load_library(bool wants_open_mpi) {
    const std::vector<std::string> names =
        wants_open_mpi
            ? std::vector<std::string>{IOSAGE_MPI_LIBRARY, "libmpi.so.40"}
            : std::vector<std::string>{IOSAGE_MPI_LIBRARY, "libmpich.so.12", "libmpi.so.12", "libmpi_cray.so.12"};
    for (const std::string& name : names) {
        void* const handle = name.empty() ? nullptr : ::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
        if (handle == nullptr) {
            continue;
        }
        if ((::dlsym(handle, "ompi_mpi_comm_world") != nullptr) == wants_open_mpi) {
            // Open MPI's plug-ins look for its symbols.
            ::dlopen(name.c_str(), RTLD_NOW | RTLD_GLOBAL);
            return name;
        }
        ::dlclose(handle);
    }
    return std::nullopt;
}

/// The library that fits the launcher.
std::string find_library() {
    if (auto named = environment_variable("IOSAGE_MPI_LIBRARY")) {
        ::dlopen(named->c_str(), RTLD_NOW | RTLD_GLOBAL);
        return std::move(*named);
    }
    const bool by_open_mpi = environment_variable("OMPI_COMM_WORLD_SIZE").has_value();
    const bool by_mpich = !by_open_mpi && environment_variable("MPI_LOCALRANKID");
    // Under srun either kind may work, but PMIx is Open MPI's usual protocol and PMI is MPICH's.
    const bool prefers_open_mpi = by_open_mpi || (!by_mpich && environment_variable("PMIX_RANK"));
    auto name = load_library(prefers_open_mpi);
    if (!name && !by_open_mpi && !by_mpich) {
        name = load_library(!prefers_open_mpi);
    }
    if (name) {
        return std::move(*name);
    }
    throw Error(ErrorKind::not_found, "MPI", "several ranks were started, and no library fits their launcher", help);
}

std::uintptr_t open_mpi_handle(const char* name) {
    return reinterpret_cast<std::uintptr_t>(::dlsym(RTLD_DEFAULT, name));
}

/// Spins at first, as an answer is usually near, and then leaves the core to those who work.
template <class Done> void wait_until(const Done& is_done) {
    constexpr double eager_seconds = 0.002;
    for (const Stopwatch waited; !is_done();) {
        std::this_thread::sleep_for(std::chrono::microseconds(waited.seconds() < eager_seconds ? 0 : 500));
    }
}

} // namespace

template <class... Arguments> void Mpi::call(const char* name, Arguments... arguments) const {
    if (const int code = library_.function<int(Arguments...)>(name)(arguments...); code != 0) {
        throw Error(ErrorKind::io, "MPI", fmt::format("{} failed with code {}", name, code), help);
    }
}

Mpi::Mpi()
    : library_("MPI", {find_library().c_str()}, help), is_open_mpi_(open_mpi_handle("ompi_mpi_comm_world") != 0),
      world_(is_open_mpi_ ? open_mpi_handle("ompi_mpi_comm_world") : mpich_world),
      byte_(is_open_mpi_ ? open_mpi_handle("ompi_mpi_byte") : mpich_byte) {
    constexpr int funneled = 1;
    int provided = 0;
    call("MPI_Init_thread", static_cast<int*>(nullptr), static_cast<char***>(nullptr), funneled, &provided);
}

Mpi::~Mpi() {
    try {
        flush();
        if (!is_open_mpi_) {
            // Over TCP, MPICH before 4.2 hangs if one rank finalises while another is still in an earlier call.
            call("MPI_Barrier", world_);
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
        }
        call("MPI_Finalize");
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
        // The work is done by now.
    }
}

int Mpi::ask(const char* name) const {
    int answer = 0;
    call(name, world_, &answer);
    return answer;
}

void Mpi::send(int target, std::string bytes) {
    if (bytes.size() > INT_MAX) {
        throw Error(ErrorKind::limit, "MPI", "a message would be over 2 GiB", "run this in one process");
    }
    Sending& sending = sending_.emplace_back(Sending{std::move(bytes)});
    call("MPI_Isend", sending.bytes.data(), static_cast<int>(sending.bytes.size()), byte_, target, 0, world_,
         &sending.request);
}

void Mpi::forget_what_has_left() {
    sending_.remove_if([&](Sending& sending) {
        Status status{};
        int is_done = 0;
        call("MPI_Test", &sending.request, &is_done, status.data());
        return is_done != 0;
    });
}

void Mpi::flush() {
    wait_until([&] {
        forget_what_has_left();
        return sending_.empty();
    });
}

std::optional<Mpi::Message> Mpi::poll() {
    forget_what_has_left();
    Status status{};
    int has_come = 0;
    call("MPI_Iprobe", is_open_mpi_ ? -1 : -2, 0, world_, &has_come, status.data());
    if (has_come == 0) {
        return std::nullopt;
    }
    int length = 0;
    call("MPI_Get_count", status.data(), byte_, &length);
    Message message{std::bit_cast<std::array<int, 16>>(status)[is_open_mpi_ ? 0 : 2],
                    std::string(static_cast<std::size_t>(length), '\0')};
    call("MPI_Recv", message.bytes.data(), length, byte_, message.source, 0, world_, status.data());
    return message;
}

Mpi::Message Mpi::receive() {
    std::optional<Message> message;
    wait_until([&] { return (message = poll()).has_value(); });
    return std::move(message).value_or(Message());
}

} // namespace iosage::mpi

#ifdef __SANITIZE_ADDRESS__
/// MPI libraries leak by design, so a process that has loaded one is not searched for leaks.
extern "C" int __lsan_is_turned_off() {
    return ::dlsym(RTLD_DEFAULT, "MPI_Init") == nullptr ? 0 : 1;
}
#endif
