#include "visa/target/platforms.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

struct PlatformNames {
  std::string_view target;
  std::string_view devices;  // what ocloc takes. The first is also what the other names stand for
  std::string_view others;
};

// For ocloc, `pvc` is the stepping that shipped, which a dump calls PVCXT.
constexpr auto kPlatformNames = std::to_array<PlatformNames>({
    {"TGLLP", "tgllp rkl adl-p adl-s adl-n rpl-p rpl-s dg1", "tgl adl rpl xe-lp gen12lp"},
    {"DG2", "dg2 acm-g10 acm-g11 acm-g12 dg2-g10 dg2-g11 dg2-g12 ats-m75 ats-m150", "acm alchemist xe-hpg"},
    {"MTL", "mtl mtl-h mtl-u mtl-s mtl-m mtl-p arl-s arl-u", "meteorlake xe-lpg"},
    {"ARL", "arl-h", "arrowlake xe-lpgplus"},
    {"PVC", "pvc", ""},
    {"PVC", "pvc-sdv", "pvc-xl"},
    {"PVCXT", "pvc", "pvc-xt pontevecchio xe-hpc"},
    {"PVCXT", "pvc-vg pvc-xt-c0-vg", "xe-hpc-vg"},
    {"XE2", "bmg bmg-g21 bmg-g31", "battlemage xe2-hpg"},
    {"XE2", "lnl lnl-m", "lunarlake xe2-lpg"},
    {"XE3", "ptl ptl-h ptl-u wcl nvl-s nvl-hx nvl-ul nvl-u nvl-h", "pantherlake xe3-lpg"},
    {"XE3P_CRI", "cri", "crescentisland xe3p xe3p-xpc"},
    {"NVL", "nvl-p", "novalake xe3p-lpg"},
    {"GFX10", "gfx10", ""},
});

// Intel's numbers for its products. Headers differ on those of Xe-LP, which all lie from 29 to 38.
constexpr auto kProductFamilies = std::to_array<std::pair<int, std::string_view>>({{1210, "TGLLP"},
                                                                                   {1270, "DG2"},
                                                                                   {1271, "PVCXT"},
                                                                                   {1272, "MTL"},
                                                                                   {1273, "ARL"},
                                                                                   {1274, "XE2"},
                                                                                   {1275, "XE2"},
                                                                                   {1300, "XE3"},
                                                                                   {1340, "XE3"},
                                                                                   {1360, "NVL"},
                                                                                   {1380, "XE3P_CRI"}});

struct IpVersions {
  uint32_t architecture;
  uint32_t first_release;
  uint32_t last_release;
  std::string_view target;
};
constexpr auto kIpVersions = std::to_array<IpVersions>({{12, 0, 10, "TGLLP"},
                                                        {12, 55, 57, "DG2"},
                                                        {12, 60, 61, "PVCXT"},
                                                        {12, 70, 71, "MTL"},
                                                        {12, 74, 74, "ARL"},
                                                        {20, 1, 4, "XE2"},
                                                        {30, 0, 5, "XE3"},
                                                        {35, 10, 10, "NVL"},
                                                        {35, 11, 11, "XE3P_CRI"}});

std::string Folded(std::string_view name) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(ToAbsl(name)), {{"_", "-"}});
}

bool IsAmong(const std::string& name, std::string_view names) {
  return std::ranges::count(Split(names, " "), name) != 0;
}

const PlatformNames* FindPlatformNames(const std::string& folded) {
  const auto* const found = std::ranges::find_if(kPlatformNames, [&](const PlatformNames& each) {
    return folded == Folded(each.target) || IsAmong(folded, each.devices) || IsAmong(folded, each.others);
  });
  return found == kPlatformNames.end() ? nullptr : found;
}

// `bmg-g21` for `bmg-g21-b0`, and `pvc-xl` for `pvc-xl-a0p`.
std::string WithoutStepping(const std::string& folded) {
  const size_t dash = folded.rfind('-');
  if (dash == std::string::npos) return folded;
  return IsAmong(folded.substr(dash + 1), "a0 a0p a1 b0 b1 c0") ? folded.substr(0, dash) : folded;
}

}  // namespace

std::string_view TargetNamed(std::string_view name) {
  const PlatformNames* const names = FindPlatformNames(WithoutStepping(Folded(name)));
  return names == nullptr ? std::string_view() : names->target;
}

std::string OclocDeviceOf(std::string_view name) {
  const std::string folded = Folded(name);
  const PlatformNames* const names = FindPlatformNames(folded);
  if (names == nullptr) return TargetNamed(name).empty() ? absl::AsciiStrToLower(ToAbsl(name)) : folded;
  return IsAmong(folded, names->devices) ? folded : std::string(Split(names->devices, " ").front());
}

std::string_view TargetOfProductFamily(int family) {
  if (family >= 29 && family <= 38) return "TGLLP";
  const auto* const found = std::ranges::find(kProductFamilies, family, &std::pair<int, std::string_view>::first);
  return found == kProductFamilies.end() ? std::string_view() : found->second;
}

std::string_view TargetOfIpVersion(uint32_t version) {
  const uint32_t architecture = version >> 22;
  const uint32_t release = (version >> 14) & UINT8_MAX;
  const bool is_early = (version & 0x3F) <= 1;
  if (architecture == 12 && release == 60 && is_early) return "PVC";
  const auto* const found = std::ranges::find_if(kIpVersions, [&](const IpVersions& each) {
    return each.architecture == architecture && each.first_release <= release && release <= each.last_release;
  });
  return found == kIpVersions.end() ? std::string_view() : found->target;
}

std::string ListPlatformNames() {
  std::string text;
  std::string_view previous;
  for (const PlatformNames& each : kPlatformNames) {
    if (each.target != previous) Append(text, "\n  ", each.target, ":");
    previous = each.target;
    const std::string names = Concat(each.devices, " ", each.others);
    for (const std::string_view name : Split(names, " ")) {
      if (name != Folded(each.target) && TargetNamed(name) == each.target) Append(text, " ", name);
    }
    if (text.ends_with(':') && &each == &kPlatformNames.back()) text.pop_back();
  }
  return text;
}

}  // namespace spillway::visa
