// On these GPUs, a work-item runs only the code that its own conditions lead to.
#if defined(__NV_CL_C_VERSION) || defined(__NVPTX__) || defined(__AMDGCN__)
#define clasp_hidden
#else
#define clasp_hidden volatile
#endif
