typedef struct { int count; global float *data; } List;

kernel void sizes(size_t n, bool flag) {}
kernel void spaces(float *data, global int count) {}
kernel int answer(void) { return 42; }
kernel void nested(List list, global int *global *rows) {}
