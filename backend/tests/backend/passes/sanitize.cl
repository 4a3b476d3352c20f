// case: only memory that something writes is watched for races
// check: clasp_object(… u_y
// check: clasp_touch(
// not: clasp_flag
kernel void k(global const int *x, global int *y) { y[x[get_global_id(0)]] = 1; }

// case: a loop is not unrolled with the checks in it
// check: clasp_touch(
// not: unroll
kernel void k(global int *y) {
    #pragma unroll 16
    for (int i = 0; i < 64; i++) y[64 * get_global_id(0) + i] = i;
}

// case: NVIDIA's compiler gets a limit on registers
// with: nvidia
// check: -cl-nv-maxrregcount=64
kernel void k(global int *y) { y[get_global_id(0)] = 1; }
