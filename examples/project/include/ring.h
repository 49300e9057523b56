// A queue of bytes. The build chooses RING_SIZE.
#include <stdbool.h>
#include <stdint.h>

struct ring {
    uint8_t bytes[RING_SIZE];
    unsigned first, count;
};

bool ring_put(struct ring *ring, uint8_t byte);
bool ring_take(struct ring *ring, uint8_t *byte);
