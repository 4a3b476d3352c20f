// Notes a fault unless `is_fine`, and gives that back. If it `selects`, it takes no branch.
clasp_inline int clasp_note(struct clasp_fault *fault, int selects, int is_fine, uint site, uint tag, ulong first, ulong second, ulong third) {
    if (selects || clasp_rarely(!is_fine)) {
        int keeps = is_fine | (fault->site != 0);
        fault->site = keeps ? fault->site : site;
        fault->tag = keeps ? fault->tag : tag;
        fault->first = keeps ? fault->first : first;
        keeps |= (tag & CLASP_ARGUMENT) != 0;
        fault->second = keeps ? fault->second : second;
        fault->third = keeps ? fault->third : third;
    }
    return is_fine;
}
