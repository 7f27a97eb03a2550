#include <bit>

#include "detect/behaviour_features.h"
#include "detect/total_features.h"
#include "fleet/job_row.h"

namespace iosage::fleet {

static_assert(detect::behaviour_definition_version == 1 && detect::totals_definition_version == 1,
              "stores hold numbers of these definitions, so a change needs a new store version");

constexpr std::size_t entry_bytes = 5;
constexpr std::size_t first_amount = 5;

std::vector<double> unpack_numbers(std::string_view bytes) {
    std::vector<double> numbers(UINT8_MAX + 1);
    for (; bytes.size() >= entry_bytes; bytes.remove_prefix(entry_bytes)) {
        std::uint32_t word = 0;
        for (std::size_t at = entry_bytes - 1; at > 0; --at) {
            word = word << 8U | static_cast<unsigned char>(bytes[at]);
        }
        numbers[static_cast<unsigned char>(bytes[0])] = std::bit_cast<float>(word);
    }
    return numbers;
}

detect::Behaviour unpack_behaviour(std::string_view bytes) {
    const std::vector<double> numbers = unpack_numbers(bytes);
    detect::Behaviour behaviour{.processes = numbers[0],
                                .request_focus = numbers[1],
                                .metadata_focus = numbers[2],
                                .file_focus = numbers[3],
                                .concentration = std::isnan(numbers[4]) ? std::nullopt : std::optional(numbers[4])};
    for (std::size_t amount = 0; amount < detect::amount_names.size(); ++amount) {
        behaviour.amounts[static_cast<detect::Amount>(amount)] = numbers[first_amount + amount];
    }
    return behaviour;
}

sqlite::Blob pack_numbers(std::span<const double> numbers) {
    sqlite::Blob blob;
    blob.bytes.resize(entry_bytes * numbers.size());
    char* end = blob.bytes.data();
    for (std::size_t place = 0; place < numbers.size(); ++place) {
        if (numbers[place] != 0) {
            const auto word = std::bit_cast<std::uint32_t>(static_cast<float>(numbers[place]));
            *end++ = static_cast<char>(place);
            for (unsigned shift = 0; shift < 32; shift += 8) {
                *end++ = static_cast<char>(word >> shift);
            }
        }
    }
    blob.bytes.resize(static_cast<std::size_t>(end - blob.bytes.data()));
    return blob;
}

sqlite::Blob pack_behaviour(const detect::Behaviour& behaviour) {
    static_assert(static_cast<std::size_t>(detect::Amount::bytes_of_unknown_files) == 25,
                  "stores keep amounts by their places, so a new one goes at the end");
    std::vector<double> numbers{behaviour.processes, behaviour.request_focus, behaviour.metadata_focus,
                                behaviour.file_focus, behaviour.concentration.value_or(NAN)};
    for (std::size_t amount = 0; amount < detect::amount_names.size(); ++amount) {
        numbers.push_back(behaviour.amounts[static_cast<detect::Amount>(amount)]);
    }
    return pack_numbers(numbers);
}

} // namespace iosage::fleet
