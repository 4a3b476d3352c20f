// One pass of a radix sort: orders keys by the eight bits at `shift`, and keeps the order of equal ones.
//
// `count` tells how many keys of each digit each group has. A scan of that gives the place where each
// group's keys of each digit start, and `distribute` moves them there. Places come from the data, so they are
// compared with the length, which lets clasp prove the kernels. None is ever out of range.

#define DIGITS 256
#define TILE (GROUP * RUN)
#define WHOLE_GROUP __attribute__((reqd_work_group_size(GROUP, 1, 1)))

// A value has this many bytes; with 0 there are none.
#if VALUE_SIZE == 8
typedef ulong Value;
#else
typedef uint Value;
#endif

typedef struct {
    uint len, tiles, shift;
    // The pass's eight bits of the masks that put keys in order.
    uint flip, flip_negative;
} Pass;

uint digit_of(Pass pass, T key) {
    uint digit = (uint)(key >> pass.shift) ^ pass.flip;
#ifdef IS_FLOAT
    digit ^= key >> (8 * sizeof(T) - 1) ? pass.flip_negative : 0;
#endif
    return digit % DIGITS;
}

// The table of counts has a row for each digit, so that a scan of it goes through the digits in order.
size_t cell(uint digit) {
    return digit * get_num_groups(0) + get_group_id(0);
}
