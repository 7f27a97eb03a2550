#pragma once
#include <charconv>
#include <string>

struct Point {
    double x, y, z, intensity;

    static Point parse(const std::string &line) {
        Point p{};
        const char *s = line.data(), *end = s + line.size();
        for (double *v : {&p.x, &p.y, &p.z, &p.intensity}) {
            while (s < end && *s == ' ') s++;
            s = std::from_chars(s, end, *v).ptr;
        }
        return p;
    }
};
