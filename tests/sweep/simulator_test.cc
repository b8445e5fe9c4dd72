// The simulator on the corpus: IGC's outputs, and kernels linked with the functions that they call by name.
#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "regalloc/driver/allocate.h"
#include "tests/support/fixtures.h"
#include "visa/sim/compare.h"
#include "visa/support/strings.h"

namespace spillway::visa {
namespace {

namespace fs = std::filesystem;

struct Program {
  std::string name;
  // The kernel comes first.
  std::vector<Kernel> inputs;
  std::vector<Kernel> by_igc;
  std::vector<Kernel> by_us;
};

bool CallsByName(const Kernel& kernel) {
  return std::any_of(kernel.instructions.begin(), kernel.instructions.end(), [](const Instruction& inst) {
    return inst.opcode == Opcode::kStackCall && inst.src(0).kind == OperandKind::kSymbol;
  });
}

// The kernel's file, then NAME_fN.g4 and NAME_symtab_fN.g4.
std::vector<fs::path> FilesOfProgram(const fs::path& kernel) {
  std::vector<fs::path> files = {kernel};
  for (const char* infix : {"_f", "_symtab_f"}) {
    for (int n = 0;; ++n) {
      const fs::path function = kernel.parent_path() / Concat(kernel.stem().string(), infix, n, ".g4");
      if (!fs::exists(function)) break;
      files.push_back(function);
    }
  }
  return files;
}

// IGC misplaces the payload of the store that saves %fp on Xe3P, so that store is taken out on both sides.
Kernel WithoutMisplacedStore(const fs::path& path) {
  constexpr uint64_t kStoreOfOneQword = 0x9C04;
  const Kernel kernel = testing::Load(path);
  return RewriteInstructions(kernel, 0, [&](BlockId, InstId id, Kernel& out) {
    const Instruction& inst = kernel.instructions[id];
    if (!IsGeneralSend(inst.opcode) || inst.descriptor().bits() != kStoreOfOneQword) out.instructions.Add(inst);
  });
}

std::vector<Program> ProgramsWithDirectCalls(const std::string& collection) {
  const fs::path outputs = testing::UnpackedCorpus("igc", collection);
  regalloc::Allocator allocator;
  std::vector<Program> programs;
  for (const fs::path& path : testing::FilesIn(testing::SharedPath(collection + "/kernels"), ".g4")) {
    const std::vector<fs::path> files = FilesOfProgram(path);
    if (files.size() == 1) continue;
    Program program{path.stem().string(), {}, {}, {}};
    for (const fs::path& file : files) {
      program.inputs.push_back(WithoutMisplacedStore(file));
      program.by_igc.push_back(WithoutMisplacedStore(outputs / file.filename()));
      program.by_us.push_back(testing::Must(allocator.Allocate(program.inputs.back(), {})).kernel);
    }
    if (CallsByName(program.inputs.front())) programs.push_back(std::move(program));
  }
  return programs;
}

// Takes the kernel from one allocator's outputs and the functions from another's.
absl::Status RunLinked(const Program& program, const std::vector<Kernel>& kernel_from,
                       const std::vector<Kernel>& functions_from) {
  std::vector<LinkedUnit> units;
  units.reserve(program.inputs.size());
  for (size_t i = 0; i < program.inputs.size(); ++i) {
    units.push_back({&program.inputs[i], &(i == 0 ? kernel_from : functions_from)[i]});
  }
  // IGC's code does not keep what parked channels hold for a NoMask read.
  const bool has_igc_code = &kernel_from == &program.by_igc || &functions_from == &program.by_igc;
  return CompareLinkedRuns(units, {.ignore_parked_reads = has_igc_code});
}

void ExpectToLink(const std::vector<Program>& programs) {
  EXPECT_FALSE(programs.empty());
  for (const Program& program : programs) {
    SCOPED_TRACE(program.name);
    EXPECT_OK(RunLinked(program, program.by_us, program.by_us));
    EXPECT_OK(RunLinked(program, program.by_us, program.by_igc));
    EXPECT_OK(RunLinked(program, program.by_igc, program.by_us));
  }
}

TEST(LinkedRuns, OurCodeAndIgcsCallEachOther) {
  REQUIRE_SHARED();
  ExpectToLink(ProgramsWithDirectCalls("corpus"));
}

TEST(LinkedRuns, AlsoInVersion3OfTheAbi) {
  REQUIRE_SHARED();
  const std::vector<Program> programs = ProgramsWithDirectCalls("current");
  EXPECT_TRUE(std::ranges::any_of(programs, [](const Program& each) { return each.inputs[0].options.efficient_64b; }));
  ExpectToLink(programs);
}

TEST(Simulator, AcceptsWhatIgcAllocates) {
  REQUIRE_SHARED();
  const std::filesystem::path outputs = testing::UnpackedCorpus("igc");
  std::set<std::string> rejected;
  for (const std::filesystem::path& path : testing::FilesIn(testing::SharedPath("corpus/kernels"), ".g4")) {
    const Kernel input = testing::Load(path);
    const Kernel output = testing::Load(outputs / path.filename());
    if (CompareRuns(input, output, {}).ok()) continue;
    const bool only_parked_reads = CompareRuns(input, output, {.ignore_parked_reads = true}).ok();
    rejected.insert(path.stem().string() + (only_parked_reads ? ", for a read of parked channels" : ""));
  }
  EXPECT_THAT(rejected,
              ::testing::ElementsAre("darktable-diffuse_pde_sub-dg2-simd16",
                                     "darktable-filmicrgb_chroma_stack-tgllp-simd16_f0, for a read of parked channels",
                                     "pyopencl-k_bessel_jv_sub-pvc-simd32", "pyopencl-k_bessel_jv_sub-xe2-simd32"));
}

}  // namespace
}  // namespace spillway::visa
