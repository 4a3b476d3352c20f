// A scan over a work-group, for any type and operator.
//
// Where the device has shuffles, each sub-group (a warp, on NVIDIA) scans its own values, and only
// the sub-groups' totals go through local memory.

#if defined(cl_nv_compiler_options)

#define CLASP_SUB_GROUP_SIZE 32

uint clasp_shuffle_up(uint word, uint distance) {
    uint result;
    asm volatile("shfl.sync.up.b32 %0, %1, %2, 0, 0xffffffff;" : "=r"(result) : "r"(word), "r"(distance));
    return result;
}

// PoCL has the first of these extensions too, but makes its shuffles out of barriers.
#elif defined(cl_intel_subgroups) && defined(cl_intel_subgroups_long)

#define CLASP_SUB_GROUP_SIZE get_max_sub_group_size()

uint clasp_shuffle_up(uint word, uint distance) {
    return intel_sub_group_shuffle(word, sub_sat(get_sub_group_local_id(), distance));
}

#endif

// Each of these macros defines `T NAME(T own, local T *scratch, uint item, uint items, T *total)`. It
// combines the values of the work-items before `item`, and sets `total` to the result over all `items`.
// `scratch` has an element for each, and is free again afterwards.

#define CLASP_SCAN_IN_MEMORY(NAME, T, COMBINE, IDENTITY)                                    \
    T NAME(T own, local T *scratch, uint item, uint items, T *total) {                      \
        scratch[item] = own;                                                                \
        barrier(CLK_LOCAL_MEM_FENCE);                                                       \
        for (uint distance = 1; distance < items; distance *= 2) {                          \
            if (item >= distance) own = COMBINE(scratch[item - distance], own);             \
            barrier(CLK_LOCAL_MEM_FENCE);                                                   \
            scratch[item] = own;                                                            \
            barrier(CLK_LOCAL_MEM_FENCE);                                                   \
        }                                                                                   \
        T before = IDENTITY;                                                                \
        if (item > 0) before = scratch[item - 1];                                           \
        *total = scratch[items - 1];                                                        \
        barrier(CLK_LOCAL_MEM_FENCE);                                                       \
        return before;                                                                      \
    }

#ifndef CLASP_SUB_GROUP_SIZE

#define CLASP_GROUP_SCAN CLASP_SCAN_IN_MEMORY

#else

// The group is flat, or its rows are whole sub-groups.
#define CLASP_GROUP_SCAN(NAME, T, COMBINE, IDENTITY)                                        \
    T NAME##_shuffle_up(T value, uint distance) {                                           \
        union { uint words[(sizeof(T) + 3) / 4]; T value; } both = {{0}};                   \
        both.value = value;                                                                 \
        _Pragma("unroll") for (uint i = 0; i < sizeof both.words / 4; i++)                  \
            both.words[i] = clasp_shuffle_up(both.words[i], distance);                      \
        return both.value;                                                                  \
    }                                                                                       \
                                                                                            \
    T NAME(T own, local T *scratch, uint item, uint items, T *total) {                      \
        uint lanes = CLASP_SUB_GROUP_SIZE, lane = item % lanes, sub_group = item / lanes;   \
        for (uint distance = 1; distance < lanes; distance *= 2) {                          \
            T earlier = NAME##_shuffle_up(own, distance);                                   \
            if (lane >= distance) own = COMBINE(earlier, own);                              \
        }                                                                                   \
        T before = NAME##_shuffle_up(own, 1), all = IDENTITY;                               \
        if (lane == 0) before = all;                                                        \
        if (lane == lanes - 1 || item == items - 1) scratch[min(sub_group, item)] = own;    \
        barrier(CLK_LOCAL_MEM_FENCE);                                                       \
        T earlier = all;                                                                    \
        for (uint i = 0; i < items && i * lanes < items; i++) {                             \
            if (i == sub_group) earlier = all;                                              \
            all = COMBINE(all, scratch[i]);                                                 \
        }                                                                                   \
        *total = all;                                                                       \
        barrier(CLK_LOCAL_MEM_FENCE);                                                       \
        return COMBINE(earlier, before);                                                    \
    }

#endif
