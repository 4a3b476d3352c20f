#define clasp_swap_if(word, old, next) atom_cmpxchg(word, old, next)
#define clasp_swap(word, next) atom_xchg(word, next)
