#pragma once
#include <sstream>
#include <string>

struct Point {
    double x, y, z, intensity;

    static Point parse(const std::string &line) {
        Point p{};
        std::istringstream fields(line);
        fields >> p.x >> p.y >> p.z >> p.intensity;
        return p;
    }
};
