#include "visa/lower/unsupported.h"

#include <algorithm>
#include <array>

#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

constexpr auto kGraphicsOnly =
    std::to_array<std::string_view>({"%color", "dp2", "dp3", "dp4", "dph", "line", "lsc_load_quad_msrt",
                                     "lsc_store_quad_msrt", "plane", "rt_write_3d", "urb_write_3d"});
constexpr auto kVideoOnly = std::to_array<std::string_view>(
    {"avs", "sad2", "sad2add", "sample_unorm", "va", "va_skl_plus", "vme_fbr", "vme_idm", "vme_ime", "vme_sic"});

}  // namespace

std::string WhyUnsupported(std::string_view name) {
  if (std::ranges::count(kGraphicsOnly, name) != 0)
    return Concat("'", name, "' is graphics-only, and Spillway allocates compute kernels");
  if (std::ranges::count(kVideoOnly, name) != 0)
    return Concat("'", name, "' is for the video hardware of older GPUs, which Spillway does not describe");
  if (name == "fccall") return "'fccall' calls a part of a composite kernel, which Spillway does not allocate";
  return {};
}

}  // namespace spillway::visa
