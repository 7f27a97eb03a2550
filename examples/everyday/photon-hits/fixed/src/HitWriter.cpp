#include "HitWriter.h"

using namespace std;

HitWriter::HitWriter(const string& path) : out_(path) {
    out_ << "event\tpixel\tlayer" << endl;
}

void HitWriter::write(const Hit& hit) {
    out_ << hit.event << '\t' << hit.pixel << '\t' << hit.layer << '\n';
}
