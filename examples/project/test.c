// Whatever is typed, the ring gives back the first byte first.
#include <assert.h>
#include <stdio.h>

#include "ring.h"

int main(void) {
    struct ring ring = {0};
    char line[8];
    if (!fgets(line, sizeof line, stdin)) return 0;
    for (const char *next = line; *next; next++) ring_put(&ring, *next);
    uint8_t byte;
    if (ring_take(&ring, &byte)) assert(byte == (uint8_t)line[0]);
    return 0;
}
