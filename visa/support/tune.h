#pragma once
#include <cstdlib>
#define TUNE(name, value)                                                                                 \
  ([] {                                                                                                   \
    static const auto v = getenv(#name) ? static_cast<decltype(+(value))>(atof(getenv(#name))) : (value); \
    return v;                                                                                             \
  }())
