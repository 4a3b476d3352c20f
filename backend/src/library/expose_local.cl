// For all that the compiler knows, the empty assembly writes the variable.
clasp_inline void clasp_expose_local(__local char *variable) {
    __asm__ volatile("" :: "l"((ulong)variable) : "memory");
}
