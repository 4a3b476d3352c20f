// A read passes its site, and a write 0.
clasp_inline void clasp_flag_local(struct clasp_watch *watch, ulong4 object, ulong address, uint size, uint shift, uint site, int needs_all) {
    if (!clasp_holds(object, address, size)) return;
    __global char *flags = (__global char *)(size_t)(object.w + (address >> shift));
    if (site) clasp_global_expect_set(watch, flags, size, shift, site, address - object.x, needs_all);
    else clasp_global_set(flags, size, shift);
}

clasp_inline void clasp_flag_private(struct clasp_watch *watch, ulong4 object, ulong address, uint size, uint shift, uint site, int needs_all,
                                     __private char *flags) {
    if (!clasp_holds(object, address, size)) return;
    flags += (address - object.x) >> shift;
    if (site) clasp_private_expect_set(watch, flags, size, shift, site, address - object.x, needs_all);
    else clasp_private_set(flags, size, shift);
}
