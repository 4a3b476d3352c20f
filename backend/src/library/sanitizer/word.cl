// The words of the shadow, on a device that can change 64 bits in one step.

// A first `old` for `clasp_swap_if`: the word's value, or 0.
#define clasp_guess(watch, word) (*clasp_at(word))
#define clasp_store(watch, word, next) (*clasp_at(word) = (next))
#define clasp_swap(watch, word, next) atom_xchg(clasp_at(word), next)

// Tells whether it has read the word. It may fail only while another work-item changes that.
clasp_inline int clasp_load(struct clasp_watch *watch, ulong word, ulong *value) {
    *value = *clasp_at(word);
    return 1;
}

// Tells whether it has replaced `old`. If not, `old` may get the word's value.
clasp_inline int clasp_swap_if(struct clasp_watch *watch, ulong word, ulong *old, ulong next) {
    ulong expected = *old;
    *old = atom_cmpxchg(clasp_at(word), expected, next);
    return *old == expected;
}
