// The functions of `word.cl`, on a device whose atomics have only 32 bits.
//
// A word is a handle that names the record with its value, and each work-item owns one spare record. To change a word,
// it fills its spare, puts that in the handle, and keeps the old record as its next spare. So nobody sees half of a
// value, and nobody waits: a work-item tries again only because another one has got ahead.

// The record that a word starts with lies beside its handle. `fills` counts the values that the record has had.
struct clasp_record { uint handle, fills; ulong value; };

#define clasp_record(watch, number) ((volatile __global struct clasp_record *)(size_t)(watch)->shadow + (number))
#define clasp_handle(word) ((volatile __global uint *)(size_t)(word))

// Turns a handle into the number of its record, or back. The handle 0 names the word's own record.
clasp_inline uint clasp_translate(struct clasp_watch *watch, ulong word, uint number) {
    return (number ^ (uint)((word - watch->shadow) / CLASP_WORD_BYTES)) & CLASP_LAST_RECORD;
}

// Tells whether `value` is the word's. A record that has left the word meanwhile may hold anything.
clasp_inline int clasp_read(struct clasp_watch *watch, ulong word, uint handle, ulong *value) {
    volatile __global struct clasp_record *record = clasp_record(watch, clasp_translate(watch, word, handle));
    uint fills = record->fills;
    clasp_keep_order(mem_fence);
    *value = record->value;
    clasp_keep_order(mem_fence);
    int is_in_word = atomic_or(clasp_handle(word), 0u) == handle;
    clasp_keep_order(mem_fence);
    return is_in_word & (record->fills == fills);
}

// Fills the spare, and gives the handle by which `word` would name it.
clasp_inline uint clasp_fill_spare(struct clasp_watch *watch, ulong word, ulong value) {
    volatile __global struct clasp_record *record = clasp_record(watch, watch->spare);
    record->value = value;
    clasp_keep_order(mem_fence);
    atomic_inc(&record->fills);
    clasp_keep_order(mem_fence);
    return clasp_translate(watch, word, watch->spare);
}

#define clasp_guess(watch, word) 0

clasp_inline int clasp_load(struct clasp_watch *watch, ulong word, ulong *value) {
    return clasp_read(watch, word, *clasp_handle(word), value);
}

clasp_inline void clasp_store(struct clasp_watch *watch, ulong word, ulong next) {
    watch->spare = clasp_translate(watch, word, atomic_xchg(clasp_handle(word), clasp_fill_spare(watch, word, next)));
    clasp_keep_order(mem_fence);
}

clasp_inline ulong clasp_swap(struct clasp_watch *watch, ulong word, ulong next) {
    clasp_store(watch, word, next);
    return clasp_record(watch, watch->spare)->value;
}

// The top bits of a handle count these changes, so a record that has left the word and come back does not pass for
// unchanged. Between two barriers, a cell changes less often than they can count.
clasp_inline int clasp_swap_if(struct clasp_watch *watch, ulong word, ulong *old, ulong next) {
    uint handle = *clasp_handle(word), changes = (handle | CLASP_LAST_RECORD) + 1;
    ulong value;
    int is_read = clasp_read(watch, word, handle, &value);
    int is_done = is_read && value == *old
        && atomic_cmpxchg(clasp_handle(word), handle, changes | clasp_fill_spare(watch, word, next)) == handle;
    clasp_keep_order(mem_fence);
    watch->spare = is_done ? clasp_translate(watch, word, handle) : watch->spare;
    *old = is_read ? value : *old;
    return is_done;
}
