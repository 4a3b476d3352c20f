typedef enum { RED, GREEN } Colour;
typedef struct { int a, b; } Pair;
void fill(int *p) { *p = 1; }

int falls_off(int x) { if (x) return 1; } // warns: missing_return
int falls_out_of_a_loop(int x) { while (1) { if (x--) break; } } // warns: missing_return
int loops(int x) { for (;;) { if (x--) return x; } }
int switches(int x) { switch (x) { case 0: return 1; default: return 2; } }
int covers(Colour c) { switch (c) { case RED: return 1; case GREEN: return 2; } }
int is_fixed(int x) { if (sizeof(int) == 4) return x; }
int cannot_end(int x) { if (x) return 1; __builtin_unreachable(); }
void omits(Colour c, int *p) { switch (c) { case RED: *p = 1; } } // warns: missing_case

kernel void mistakes(global int *y, int n) {
    for (int i; i < 4; i++) y[i] = i; // warns: uninitialized
    int sum;
    for (int i = 0; i < n; i++) if (y[i]) sum += y[i]; // warns: uninitialized
    int total;
    for (int i = 0; i < n; i++) total = total + y[i]; // warns: uninitialized
    int sums[4];
    for (int i = 0; i < 4; i++) sums[i] += y[i]; // warns: uninitialized
    int self = self + 1; // warns: uninitialized
    int half_set;
    if (n > 2) half_set = 1;
    y[0] = half_set; // warns: maybe_uninitialized
    local int tile[8];
    tile[get_local_id(0)] += n; // warns: uninitialized
    Pair pair;
    y[1] = pair.a; // warns: uninitialized
    global int *p;
    *p = 1; // warns: uninitialized
}

kernel void correct(global int *y, int n) {
    int both, through_pointer, under_same_test, in_turn, previous, in_loop, by_case, parts[2], rest;
    if (n) both = 1; else both = 2;
    fill(&through_pointer);
    if (n > 1) under_same_test = 1;
    if (n > 1) y[0] = under_same_test;
    if (n > 2) in_turn = 1;
    if (n <= 2) in_turn = 2;
    for (int i = 0; i < n; i++) { if (i) y[i] = previous; previous = i; in_loop = i; }
    switch (n) { case 0: by_case = 1; break; default: by_case = 2; }
    parts[0] = 1;
    if (n > 3) rest = 1; else return;
    int in_test, in_do, late;
    if (n > 4 && (in_test = y[4]) > 0) y[5] = in_test;
    do { in_do = n; } while (0);
    int unread;
    (void)unread;
    if (0) y[0] = late;
    goto set;
use:
    y[1] = both + through_pointer + in_turn + in_loop + by_case + parts[0] + rest + in_do + late;
    return;
set:
    late = 1;
    goto use;
}

kernel void local_flag(global int *y) {
    local int flag;
    if (get_local_id(0) == 0) flag = *y;
    barrier(CLK_LOCAL_MEM_FENCE);
    y[1 + get_global_id(0)] = flag;
}
