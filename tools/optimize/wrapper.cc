#include "tools/optimize/wrapper.h"

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <vector>

#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

enum class SpirvOp : uint16_t {
  kExtension = 10,
  kExtInstImport = 11,
  kMemoryModel = 14,
  kEntryPoint = 15,
  kExecutionMode = 16,
  kCapability = 17,
  kTypeVoid = 19,
  kTypeFunction = 33,
  kFunction = 54,
  kFunctionEnd = 56,
  kDecorate = 71,
  kLabel = 248,
  kReturn = 253,
  kAsmTarget = 5609,
  kAsm = 5610,
  kAsmCall = 5611,
};

class SpirvWriter {
 public:
  explicit SpirvWriter(uint32_t ids) : words_{0x07230203, 0x00010100, 0, ids, 0} {}

  void Add(SpirvOp op, std::initializer_list<uint32_t> numbers, std::initializer_list<std::string_view> strings = {}) {
    const size_t first = words_.size();
    words_.push_back(static_cast<uint32_t>(op));
    words_.insert(words_.end(), numbers);
    for (const std::string_view text : strings) {
      const size_t at = words_.size();
      words_.resize(at + text.size() / 4 + 1);
      std::memcpy(&words_[at], text.data(), text.size());
    }
    words_[first] |= static_cast<uint32_t>(words_.size() - first) << 16;
  }

  std::string bytes() const { return {reinterpret_cast<const char*>(words_.data()), 4 * words_.size()}; }

 private:
  std::vector<uint32_t> words_;
};

// Whole lines, since an instruction of SPIR-V has less than 256 KB.
std::vector<std::string_view> PiecesOf(std::string_view text) {
  constexpr size_t kPieceBytes = 200'000;
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    pieces.push_back(text.substr(0, text.find('\n', kPieceBytes)));
    text.remove_prefix(pieces.back().size());
  }
  return pieces;
}

}  // namespace

std::string WrapInSpirv(std::string_view visa, std::string_view kernel, int simd_width) {
  enum : uint32_t { kAddresses = 4, kKernel = 6, kSubgroupDispatch = 58, kInlineAssembly = 5606 };
  enum : uint32_t { kPhysical64 = 2, kOpenCl = 2, kSubgroupSize = 35, kSideEffects = 5608 };
  enum Id : uint32_t { kLibrary = 1, kVoid, kSignature, kTarget, kEntry, kBody, kFirstPiece };
  const std::string text = Concat(visa, "/*\n");
  const std::vector<std::string_view> pieces = PiecesOf(text);
  const auto count = static_cast<uint32_t>(pieces.size());
  SpirvWriter out(kFirstPiece + 2 * count);
  for (const uint32_t capability : {kAddresses, kKernel, kSubgroupDispatch, kInlineAssembly})
    out.Add(SpirvOp::kCapability, {capability});
  out.Add(SpirvOp::kExtension, {}, {"SPV_INTEL_inline_assembly"});
  out.Add(SpirvOp::kExtInstImport, {kLibrary}, {"OpenCL.std"});
  out.Add(SpirvOp::kMemoryModel, {kPhysical64, kOpenCl});
  out.Add(SpirvOp::kEntryPoint, {kKernel, kEntry}, {kernel});
  out.Add(SpirvOp::kExecutionMode, {kEntry, kSubgroupSize, static_cast<uint32_t>(simd_width)});
  for (uint32_t piece = 0; piece < count; ++piece) out.Add(SpirvOp::kDecorate, {kFirstPiece + piece, kSideEffects});
  out.Add(SpirvOp::kTypeVoid, {kVoid});
  out.Add(SpirvOp::kTypeFunction, {kSignature, kVoid});
  out.Add(SpirvOp::kAsmTarget, {kTarget}, {"spir64"});
  for (uint32_t piece = 0; piece < count; ++piece)
    out.Add(SpirvOp::kAsm, {kVoid, kFirstPiece + piece, kSignature, kTarget}, {pieces[piece], ""});
  out.Add(SpirvOp::kFunction, {kVoid, kEntry, 0, kSignature});
  out.Add(SpirvOp::kLabel, {kBody});
  for (uint32_t piece = 0; piece < count; ++piece)
    out.Add(SpirvOp::kAsmCall, {kVoid, kFirstPiece + count + piece, kFirstPiece + piece});
  out.Add(SpirvOp::kReturn, {});
  out.Add(SpirvOp::kFunctionEnd, {});
  return out.bytes();
}

}  // namespace spillway::tools
