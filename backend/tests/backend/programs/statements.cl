#pragma OPENCL FP_CONTRACT OFF
#define UNROLL 4

int last(int n) { if (n) return get_global_size(0) - n; }

__kernel void jumps(__global int *out, int n) {
#pragma OPENCL FP_CONTRACT ON
    int unset;
#pragma unroll UNROLL
    for (int i = 0, j = n; i < j; i++, j--) unset += i;
    switch (n) {
        int skipped;
    case -1: skipped = 1;
    case 2 ... 4: out[0] = skipped; break;
    default: goto done;
    }
    do n--; while (n > 0);
    if (n == 1) return; else if (n == 2) n = ({ int t = n; t * t; }); else n = last(n);
done:
    __builtin_assume(n < 4);
    out[n] = unset + get_global_id(3);
}

__kernel __attribute__((reqd_work_group_size(8, 1, 1))) void refused(__global int *out) {
    __asm__ volatile("" : "=r"(out[0]) : "r"(1) : "memory");
}
