// Runs a kernel as one thread does, before or after allocation.
#include <cstring>
#include <map>

#include "ir.h"

namespace {

class Thread {
 public:
  Thread(const Kernel& kernel, unsigned dispatched)
      : kernel_(kernel), active_(dispatched), waiting_(kernel.blocks.size()) {}

  std::array<uint32_t, kChannels> Run() {
    for (int block = 0; block != kEnded;) block = RunBlock(block);
    return output_;
  }

 private:
  static constexpr int kEnded = -1;
  static constexpr int kSpaceBytes = 256 * 1024;

  // Returns the block that runs next.
  int RunBlock(int block) {
    for (const Inst& inst : kernel_.blocks[block]) {
      const unsigned enabled = inst.predicate ? active_ & Load<uint16_t>(*inst.predicate) : active_;
      if (inst.op == Op::kEnd) return kEnded;
      if (inst.op == Op::kGoto) return Goto(block, inst.number, enabled);
      if (inst.op == Op::kJoin) {
        active_ |= waiting_[block];
        waiting_[block] = 0;
        if (active_ == 0) return NextJoin(kernel_, block);
      } else if (inst.op == Op::kTransfer) {
        std::memmove(BytesOf(*inst.result), BytesOf(inst.sources[0]), inst.number);
      } else {
        for (int channel = 0; channel < kChannels; ++channel) {
          if ((enabled >> channel & 1) != 0) Compute(inst, channel);
        }
      }
    }
    return block + 1;
  }

  int Goto(int block, int target, unsigned taking) {
    if (target <= block && taking == 0) return block + 1;
    const unsigned leaving = target <= block ? active_ & ~taking : taking;
    waiting_[target <= block ? block + 1 : target] |= leaving;
    active_ &= ~leaving;
    if (target <= block) return target;
    return active_ == 0 ? NextJoin(kernel_, block) : block + 1;
  }

  void Compute(const Inst& inst, int channel) {
    const auto source = [&](int index) { return Load<uint32_t>(inst.sources[index], channel); };
    if (inst.op == Op::kOutput) {
      output_[channel] = source(0);
    } else if (inst.op == Op::kLess) {
      const unsigned others = Load<uint16_t>(*inst.result) & ~(1U << channel);
      Store(*inst.result, 0, static_cast<uint16_t>(others | (source(0) < source(1) ? 1U << channel : 0)));
    } else {
      uint32_t sum = inst.op == Op::kChannel ? channel : inst.number;
      for (const Ref& each : inst.sources) sum += Load<uint32_t>(each, channel);
      Store(*inst.result, channel, sum);
    }
  }

  uint8_t* BytesOf(const Ref& ref) {
    std::vector<uint8_t>& bytes = spaces_.try_emplace(ref.space, kSpaceBytes, uint8_t{0xA5}).first->second;
    return &bytes.at(ref.number * (ref.space == Space::kFlag ? kFlagBytes : kGrfBytes) + ref.byte);
  }

  template <typename T>
  T Load(const Ref& ref, int element = 0) {
    T value;
    std::memcpy(&value, BytesOf(ref) + element * sizeof value, sizeof value);
    return value;
  }

  template <typename T>
  void Store(const Ref& ref, int element, T value) {
    std::memcpy(BytesOf(ref) + element * sizeof value, &value, sizeof value);
  }

  const Kernel& kernel_;
  unsigned active_;
  std::vector<unsigned> waiting_;  // by block
  std::map<Space, std::vector<uint8_t>> spaces_;
  std::array<uint32_t, kChannels> output_ = {};
};

}  // namespace

std::array<uint32_t, kChannels> Interpret(const Kernel& kernel, unsigned dispatched) {
  return Thread(kernel, dispatched).Run();
}
