float helper(float x) {
    if (x < 0) {
        x = -x;
    return x;
}

kernel void user(global float *out) { out[0] = helper(out[0]); }
