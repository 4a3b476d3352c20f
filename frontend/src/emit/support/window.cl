// A pointer may reach `length` bytes from its base, and points `offset` bytes past that.
// The base lies `skew` bytes past a multiple of `align`.
typedef struct { size_t offset, length; uint tag, skew, align; } clasp_window;

// A site of zero means that there is no fault.
typedef struct { uint site, tag; ulong x, y, z, first, second, third; } clasp_fault;

