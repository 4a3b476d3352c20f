#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#endif
