clasp_inline void clasp_complete(struct clasp_fault *fault, uint tag, ulong length) {
    if ((fault->tag & CLASP_ARGUMENT) && ((fault->tag ^ tag) & CLASP_OBJECT) == 0) {
        fault->second = fault->site >> 24;
        fault->site &= 0xffffff;
        fault->third = length;
    }
}

clasp_inline void clasp_report(struct clasp_fault *fault, __global struct clasp_fault *record, ulong x, ulong y, ulong z) {
    if (atomic_cmpxchg(&record->site, 0u, fault->site) == 0) {
        record->tag = fault->tag;
        record->x = x;
        record->y = y;
        record->z = z;
        record->first = fault->first;
        record->second = fault->second;
        record->third = fault->third;
    }
}
