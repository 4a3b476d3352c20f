global atomic_int counter = ATOMIC_VAR_INIT(0);
int total;
int total = 1;

float sum(const float *values, int count) {
    static int calls;
    return calls++ + vload2(count, values).x;
}

kernel void shared(global float *g, local float *l, read_write image2d_t image) {
    float own[2] = { 0 }, *mine = own, *any = total ? g : mine;
    global float *back = to_global(any);
    g = any == l ? back : (global float *)any;
    int expected = atomic_load_explicit(&counter, memory_order_relaxed, memory_scope_device);
    atomic_compare_exchange_strong(&counter, &expected, get_local_linear_id());
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    *g = work_group_reduce_add(sum(l, 1)) + sub_group_scan_inclusive_max(sum(any, 0));
    write_imagef(image, 0, read_imagef(image, (int2)(0, 1)));
}
