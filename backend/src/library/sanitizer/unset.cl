// Each granule has a flag that says whether it has been written. Private memory keeps its own, and local memory's are
// in the shadow.
clasp_inline void POINTER_set(SPACE char *flags, uint size, uint shift) {
    for (uint at = 0; at < size >> shift; at++) flags[at] = 1;
}

clasp_inline void POINTER_expect_set(struct clasp_watch *watch, SPACE char *flags, uint size, uint shift, uint site, ulong offset,
                                     int needs_all) {
    uint unset = 0, first = 0;
    for (uint at = size >> shift; at-- > 0;) {
        unset += !flags[at];
        first = flags[at] ? first : at;
    }
    if (needs_all ? unset != 0 : unset == size >> shift) clasp_find(watch, CLASP_UNSET, site, offset + (first << shift));
}
