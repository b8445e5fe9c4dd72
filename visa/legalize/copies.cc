// Repairs an operand in the wrong bank by a copy before its use, or after its definition.

#include <algorithm>
#include <vector>

#include "visa/ir/footprint.h"
#include "visa/legalize/emitter.h"
#include "visa/legalize/needs.h"
#include "visa/legalize/passes.h"

namespace spillway::visa {
namespace {

class BankCopies {
 public:
  BankCopies(const Kernel& kernel, const Instruction& inst, Emitter& emit)
      : kernel_(kernel), inst_(inst), emit_(emit) {}

  void Run() {
    for (const Port port : kPorts) {
      const Need need = NeedOf(inst_, port);
      if (need == Need::kFlag) CopyFlag();
      if (need == Need::kAddress) CopyAddresses(port);
      if (need == Need::kGrf) port == Port::kDst ? CopyResult() : CopySource(port);
    }
    emit_.Add(inst_);
    for (const Instruction& move : afterwards_) emit_.Move(move);
  }

 private:
  // The flag is loaded even if it is only written, because channels that are off keep their bits.
  void CopyFlag() {
    const Operand flag =
        emit_.FlagTemp("flag", std::max<int>(inst_.mask_offset + inst_.exec_size, inst_.predicate_group));
    const Operand home = inst_.flag().As(flag.type);
    emit_.MoveScalar(flag, home);
    if (inst_.writes_flag()) afterwards_.push_back(MakeNoMask(Opcode::kMov, 1, home, flag));
    inst_.flag() = flag.As(Type::kUW);
  }

  void CopyAddresses(Port port) {
    Operand& operand = inst_[port];
    const Footprint footprint = FootprintOf(inst_, port, kernel_.grf_bytes());
    const int bytes = footprint.end - footprint.begin;
    if (bytes > kernel_.target->FileBytes(File::kAddress, kernel_.grf_count)) {
      return emit_.Refuse("this operand has more addresses than the address register holds");
    }
    const int words = bytes / SizeOf(Type::kUW);
    Operand home = Unmodified(operand).As(Type::kUW).AsSource(Region::Scalar());
    home.indirect = false;
    home.displacement = 0;
    const Operand addresses = emit_.Temp("address", File::kAddress, Type::kUW, words);
    emit_.Move(MakeNoMask(Opcode::kMov, words, addresses, home));
    operand.kind = addresses.kind;
    operand.file = addresses.file;
    operand.id = addresses.id;
    operand.offset = 0;
  }

  void CopySource(Port port) {
    const Operand source = inst_[port];
    const bool vector = IsPerChannel(source.region, inst_.exec_size);
    Operand copy = emit_.Temp("source", File::kGrf, source.type, vector ? inst_.exec_size : 1);
    if (vector) {
      emit_.Move(emit_.OnChannels(Opcode::kMov, copy, Unmodified(source).AsSource(source.region)));
      copy = Lanes(copy);
    } else {
      emit_.MoveScalar(copy, Unmodified(source).AsSource(Region::Scalar()));
    }
    inst_[port] = WithModifiersOf(source, copy);
  }

  // Channels whose predicate is false get their old value back.
  void CopyResult() {
    const Operand home = inst_.dst();
    const Operand result = emit_.Temp("result", File::kGrf, home.type, inst_.exec_size);
    if (inst_.predicated()) emit_.Move(emit_.OnChannels(Opcode::kMov, result, home.AsSource(home.region)));
    afterwards_.push_back(emit_.OnChannels(Opcode::kMov, home, Lanes(result)));
    inst_.dst() = result.AsDst();
  }

  const Kernel& kernel_;
  Instruction inst_;
  Emitter& emit_;
  std::vector<Instruction> afterwards_;
};

}  // namespace

absl::StatusOr<Kernel> CopyBetweenBanks(const Kernel& kernel) {
  return RewriteEach(kernel, [&](const Instruction& inst, Emitter& emit) { BankCopies(kernel, inst, emit).Run(); });
}

}  // namespace spillway::visa
