#pragma once
#ifdef LARGE
#include "large.h"
#else
#define SCALE 3
#endif
