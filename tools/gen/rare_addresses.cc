// Addresses that take every road from `&V` to an indirect operand, and every form of such an operand.
#include <algorithm>

#include "tools/gen/rare.h"
#include "tools/gen/statements.h"

namespace spillway::gen {
namespace {

// Every access stays within this many bytes after its address, and every target is at least twice as large.
constexpr int kReachBytes = 16;

class AddressWriter {
 public:
  explicit AddressWriter(Draft& draft) : draft_(draft), random_(draft.random) {}

  void Write() {
    for (int count = random_.Between(1, 3); count > 0; --count) FindTarget();
    if (targets_.empty()) return;
    displacement_ = random_.OneOf({0, 0, 8, -8, 64, -512, 1016});
    const int words = random_.OneOf({1, 1, 2, 4});
    const Operand address = NewAddress(words);
    for (int word = 0; word < words; ++word) Define(address.Plus(2 * word));
    for (int count = random_.Below(3); count > 0; --count)
      random_.Percent(50) ? UpdateVector(draft_) : DefineVector(draft_);
    for (int count = random_.Between(1, 2); count > 0; --count) Access(address, words);
  }

 private:
  void FindTarget() {
    const VarId id = AnyVariable(draft_);
    const int size = draft_.BytesIn(id);
    const bool sized = size >= 2 * kReachBytes && size <= draft_.kernel().grf_count / 32 * draft_.grf_bytes();
    if (sized && std::max(0, draft_.kernel().variables[id].location) % 8 == 0 && draft_.ClaimAddress(id))
      targets_.push_back(id);
  }

  Operand AnyTarget() {
    const VarId id = draft_.Pick(targets_);
    return AddressOf(id, 8 * random_.Below((draft_.BytesIn(id) - kReachBytes) / 8 + 1) - displacement_);
  }

  Operand Temporary(File file, Type type) { return draft_.Name(draft_.Declare("T", file, type, SizeOf(type))); }
  Operand Move(const Operand& to, const Operand& from) {
    draft_.Emit(MakeNoMask(Opcode::kMov, 1, to, from));
    return to;
  }

  Operand NewAddress(int words) {
    const int lead = 2 * random_.Below(3);
    const int place = 2 * random_.Below(MostAddressWords(draft_) - words - 1);
    // All the words that have a register are one to the points-to analysis.
    const bool placed = draft_.rare.opaque_addresses && random_.Percent(25);
    if (placed && random_.Percent(50)) return Operand::Register(File::kAddress, place, Type::kUW);
    const VarId id = draft_.Declare("A", File::kAddress, Type::kUW, lead + 2 * words);
    if (placed) draft_.kernel().variables[id].location = place;
    return draft_.Name(id).Plus(lead);
  }

  // An operand whose value is an address.
  Operand Carrier() {
    const Operand target = AnyTarget();
    if (random_.Percent(25)) return Move(Temporary(File::kAddress, Type::kUW), target);
    if (!draft_.rare.opaque_addresses) return target;
    switch (random_.Below(8)) {
      case 0:
        return Move(Temporary(File::kGrf, Type::kUW), target);
      case 1:
        return Move(Temporary(File::kGrf, Type::kUD), target);
      case 2: {
        const Operand first = Move(Temporary(File::kGrf, Type::kUW), target);
        return Move(Temporary(File::kGrf, Type::kUD), first).As(Type::kUW);
      }
      case 3:
        return Move(Operand::Register(File::kAccumulator, 0, Type::kUW), target);
      case 4:
        return Move(Temporary(File::kFlag, Type::kUW), target);
      case 5:
        return ThroughTable(target);
      case 6:
        return ThroughMemory(target);
      default:
        return target;
    }
  }

  Operand ThroughTable(const Operand& target) {
    const Operand table = Temporary(File::kGrf, Type::kUW);
    if (!draft_.ClaimAddress(table.variable())) return target;
    const Operand entry =
        Indirect(Move(Temporary(File::kAddress, Type::kUW), AddressOf(table.variable())), Type::kUW, Region::Scalar());
    const bool writes_indirectly = random_.Percent(50);
    Move(writes_indirectly ? entry : table, target);
    return writes_indirectly ? table : entry;
  }

  // The simulator cannot follow this, so nothing is written through the result.
  Operand ThroughMemory(const Operand& target) {
    const Operand payload = draft_.Name(draft_.Declare("T", File::kGrf, Type::kUW, draft_.grf_bytes()));
    StoreBlock(draft_, Move(payload, target), 1);
    read_only_ = true;
    return draft_.Name(LoadVector(draft_, 1).id).As(Type::kUW);
  }

  void Define(const Operand& word) {
    const Operand first = Carrier();
    Instruction inst = MakeNoMask(Opcode::kMov, 1, word, first);
    switch (random_.Below(6)) {
      case 0:
        inst = draft_.UnderAnyFlag(MakeNoMask(Opcode::kSel, 1, word, first, Carrier()));
        break;
      case 1:
        draft_.Emit(inst);
        inst = draft_.UnderAnyFlag(MakeNoMask(Opcode::kMov, 1, word, Carrier()));
        break;
      case 2:
        inst = MakeNoMask(Opcode::kAdd, 1, word, Operand::Immediate(0, Type::kUW), first);
        break;
      case 3:
        draft_.Emit(MakeNoMask(Opcode::kAdd, 1, word, first, Operand::Immediate(0xFFF8, Type::kW)));
        inst = MakeNoMask(Opcode::kAdd, 1, word, word, Operand::Immediate(8, Type::kUW));
        break;
      default:
        break;
    }
    draft_.Emit(inst);
  }

  void Access(const Operand& address, int words) {
    const Type type = AnyElementType(draft_);
    const int stride = SizeOf(type) == 8 ? 1 : random_.OneOf({1, 1, 2});
    const int run = std::max(1, kReachBytes / SizeOf(type) / stride >> random_.Below(3));
    const Operand one = address.Plus(2 * random_.Below(words));
    Instruction inst = AnyShape(draft_, random_.OneOf({Opcode::kMov, Opcode::kMov, Opcode::kMovi, Opcode::kXor}), run);
    if (inst.opcode == Opcode::kXor) inst.src(1) = draft_.AnyScalar();
    if (random_.Percent(25)) PredicateAnyhow(draft_, draft_.AnyFlag(), inst);
    if (!read_only_ && random_.Percent(40)) {
      inst.dst() = Indirect(one, type, {}, displacement_).AsDst(stride);
      inst.src(0) = draft_.AnyImmediate(type);
      return draft_.Emit(inst);
    }
    inst.src(0) = Indirect(one, type, Region::Strided(random_.OneOf({0, stride, stride})), displacement_);
    if (inst.exec_size >= words && random_.Percent(60)) {
      const Region each{Region::kPerAddress, static_cast<uint8_t>(inst.exec_size / words),
                        static_cast<uint8_t>(stride)};
      inst.src(0) = Indirect(address, type, each, displacement_);
    }
    const VarId result = NewBlob(draft_, inst.exec_size * SizeOf(type));
    inst.dst() = draft_.Name(result).As(type).AsDst();
    draft_.Emit(inst);
    SendBytes(draft_, result);
  }

  Draft& draft_;
  Random& random_;
  std::vector<VarId> targets_;
  int displacement_ = 0;  // of the indirect operands, which the addresses make up for
  bool read_only_ = false;
};

}  // namespace

void AccessThroughAnyAddress(Draft& draft) { AddressWriter(draft).Write(); }

}  // namespace spillway::gen
