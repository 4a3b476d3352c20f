// A CPU then keeps the code for faults out of the way, and its values out of registers.
#ifdef __clang__
#define clasp_rarely(condition) __builtin_expect(condition, 0)
#else
#define clasp_rarely(condition) (condition)
#endif
