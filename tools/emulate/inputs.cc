#include "tools/emulate/inputs.h"

#include <algorithm>
#include <optional>

namespace spillway::tools::emulate {
namespace {

using FillKind = Filling::Kind;

// From a name such as `uint4*;8`.
std::optional<FillKind> KindOfType(std::string_view name) {
  constexpr auto kKinds = std::to_array<std::pair<std::string_view, FillKind>>({{"half", FillKind::kHalves},
                                                                                {"float", FillKind::kFloats},
                                                                                {"double", FillKind::kDoubles},
                                                                                {"char", FillKind::kBytes},
                                                                                {"short", FillKind::kShorts},
                                                                                {"int", FillKind::kInts},
                                                                                {"long", FillKind::kLongs}});
  if (name.starts_with('u')) name.remove_prefix(1);
  name = name.substr(0, name.find_first_of("0123456789*;"));
  const auto* const found = std::ranges::find(kKinds, name, &std::pair<std::string_view, FillKind>::first);
  return found == kKinds.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

InputMaker::InputMaker(const Kernel& kernel, uint64_t seed) : contract_(kernel.interface.contract), random_(seed) {
  for (const Instruction& inst : kernel.program.instructions) {
    const Operand& constant = inst.src[1];
    if (inst.opcode == Opcode::kCmp && constant.kind == Operand::Kind::kImmediate && !IsFloat(constant.type) &&
        constant.bits > 1 && constant.bits < 0xFFFF)
      compared_.push_back(static_cast<uint16_t>(constant.bits));
  }
  std::ranges::sort(compared_);
  compared_.erase(std::unique(compared_.begin(), compared_.end()), compared_.end());
}

uint16_t InputMaker::SomeInteger() {
  const int way = random_.Below(10);
  if (way < 3) return static_cast<uint16_t>(random_.Below(5));
  if (way < 7) return static_cast<uint16_t>(8 << random_.Below(7));
  if (way < 9 || compared_.empty()) return static_cast<uint16_t>(random_.Between(1, random_.OneOf({20, 80, 300})));
  return static_cast<uint16_t>(compared_[random_.Below(Count(compared_))] + random_.OneOf({0, 0, 1}));
}

Filling InputMaker::SomeFilling(const Argument& argument) {
  Filling filling{.negatives = random_.Percent(argument.by_value ? 15 : 60),
                  .exponent = static_cast<int8_t>(random_.OneOf({0, 0, 0, 1, 1, 2, -2, -2, -5, 5})),
                  .seed = random_.Next()};
  const std::optional<FillKind> declared = KindOfType(argument.type_name);
  // A buffer of integers often holds something else.
  const int doubt = !declared                       ? 100
                    : argument.by_value             ? 0
                    : *declared == FillKind::kBytes ? 80
                    : *declared > FillKind::kBytes  ? 45
                                                    : 4;
  filling.kind = declared.value_or(FillKind::kBits);
  if (random_.Percent(doubt)) {
    filling.kind = random_.OneOf({FillKind::kAnyFloats, FillKind::kAnyFloats, FillKind::kAnyFloats, FillKind::kFloats,
                                  FillKind::kInts, FillKind::kInts, FillKind::kBits, FillKind::kBits});
  }
  // Code has special ways for zeros, for negative numbers, and for very large and very small ones.
  if (random_.Percent(4)) filling.exponent = static_cast<int8_t>(random_.OneOf({-120, -30, 10, 30, 120}));
  if (random_.Percent(argument.by_value && filling.kind < FillKind::kBytes ? 12 : 2)) return {.kind = FillKind::kBytes};
  if (random_.Percent(2)) return {.seed = filling.seed};
  if (argument.by_value && declared) {
    filling.least = SomeInteger();
    // Most such numbers are offsets in bytes.
    if (filling.kind == FillKind::kLongs && random_.Percent(85))
      filling.least = static_cast<uint16_t>(filling.least * 16);
  } else {
    filling.least = random_.Percent(70) ? static_cast<uint16_t>(random_.Below(2)) : SomeInteger();
    filling.count = random_.OneOf<uint16_t>({1, 2, 3, 4, 8, 16, 64, 256});
  }
  return filling;
}

void InputMaker::ChooseGroup(Input& input) {
  input.group_size = contract_.group_size;
  if (input.group_size[0] == 0) {
    input.group_size = {contract_.simd << random_.Below(3), 1, 1};
    if (random_.Percent(25)) input.group_size = {random_.OneOf({4, 8, 16}), 8, random_.OneOf({1, 2})};
  }
  const int items = std::min(input.group_size[0] * input.group_size[1] * input.group_size[2], 1024);
  input.thread = random_.Percent(60) ? 0 : random_.Below(CeilDiv(items, contract_.simd));
  for (int& id : input.group) id = random_.Percent(70) ? 0 : random_.Between(1, 3);
  input.hardware_ids = random_.Percent(25);
}

Input InputMaker::Fresh() {
  Input input{.local_memory = SomeFilling({}), .channels = contract_.simd, .trips = random_.OneOf({3, 5, 20, 200})};
  if (random_.Percent(70)) input.local_memory.kind = FillKind::kAnyFloats;
  // Sizes that are all alike pass most tests of bounds.
  const int common = random_.Percent(50) ? 16 << random_.Below(5) : 0;
  for (const Argument& argument : contract_.arguments) {
    Filling& filling = input.arguments.emplace_back(SomeFilling(argument));
    if (argument.by_value && common != 0 && random_.Percent(85)) filling.least = static_cast<uint16_t>(common);
  }
  ChooseGroup(input);
  return input;
}

Input InputMaker::Vary(Input input) {
  const int count = Count(input.arguments);
  for (int changes = random_.Between(1, 2 + count / 4); changes > 0; --changes) {
    const int index = random_.Below(count + 3);
    if (index < count) {
      input.arguments[index] = SomeFilling(contract_.arguments[index]);
    } else if (index == count) {
      input.local_memory = SomeFilling({});
    } else if (index == count + 1) {
      input.trips = random_.OneOf({2, 3, 5, 20, 200});
    } else {
      ChooseGroup(input);
    }
  }
  for (int index = 0; index < count; ++index) {
    if (!contract_.arguments[index].by_value) input.arguments[index].seed = random_.Next();
  }
  input.channels = contract_.simd;
  return input;
}

}  // namespace spillway::tools::emulate
