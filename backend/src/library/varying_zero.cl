// All three ids take part, since a required group size can make any two of them constants.
clasp_inline size_t clasp_varying_zero(void) {
    return (get_work_dim() >> 2) * (get_local_id(0) | get_local_id(1) | get_local_id(2));
}
