// PoCL adds no barriers to loops once it has met a branch on the work-item with code on both sides.
clasp_inline void clasp_diverge(uint first, uint second) {
    if (get_local_id(0) == (size_t)-1) clasp_escape(first, first);
    else if (!get_local_size(1)) clasp_escape(second, second);
}
