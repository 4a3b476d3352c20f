clasp_inline int clasp_check_assertion(struct clasp_fault *fault, int selects, uint site, int holds) {
    return clasp_note(fault, selects, holds, site, CLASP_LANE | CLASP_PIXEL, 0, 0, 0);
}
