#include <scale.h>

typedef struct { float area; int corners; } Measure;

Measure measure(Triangle t) {
    float2 a = t.corners[1].at - t.corners[0].at, b = t.corners[2].at - t.corners[0].at;
    return (Measure){ HALF * LIBRARY_SCALE * (a.x * b.y - a.y * b.x), CORNERS };
}
