// vISA has no directive for its platform. This finds what a file says, or shows, about it.
#pragma once

#include <optional>
#include <string_view>

namespace spillway::visa {

struct PlatformHints {
  // From `//.platform`, `//.thread_config numGRF=` and `//.full_options`, as at the top of IGC's .asm listings. Else
  // from `//Platform:` and `//Build option:`, which end today's vISA text. The attribute NumGRF gives the count too.
  std::string_view stated;
  int grf_count = 0;
  std::optional<std::string_view> finalizer_options;
  // The oldest built-in platform that has the file's GRF size and its instructions. Empty if the size does not show.
  std::string_view inferred;
};

PlatformHints FindPlatformHints(std::string_view text);

}  // namespace spillway::visa
