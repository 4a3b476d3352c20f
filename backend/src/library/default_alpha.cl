clasp_inline TYPE clasp_default_alpha_TYPE(TYPE color, int order) {
    if (order == CLK_R || order == CLK_RG) color.w = 1;
    return color;
}
