// libFuzzer's entry points. IOSAGE_FUZZ_TARGET names the target; without it the program lists them.
#include <csignal>
#include <cstdlib>
#include <iostream>

#include "base/environment.h"
#include "fuzz/mutator.h"
#include "fuzz/slow_steps.h"

using iosage::fuzz::Target;

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t room);

namespace {

const Target* chosen = nullptr;

void change_bytes(std::string& bytes) {
    constexpr std::size_t growth = 64;
    const std::size_t size = bytes.size();
    bytes.resize(size + growth);
    bytes.resize(LLVMFuzzerMutate(bytes.data(), size, bytes.size()));
}

} // namespace

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
    const auto name = iosage::environment_variable("IOSAGE_FUZZ_TARGET");
    if (!name) {
        for (const Target& target : iosage::fuzz::targets()) {
            std::cout << target.name << '\n';
        }
        std::exit(EXIT_SUCCESS);
    }
    chosen = &iosage::fuzz::target_named(*name);
    // A limit on CPU time then ends the fuzzing in good order.
    static_cast<void>(std::signal(SIGXCPU, [](int) { static_cast<void>(std::raise(SIGUSR1)); }));
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    static_cast<void>(chosen->run({data, size}));
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t room, unsigned seed) {
    iosage::fuzz::slow_step_period = 7;
    return iosage::fuzz::Mutator(seed, change_bytes).mutate({data, size}, chosen->shape).copy(data, room);
}
