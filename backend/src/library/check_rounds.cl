// Once the driver's limit on rounds is used up, it ends every loop after a round or two.
clasp_inline void clasp_check_rounds(struct clasp_fault *fault, uint zero) {
    uint rounds = 0;
    do rounds++; while (rounds < 8 + zero);
    if (rounds != 8) {
        // This replaces any other fault, which a loop that was cut short may have caused.
        fault->site = 1;
        fault->tag = CLASP_OUT_OF_ROUNDS;
    }
}
