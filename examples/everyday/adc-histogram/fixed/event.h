#include <stdint.h>
struct event {
    uint32_t tick;
    uint16_t det, adc;
};
