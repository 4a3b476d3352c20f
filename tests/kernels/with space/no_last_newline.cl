// Größe
#define VALUE \
    40
__kernel void line(__global int *out) {
    out[0] = VALUE + __LINE__;
}