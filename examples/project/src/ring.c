#include "ring.h"

bool ring_put(struct ring *ring, uint8_t byte) {
    if (ring->count == RING_SIZE) return false;
    ring->bytes[(ring->first + ring->count++) % RING_SIZE] = byte;
    return true;
}

bool ring_take(struct ring *ring, uint8_t *byte) {
    if (ring->count == 0) return false;
    *byte = ring->bytes[ring->first];
    ring->first = (ring->first + 1) % RING_SIZE;
    ring->count--;
    return true;
}
