// call_loop KIND COUNT FILE: makes one kind of call many times, and prints the nanoseconds that each took.

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <functional>
#include <iostream>
#include <map>
#include <string>

int main(int argc, char** argv) try {
    if (argc != 4) {
        return 2;
    }
    const char* path = argv[3];
    std::array<char, 256> data{};
    const int fd = ::open(path, O_RDWR | O_CREAT | O_TRUNC, 0644);
    FILE* stream = std::fopen(path, "r+");
    if (stream == nullptr || ::write(fd, data.data(), data.size()) < 0) {
        return 1;
    }
    const std::map<std::string, std::function<bool()>> kinds{
        {"write", [&] { return ::write(fd, data.data(), data.size()) > 0; }},
        {"pread", [&] { return ::pread(fd, data.data(), data.size(), 0) > 0; }},
        {"fwrite", [&] { return std::fwrite(data.data(), 1, data.size(), stream) > 0; }},
        {"open+close", [&] { return ::close(::open(path, O_RDONLY)) == 0; }}};
    const std::function<bool()>& call = kinds.at(argv[1]);
    const long count = std::stol(argv[2]);
    const auto start = std::chrono::steady_clock::now();
    for (long done = 0; done < count; ++done) {
        if (!call()) {
            return 1;
        }
    }
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    std::cout << time.count() / static_cast<double>(std::string(argv[1]) == "open+close" ? 2 * count : count) << '\n';
    return std::fclose(stream);
} catch (const std::exception&) {
    return 2;
}
