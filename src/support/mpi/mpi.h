#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>

#include "base/shared_library.h"

namespace iosage::mpi {

/// Messages between the ranks of a launch. The MPI library is opened on demand, and spoken to by one of the two
/// binary interfaces that MPIs have, MPICH's and Open MPI's. So one build serves whichever a site has loaded.
class Mpi {
public:
    struct Message {
        int source = 0;
        std::string bytes;
    };

    Mpi();
    Mpi(const Mpi&) = delete;
    Mpi& operator=(const Mpi&) = delete;
    ~Mpi();

    [[nodiscard]] int rank() const { return ask("MPI_Comm_rank"); }
    [[nodiscard]] int size() const { return ask("MPI_Comm_size"); }

    /// Returns at once.
    void send(int target, std::string bytes);
    /// Waits until all that was sent has left.
    void flush();
    /// Empty if no message has come.
    std::optional<Message> poll();
    Message receive();

private:
    /// An int in MPICH and a pointer in Open MPI, either of which travels in one register.
    using Handle = std::uintptr_t;
    struct Sending {
        std::string bytes;
        Handle request = 0;
    };

    template <class... Arguments> void call(const char* name, Arguments... arguments) const;
    [[nodiscard]] int ask(const char* name) const;
    void forget_what_has_left();

    SharedLibrary library_;
    bool is_open_mpi_;
    Handle world_;
    Handle byte_;
    std::list<Sending> sending_;
};

} // namespace iosage::mpi
