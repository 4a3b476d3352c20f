// Reductions and scans over a work-group, in the order of the local ids with the first dimension fastest.

// clasp refuses a grid with fewer dimensions than a kernel names, but these functions suit any.
uint clasp_local_id(uint dimension) {
    return get_local_id(dimension);
}

// A work-group of several rows need not fill its sub-groups in that order, so it goes through memory.
#define CLASP_GROUP_FUNCTIONS(OPERATION, T, COMBINE, IDENTITY)                                        \
    CLASP_GROUP_SCAN(clasp_flat_##OPERATION##_##T, T, COMBINE, IDENTITY)                              \
    CLASP_SCAN_IN_MEMORY(clasp_rows_##OPERATION##_##T, T, COMBINE, IDENTITY)                          \
                                                                                                      \
    T clasp_scan_##OPERATION##_##T(T own, local T *scratch, T *total) {                               \
        uint width = get_local_size(0), height = get_local_size(1);                                   \
        uint items = width * height * get_local_size(2);                                              \
        if (items == width) return clasp_flat_##OPERATION##_##T(own, scratch, get_local_id(0), items, total); \
        uint item = (clasp_local_id(2) * height + clasp_local_id(1)) * width + get_local_id(0);       \
        return clasp_rows_##OPERATION##_##T(own, scratch, item, items, total);                        \
    }                                                                                                 \
                                                                                                      \
    __attribute__((overloadable)) T group_reduce_##OPERATION(T own, local T *scratch) {               \
        T total;                                                                                      \
        clasp_scan_##OPERATION##_##T(own, scratch, &total);                                           \
        return total;                                                                                 \
    }                                                                                                 \
                                                                                                      \
    __attribute__((overloadable)) T group_scan_exclusive_##OPERATION(T own, local T *scratch) {       \
        T total;                                                                                      \
        return clasp_scan_##OPERATION##_##T(own, scratch, &total);                                    \
    }                                                                                                 \
                                                                                                      \
    __attribute__((overloadable)) T group_scan_inclusive_##OPERATION(T own, local T *scratch) {       \
        return COMBINE(group_scan_exclusive_##OPERATION(own, scratch), own);                          \
    }

#define CLASP_ADD(a, b) ((a) + (b))
// Signed sums wrap.
#define CLASP_ADD_INT(a, b) as_int(as_uint(a) + as_uint(b))
#define CLASP_ADD_LONG(a, b) as_long(as_ulong(a) + as_ulong(b))

#define CLASP_GROUP_TYPE(T, ADD, MIN, MAX, LEAST, GREATEST) \
    CLASP_GROUP_FUNCTIONS(add, T, ADD, 0)                   \
    CLASP_GROUP_FUNCTIONS(min, T, MIN, GREATEST)            \
    CLASP_GROUP_FUNCTIONS(max, T, MAX, LEAST)

CLASP_GROUP_TYPE(int, CLASP_ADD_INT, min, max, INT_MIN, INT_MAX)
CLASP_GROUP_TYPE(uint, CLASP_ADD, min, max, 0, UINT_MAX)
CLASP_GROUP_TYPE(long, CLASP_ADD_LONG, min, max, LONG_MIN, LONG_MAX)
CLASP_GROUP_TYPE(ulong, CLASP_ADD, min, max, 0, ULONG_MAX)
CLASP_GROUP_TYPE(float, CLASP_ADD, fmin, fmax, -INFINITY, INFINITY)
#ifdef cl_khr_fp64
CLASP_GROUP_TYPE(double, CLASP_ADD, fmin, fmax, -INFINITY, INFINITY)
#endif
