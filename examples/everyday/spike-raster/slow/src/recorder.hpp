#pragma once
#include <fstream>
#include <string>

class SpikeRecorder {
public:
    explicit SpikeRecorder(const std::string& path) : out_(path) {}

    void spike(int neuron, int step) {
        out_ << neuron << '\t'
             << step << std::endl;
        ++count_;
    }
    long count() const { return count_; }

private:
    std::ofstream out_;
    long count_ = 0;
};
