// case: strings become part of the format
// check: printf("100%% a | %d%%\n", u_i);
kernel void k(int i) { printf("%s %-2.1s| %d%%\n", "100%", "abc", i); }

// case: three lanes are three numbers
// check: printf("%2hd,%2hd,%2hd %v2hlf", u_v.x, u_v.y, u_v.z, u_w);
kernel void k(short3 v, float2 w) { printf("%2v3hd %v2hlf", v, w); }

// case: so is each lane of a wide vector, where the driver misreads that
// with: pocl3
// check: printf("%ld,%ld,%ld,%ld %v4hld", u_v.x, u_v.y, u_v.z, u_v.w, u_w);
kernel void k(long4 v, int4 w) { printf("%v4ld %v4hld", v, w); }
