#pragma once
#include <fstream>
#include <string>

struct Hit {
    long event;
    int pixel;
    int layer;
};

class HitWriter {
public:
    explicit HitWriter(const std::string& path);
    void write(const Hit& hit);

private:
    std::ofstream out_;
};
