const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

float4 pixel(__read_only image2d_t from, int2 at) { return read_imagef(from, at) + read_imagef(from, nearest, at); }

__kernel void images(__read_only image2d_t from, __write_only image2d_array_t to, int4 at) {
    write_imagef(to, at, pixel(from, at.xy));
}

__kernel void memory(__global float *x, __global int *count, __local float *tile, int i) {
    event_t event = async_work_group_copy(tile, x, i, 0);
    wait_group_events(1, &event);
    float3 v = vload3(i, tile);
    v[i] = sincos(v.hi.x, x + i);
    printf("%s %d\n", "old", atomic_add(count, convert_int_rte(v.x)));
}
