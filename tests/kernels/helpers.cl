#include <scale.h>

int scaled(int x) { return SCALE * x; }
