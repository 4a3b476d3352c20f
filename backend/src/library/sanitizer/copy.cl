// An event is the number of a copy. Bit n of `pending` stands for the copy that started n copies ago.
clasp_inline ulong clasp_pending_bit(struct clasp_watch *watch, ulong event) {
    ulong age = watch->copies - event;
    return age < CLASP_PENDING_COPIES ? watch->pending & (ulong)1 << age : 0;
}

// Gives the event of a copy that is to join `event`. When the numbers run out, there is none.
clasp_inline ulong clasp_start_copy(struct clasp_watch *watch, uint *sites, uint site, ulong event) {
    if (clasp_pending_bit(watch, event)) return event;
    if ((watch->copies + 1) * clasp_unit(watch->clock_mask) > watch->clock_mask) return 0;
    watch->pending = (uint)(watch->pending << 1 | 1);
    sites[++watch->copies % CLASP_PENDING_COPIES] = site;
    return watch->copies;
}

clasp_inline void clasp_await(struct clasp_watch *watch, ulong event) {
    watch->pending ^= clasp_pending_bit(watch, event);
}

clasp_inline void clasp_check_awaited(struct clasp_watch *watch, uint *sites) {
    ulong age = 63 - clz(watch->pending);
    if (watch->pending) clasp_find(watch, CLASP_UNAWAITED, sites[(watch->copies - age) % CLASP_PENDING_COPIES], 0);
}
