// lsc_load.ugm.ca.ca (M1, 16) V1:d32x4 bss(V2)[0x4*V3+0x10]:a32
// lsc_load_block2d.ugm (M1, 1) V1:d16.2x16x8nn flat[BASE,WIDTH,HEIGHT,PITCH,X,Y]
#include <algorithm>
#include <bit>

#include "tools/rewrite/messages.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::rewrite {
namespace {

using host::Effect;

class LscMessage {
 public:
  LscMessage(Describer& in, std::string_view operation)
      : in_(in), operation_(operation), native_simd_(in.program().target->intel().native_simd) {}

  void Describe(visa::SharedFunction unit) {
    const bool stores = operation_.starts_with("store");
    const bool atomic = operation_.starts_with("atomic_");
    const std::string_view data = in_.Word(stores ? 1 : 0);
    const std::optional<Payload> payload = PayloadOf(data.substr(data.find(':') + 1));
    if (payload && Count(in_.parsed().operands) == (atomic ? 4 : 2)) {
      AddAddress(in_.Word(stores ? 0 : 1), payload->lane_bytes == 0);
      if (atomic) AddArguments(*payload);
      in_.AddPayload(data, *payload, stores ? Effect::kRead : in_.ResultEffect());
    }
    const host::Memory memory = atomic ? host::Memory::kUpdate : stores ? host::Memory::kStore : host::Memory::kLoad;
    FinishMessage(in_, unit, memory, temporary_grfs_);
  }

 private:
  int GrfsOf(int bytes) const { return CeilDiv(bytes, in_.program().grf_bytes()); }

  // `d32x4t`, `d16u32`, `d32.xyz` or `d16.2x16x8nn`
  std::optional<Payload> PayloadOf(std::string_view shape) const {
    visa::Cursor text(shape);
    const bool has_size = text.Take('d');
    const std::optional<int> bits = visa::ParseNumber(text.TakeWhile(absl::ascii_isdigit), 8, 64);
    if (!has_size || !bits) return std::nullopt;
    const int element = text.Take("u32h") || text.Take("u32") || text.Take("c32") ? 4 : *bits / 8;
    if (operation_.ends_with("_block2d")) return BlockOf(text, element);
    if (text.Take('.')) return in_.Vectors(Count(text.rest()), element, native_simd_);
    const int elements = text.Take('x') ? visa::ParseNumber(text.TakeWhile(absl::ascii_isdigit), 1, 64).value_or(0) : 1;
    if (text.rest() == "t" && in_.parsed().exec_size == 1) return Payload{elements * element};
    if (!text.done() || element < 4) return std::nullopt;
    return in_.Vectors(elements, element, native_simd_);
  }

  // Blocks, width and height, then whether they are transposed and packed. Each line is padded to a power of two, and
  // each block to whole GRFs.
  std::optional<Payload> BlockOf(visa::Cursor text, int element) const {
    std::vector<int> sizes;
    while (text.Take('.') || text.Take('x'))
      sizes.push_back(visa::ParseNumber(text.TakeWhile(absl::ascii_isdigit), 1, 256).value_or(0));
    if (sizes.size() == 2) sizes.insert(sizes.begin(), 1);
    if (sizes.size() != 3 || std::ranges::count(sizes, 0) != 0 || text.rest().size() != 2) return std::nullopt;
    const bool transposed = text.rest()[0] == 't';
    const auto pitch = static_cast<int>(std::bit_ceil(static_cast<unsigned>(sizes[transposed ? 2 : 1])));
    const int lines = RoundUp(sizes[transposed ? 1 : 2], text.rest()[1] == 't' ? std::max(1, 4 / element) : 1);
    return Payload{sizes[0] * RoundUp(pitch * lines * element, in_.program().grf_bytes())};
  }

  // The text from each name on.
  static std::vector<std::string_view> TermsIn(std::string_view text) {
    std::vector<std::string_view> terms = NamesIn(text);
    for (std::string_view& term : terms) term = text.substr(term.data() - text.data());
    return terms;
  }

  void AddAddress(std::string_view word, bool is_block) {
    const size_t open = word.find('[');
    const size_t close = word.rfind(']');
    if (open >= close || close == std::string_view::npos) return;
    for (const std::string_view surface : TermsIn(word.substr(0, open))) in_.AddScalar(surface);
    const std::string_view inside = word.substr(open + 1, close - open - 1);
    const std::string_view size = word.substr(close + 1);
    const int lane_bytes = size == ":a64" ? 8 : size.starts_with(":a32") ? 4 : 0;
    const bool is_2d = operation_.ends_with("_block2d");
    const bool has_fields = is_2d && std::ranges::count(inside, ',') == 5;
    const Payload payload = is_2d      ? Payload{32}
                            : is_block ? Payload{lane_bytes}
                                       : in_.Vectors(1, lane_bytes, native_simd_);
    const std::vector<std::string_view> terms = TermsIn(inside);
    for (const std::string_view term : terms)
      has_fields ? in_.AddScalar(term) : in_.AddPayload(term, payload, Effect::kRead);
    // IGC gathers several terms in one payload, and adds an offset itself where the message has no room for it.
    const bool adds =
        inside.find_first_of("+-*") != std::string_view::npos && !in_.program().target->intel().lsc_immediate_offsets;
    temporary_grfs_ += is_2d ? 1 : terms.size() > 1 || adds ? Count(terms) * GrfsOf(payload.bytes) : 0;
  }

  // IGC joins two arguments by copying from the start of their variables, whatever the alias. So those stay its own.
  void AddArguments(const Payload& payload) {
    if (in_.Word(3).starts_with("%null")) {
      in_.AddPayload(in_.Word(2), payload, Effect::kRead);
    } else {
      temporary_grfs_ += 2 * GrfsOf(payload.bytes);
    }
  }

  Describer& in_;
  std::string_view operation_;
  int native_simd_;
  int temporary_grfs_ = 0;
};

}  // namespace

bool DescribeLscMessage(Describer& in) {
  visa::Cursor name(in.parsed().name);
  const std::optional<visa::SharedFunction> unit = visa::ParseSharedFunction(in.parsed().suffix(0));
  if (!name.Take("lsc_") || !unit) return false;
  const std::string_view operation = name.rest();
  const bool is_atomic = name.Take("atomic_");
  if (!is_atomic && !name.Take("load") && !name.Take("store")) return false;
  if (!is_atomic && !name.done() && name.rest() != "_quad" && name.rest() != "_block2d") return false;
  LscMessage(in, operation).Describe(*unit);
  return true;
}

}  // namespace spillway::rewrite
