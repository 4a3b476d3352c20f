#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#endif

#line 1 "for_nvidia.cl"
__kernel void plain_row_sum(__global const int *u_starts, __global const float *u_x, __global float *u_y, ulong start_u_starts, ulong start_u_x, ulong start_u_y) {
    u_starts = (__global const int *)((__global char *)u_starts + start_u_starts);
    u_x = (__global const float *)((__global char *)u_x + start_u_x);
    u_y = (__global float *)((__global char *)u_y + start_u_y);
#line 2 "for_nvidia.cl"
    float u_sum = 0.0f;
    for (int u_k = u_starts[0]; u_k < u_starts[1]; u_k = (int)((uint)u_k + (uint)1)) {
#line 3
        u_sum += u_x[u_k];
    }
#line 4
    barrier((uint)CLK_GLOBAL_MEM_FENCE);
    u_y[0] = u_sum;
}
