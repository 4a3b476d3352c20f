constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t linear = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
constant sampler_t tiled = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;

kernel void samplers(read_only image2d_t picture, sampler_t given, global float4 *y) {
    const sampler_t mirrored = CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;
    int2 pixel = 0;
    float2 point = 0;
    y[0] = read_imagef(picture, linear, pixel); // warns: sampler
    y[1] = read_imagei(picture, linear, point).x; // warns: sampler
    y[2] = read_imagef(picture, tiled, pixel); // warns: sampler
    y[3] = read_imagef(picture, mirrored, point); // warns: sampler
    y[4] = read_imagef(picture, linear, point) + read_imagef(picture, tiled, point);
    y[5] = read_imagef(picture, nearest, pixel) + read_imagef(picture, given, pixel);
}

kernel void formats(int n, float f, float4 v) {
    printf("%d\n", get_global_id(0)); // warns: format
    printf("%ld\n", n); // warns: format
    printf("%d\n", f); // warns: format
    printf("%f\n", n); // warns: format
    printf("%f\n", v); // warns: format
    printf("%v4f\n", v); // warns: format
    printf("%zu\n", get_global_id(0)); // warns: format
    printf("%d %d\n", n); // warns: format
    printf("%d\n", n, n); // warns: format
    printf("%5.2f%% %-3u %#x %c %hhd %lu %v4hlg %s\n", f, n, n, 'a', (char)n, get_global_id(0), v, "");
}

kernel void never_waits(global int *y, local int *tile) {
    event_t done = async_work_group_copy(tile, y, 8, 0); // warns: unawaited_copy
    async_work_group_copy(tile + 8, y, 8, done); // warns: unawaited_copy
    barrier(CLK_LOCAL_MEM_FENCE);
}

void await(event_t done) { wait_group_events(1, &done); }

kernel void waits(global int *y, local int *tile) {
    event_t done = async_work_group_copy(tile, y, 8, 0);
    async_work_group_copy(tile + 8, y, 8, done);
    async_work_group_copy(tile + 16, y, 8, 0); // warns: unawaited_copy
    await(done);
}

void lock(volatile global int *mutex) { while (atomic_cmpxchg(mutex, 0, 1) != 0); } // warns: spin_lock
void lock_for_group(volatile global int *mutex) { while (atomic_cmpxchg(mutex, 0, 1) != 0); }

kernel void locks(volatile global int *mutex, volatile global int *total, int n) {
    if (get_global_id(0) < n) lock(mutex);
    if (get_local_id(0) == 0) lock_for_group(mutex);
    while (atomic_xchg(mutex, 1)) {} // warns: spin_lock
    for (bool done = false; !done;)
        if (!atomic_xchg(mutex, 1)) { *total += 1; atomic_xchg(mutex, 0); done = true; }
    for (int slot = n; atomic_cmpxchg(total + slot, 0, 1) != 0;) slot = (slot + 1) % 64;
    int old;
    do { old = *total; } while (atomic_cmpxchg(total, old, 2 * old) != old);
}
