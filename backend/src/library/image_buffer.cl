// The driver lacks this function for an image over a buffer. That for an `image1d_t` reads the same field.
#define clasp_declare_NAME(access) \
    __attribute__((overloadable)) int clasp_NAME(access image1d_buffer_t) __asm__("SYMBOL14ocl_image1d_ro");
clasp_declare_NAME(__read_only)
clasp_declare_NAME(__write_only)
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_read_write_images)
clasp_declare_NAME(__read_write)
#endif
