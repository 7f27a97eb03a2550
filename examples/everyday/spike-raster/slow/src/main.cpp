#include <iostream>
#include <random>
#include <vector>

#include "recorder.hpp"

int main() {
    constexpr int neurons = 2000, steps = 10000;
    std::mt19937 gen(5);
    std::uniform_real_distribution<double> current(1.2, 2.6);
    std::vector<double> v(neurons), drive(neurons);
    for (auto& d : drive)
        d = current(gen);

    SpikeRecorder rec("spikes.gdf");
    std::ofstream progress("progress.log");
    for (int t = 0; t < steps; ++t) {
        for (int i = 0; i < neurons; ++i) {
            v[i] += 0.05 * (drive[i] - v[i]);
            if (v[i] > 1.0) {
                v[i] = 0.0;
                rec.spike(i, t);
            }
        }
        if (t % 500 == 0)
            progress << "t = " << t << " ms" << std::endl;
    }
    std::cout << rec.count() << " spikes" << std::endl;
}
