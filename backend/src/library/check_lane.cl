clasp_inline int clasp_check_lane(struct clasp_fault *fault, int selects, uint site, ulong index, uint lanes) {
    return clasp_note(fault, selects, index < lanes, site, CLASP_LANE, index, 0, lanes);
}
