typedef struct point { short x; unsigned y : 3, : 0, z : 9; _Bool b : 1; } point;
union cell { long whole; char bytes[8]; struct { int low, high; }; void *link; };
struct __attribute__((packed)) tail { char tag; _Alignas(4) int size; point rest[]; };
enum colour { RED, GREEN = 5, BLUE = GREEN << 1 };
const point origin = { .y = 2, 3 }, corners[2][2] = { [1] = { { 1 }, [1].z = 4 } };
static union cell cells[] = { { 1 }, { .bytes = "ab" }, [2 ... 3] = { .high = BLUE } };
point moved(point p, enum colour by) { p.x += by; p.y++; return p; }
int main(void) {
    point p = moved((point){ 1, 2 }, GREEN), *q = &p;
    union cell c = cells[p.y & 1];
    q->z = c.low ? origin.y : moved(*q, RED).x;
    p = q->b ? corners[0][1] : origin;
    _Static_assert(sizeof(struct tail) > __builtin_offsetof(point, x), "size");
    return _Alignof(union cell) + c.bytes[1];
}
