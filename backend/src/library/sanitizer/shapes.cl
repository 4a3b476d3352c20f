// Whether halving `value` loses a work-item's share, in a group whose size is no power of two. Before a loop, that is
// so only if it is the group's size.
clasp_inline int clasp_halves_badly(ulong value, int is_in_loop) {
    int is_size = (value == get_local_size(0)) | (value == get_local_size(1)) | (value == get_local_size(2));
    return (value > 1) & (int)(value & 1) & (is_in_loop | is_size) & ((clasp_items() & (clasp_items() - 1)) != 0);
}

clasp_inline void clasp_check_flat(struct clasp_watch *watch, uint site, uint axis, ulong group, ulong item) {
    if (group | item) clasp_find(watch, CLASP_REPETITION, site, axis);
}
