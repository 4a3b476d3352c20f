// The least bit of a field, which is its unit.
#define clasp_unit(mask) ((mask) & -(mask))

#define clasp_at(address) ((volatile __global ulong *)(size_t)(address))

clasp_inline ulong clasp_item(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

clasp_inline ulong clasp_items(void) {
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

clasp_inline void clasp_start(struct clasp_watch *watch, ulong shadow, ulong clock_mask, ulong item_mask, ulong group_mask,
                              ulong digest_mask, ulong interval, ulong to_earlier, ulong to_peer, ulong first_spare) {
    watch->shadow = shadow;
    watch->clock_mask = clock_mask;
    watch->item_mask = item_mask;
    watch->group_mask = group_mask;
    watch->digest_mask = digest_mask;
    watch->interval = interval;
    watch->to_earlier = to_earlier;
    watch->to_peer = to_peer;
    watch->group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
    watch->self = watch->group * clasp_unit(group_mask) | clasp_item() * clasp_unit(item_mask);
    watch->copier = watch->group * clasp_unit(group_mask) | clasp_items() * clasp_unit(item_mask);
    watch->spare = first_spare + watch->group * clasp_items() + clasp_item();
}

// An object as its address, its length, and where the cell and the flag of address 0 would be.
clasp_inline ulong4 clasp_object(struct clasp_watch *watch, ulong base, ulong length, ulong cells, ulong flags, uint shift, int is_local) {
    ulong first = (is_local ? watch->group * ((length >> shift) + CLASP_SPARE_GRANULES) : 0) - (base >> shift);
    // PoCL moves local variables, but overlooks their addresses in a constant vector. So this one gets a zero that it cannot fold.
    return (ulong4)(base + (length >> 63), length, watch->shadow + cells + CLASP_WORD_BYTES * first, watch->shadow + flags + first);
}

// An access that is out of bounds is left to the guards.
clasp_inline int clasp_holds(ulong4 object, ulong address, uint size) {
    return (size <= object.y) & (address - object.x <= object.y - size);
}

// What belongs to a group as a whole: a word for the latest arrival at a barrier, and two times.
clasp_inline ulong clasp_row(struct clasp_watch *watch, ulong group) {
    return watch->shadow + CLASP_FINDINGS * CLASP_FINDING_BYTES + group * CLASP_ROW_BYTES;
}

#define clasp_time_in_row(watch, group, which) ((volatile __global uint *)(size_t)(clasp_row(watch, group) + (which)))

// A time as a number, which fits in 32 bits.
clasp_inline uint clasp_ticks(struct clasp_watch *watch, ulong time) {
    return time >> (63 - clz(clasp_unit(watch->clock_mask | watch->interval)));
}

// Keeps the first finding of each kind.
__attribute__((noinline)) void clasp_keep(ulong shadow, uint kind, ulong mine, ulong other, ulong detail, ulong barrier) {
    volatile __global ulong *finding = clasp_at(shadow + kind * CLASP_FINDING_BYTES);
    volatile __global uint *mark = (volatile __global uint *)finding;
    if (*mark == 0 && atomic_cmpxchg(mark, 0u, CLASP_FOUND) == 0) {
        finding[1] = kind;
        finding[2] = mine;
        finding[3] = other;
        finding[4] = detail;
        finding[5] = barrier;
    }
}

clasp_inline void clasp_find(struct clasp_watch *watch, uint kind, uint site, ulong detail) {
    clasp_keep(watch->shadow, kind, watch->self | site << CLASP_SITE_SHIFT, 0, detail, 0);
}
