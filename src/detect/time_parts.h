#pragma once

#include <array>

namespace iosage::detect {

/// Seconds by where they are spent, or a share of each. No second is in two parts.
struct TimeParts {
    /// Inside a library such as HDF5, and inside MPI-IO, beyond the calls that each waits for.
    double library = 0;
    double mpiio = 0;
    double metadata = 0;
    /// In reads, writes and syncs of the storage layer.
    double data = 0;
    /// Only samples show these: compressing, formatting, parsing and importing, which go by the bytes and not by
    /// the calls; page faults in mapped files; and gathering the other ranks' data.
    double conversion = 0;
    double faults = 0;
    double gather = 0;

    [[nodiscard]] double sum() const { return library + mpiio + metadata + data + conversion + faults + gather; }
    /// The seconds in these shares of the parts.
    [[nodiscard]] double within(const TimeParts& shares) const;
    TimeParts& operator+=(const TimeParts& other);
};
inline constexpr std::array time_parts{&TimeParts::library, &TimeParts::mpiio,      &TimeParts::metadata,
                                       &TimeParts::data,    &TimeParts::conversion, &TimeParts::faults,
                                       &TimeParts::gather};

inline double TimeParts::within(const TimeParts& shares) const {
    double seconds = 0;
    for (const auto part : time_parts) {
        seconds += this->*part * shares.*part;
    }
    return seconds;
}

inline TimeParts& TimeParts::operator+=(const TimeParts& other) {
    for (const auto part : time_parts) {
        this->*part += other.*part;
    }
    return *this;
}

} // namespace iosage::detect
