clasp_inline int clasp_check_pixel(struct clasp_fault *fault, int selects, uint site, uint tag, uint access, uint x, uint width, uint y, uint height, uint z, uint depth) {
    return clasp_note(fault, selects, (x < width) & (y < height) & (z < depth), site, tag | access | CLASP_PIXEL, (ulong)width << 32 | x, (ulong)height << 32 | y, (ulong)depth << 32 | z);
}
