#include "tools/rewrite/describer.h"

#include <algorithm>
#include <bit>

#include "visa/ir/timing.h"
#include "visa/lower/operands.h"
#include "visa/support/limits.h"
#include "visa/support/strings.h"
#include "visa/support/units.h"

namespace spillway::rewrite {
namespace {

constexpr int kMostStride = 64;

// `(-)`, `(abs)` and the like.
visa::Cursor AfterModifier(std::string_view word) {
  return visa::Cursor(word.starts_with('(') ? word.substr(word.find(')') + 1) : word);
}

std::optional<visa::Region> RegionOf(const std::vector<int>& numbers) {
  if (numbers.size() == 1) return visa::Region::Strided(numbers[0]);
  if (numbers.size() != 3 || numbers[1] == 0) return std::nullopt;
  return visa::Region{static_cast<uint8_t>(numbers[0]), static_cast<uint8_t>(numbers[1]),
                      static_cast<uint8_t>(numbers[2])};
}

// Zero if the region touches every byte of its span.
uint64_t PatternOf(visa::Region region, int channels, int element_bytes, int span) {
  uint64_t pattern = 0;
  for (int channel = 0; channel < channels; ++channel)
    pattern |= std::rotl(LowBits(element_bytes), region.ElementOf(channel) * element_bytes);
  return pattern == LowBits(span) ? 0 : pattern;
}

}  // namespace

std::string_view Describer::Word(int index) const {
  return index >= 0 && index < Count(parsed_.operands) ? parsed_.operands[index] : std::string_view();
}

Named Describer::NamedBy(std::string_view word) const { return names_.Find(AfterModifier(word).TakeName()); }

std::optional<Reference> Describer::Start(visa::Cursor& text, host::Effect effect) const {
  const std::string_view name = text.TakeName();
  const Named named = names_.Find(name);
  if (named.kind != Named::Kind::kGeneral) return std::nullopt;
  Reference reference{.variable = named.variable, .type = named.type, .spelling = Spelling::kName};
  int position = 0;
  if (text.Take('.')) {
    const std::optional<int> bytes = text.TakeInteger(0, visa::kMaxVariableBytes);
    if (!bytes) return std::nullopt;
    position = *bytes;
    reference.spelling = Spelling::kBytes;
  } else if (text.Peek() == '(') {
    const std::vector<int> place = visa::TakeNumbers(text, '(', ')', visa::kMaxVariableBytes);
    if (place.size() != 2) return std::nullopt;
    position = place[0] * program_.grf_bytes() + place[1] * SizeOf(named.type);
    reference.spelling = Spelling::kRegion;
  }
  reference.operand = {.offset = named.offset + position,
                       .size = SizeOf(named.type),
                       .effect = effect,
                       .channels = parsed_.no_mask ? host::Channels::kAll : host::Channels::kActive};
  reference.text_begin = static_cast<int>(name.data() - statement_.text.data());
  reference.text_end = static_cast<int>(text.rest().data() - statement_.text.data());
  return reference;
}

Reference* Describer::Add(const Reference& reference) {
  Reserve(reference, SizeOf(reference.type), reference.end());
  return &statement_.references.emplace_back(reference);
}

void Describer::Reserve(const Reference& reference, int alignment_bytes, int end) {
  Variable& variable = program_.variables[reference.variable];
  variable.alignment_bytes = std::max(variable.alignment_bytes, alignment_bytes);
  variable.size_bytes = std::max(variable.size_bytes, end);
}

Reference* Describer::AddRegion(std::string_view word, host::Effect effect) {
  visa::Cursor text = AfterModifier(word);
  std::optional<Reference> reference = Start(text, effect);
  const std::optional<visa::Region> region = RegionOf(visa::TakeNumbers(text, '<', '>', kMostStride));
  if (!reference || reference->spelling != Spelling::kRegion || !region || !text.done()) return nullptr;
  const int element = SizeOf(reference->type);
  const int channels = parsed_.exec_size;
  host::Operand& operand = reference->operand;
  operand.size = (region->LastElement(channels) + 1) * element;
  operand.pattern = PatternOf(*region, channels, element, operand.size);
  operand.is_float = IsKeptWhole(reference->type);
  const int pitch = region->UniformStride(channels) * element;
  // A pattern repeats every 64 bytes, so it may claim more than an irregular region touches.
  if (operand.pattern != 0 && !IsPowerOfTwo(pitch)) operand.pattern = 0;
  if (!parsed_.no_mask && channels > 1 && IsPowerOfTwo(pitch) && pitch <= UINT8_MAX) {
    operand.pitch = static_cast<uint8_t>(pitch);
    operand.first_channel = static_cast<uint8_t>(parsed_.mask_offset);
  }
  // The machine wants the vectors of many instructions at the same place in their GRFs.
  if (operand.size > element) Reserve(*reference, program_.grf_bytes(), 0);
  return Add(*reference);
}

Reference* Describer::AddScalar(std::string_view word) {
  visa::Cursor text = AfterModifier(word);
  std::optional<Reference> reference = Start(text, host::Effect::kRead);
  if (!reference) return nullptr;
  reference->operand.channels = host::Channels::kAll;
  return Add(*reference);
}

Reference* Describer::AddPayload(std::string_view word, const Payload& payload, host::Effect effect) {
  visa::Cursor text(word);
  std::optional<Reference> reference = Start(text, effect);
  if (!reference || payload.bytes <= 0) return nullptr;
  const int grf_bytes = program_.grf_bytes();
  host::Operand& operand = reference->operand;
  operand.size = payload.bytes;
  const int room = program_.variables[reference->variable].size_bytes - operand.offset;
  // Within one GRF, a message may read the neighbours of a small variable unharmed.
  if (reference->reads() && room > 0 && reference->end() <= grf_bytes) operand.size = std::min(operand.size, room);
  const bool padded = payload.lane_bytes * parsed_.exec_size != payload.component_bytes;
  const bool unmasked = !reference->reads() && (padded || program_.target->Has(visa::Workaround::kUnmaskedResponses));
  if (!parsed_.no_mask && payload.lane_bytes != 0 && !unmasked && operand.offset % grf_bytes == 0) {
    operand.pitch = static_cast<uint8_t>(payload.lane_bytes);
    operand.first_channel = static_cast<uint8_t>(parsed_.mask_offset);
    operand.period = static_cast<uint16_t>(payload.component_bytes);
  }
  if (reference->reads() && !program_.sends_may_overlap) operand.overlap = host::Overlap::kApart;
  Reserve(*reference, grf_bytes, reference->reads() ? 0 : RoundUp(reference->end(), grf_bytes));
  return Add(*reference);
}

host::Effect Describer::ResultEffect() const {
  return parsed_.predicate.empty() || parsed_.name == "sel" ? host::Effect::kWrite : host::Effect::kMayWrite;
}

Payload Describer::Vectors(int components, int lane_bytes, int least_channels) const {
  const int each = RoundUp(lane_bytes * std::max(parsed_.exec_size, least_channels), program_.grf_bytes());
  return {components * each, lane_bytes, each};
}

void Describer::SetTiming(const visa::Instruction& like) {
  const visa::Timing timing = TimingOf(like, program_.target->intel().latencies);
  host::Instruction& instruction = statement_.instruction;
  instruction.bypasses_read_ports = ResetsReadPorts(like.opcode);
  instruction.latency = timing.latency;
  instruction.issue = timing.issue;
  instruction.memory = static_cast<host::Memory>(timing.memory);
  instruction.address_space = timing.address_space;
}

void Describer::Finish() {
  std::vector<Reference>& references = statement_.references;
  for (const std::string_view word : parsed_.operands) {
    for (const std::string_view name : NamesIn(word)) {
      const Named named = names_.Find(name);
      const auto at = static_cast<int>(name.data() - statement_.text.data());
      if (named.kind != Named::Kind::kGeneral || std::ranges::count(references, at, &Reference::text_begin) != 0)
        continue;
      Variable& variable = program_.variables[named.variable];
      variable.opaque = true;
      references.push_back({named.variable, host::Operand::Read(0, 0, variable.size_bytes)});
      statement_.instruction.repeatable = false;
    }
  }
  std::stable_partition(references.begin(), references.end(), [](const Reference& each) { return each.reads(); });
}

}  // namespace spillway::rewrite
