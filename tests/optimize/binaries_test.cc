// The files that `optimize` edits: ELF, archives and metadata.
#include <elf.h>

#include "tests/support/fixtures.h"
#include "tools/igc/archive.h"
#include "tools/igc/elf_file.h"
#include "tools/optimize/ze_info.h"
#include "visa/support/strings.h"

namespace spillway::tools {
namespace {

ElfFile SampleElf(bool is_64_bit) {
  constexpr uint8_t kGlobalObject = ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT);
  return {.sections = {{.name = ".text.a",
                        .bytes = std::string(64, 'a'),
                        .relocations = {{4, 2, "table", 0, ".bss"}, {12, 3, "_entry", -8, ".text.b", true}},
                        .type = SHT_PROGBITS,
                        .flags = SHF_ALLOC | SHF_EXECINSTR,
                        .alignment = 64},
                       {.name = ".text.b", .bytes = "odd", .type = SHT_PROGBITS, .address = 16},
                       {.name = ".bss", .bytes = std::string(100, '\0'), .type = SHT_NOBITS},
                       {.name = ".gtpin_info.a", .type = 0xff000012, .link = ".text.a", .info_symbol = "table"}},
          .symbols = {{"_entry", ".text.a", 16},
                      {"_entry", ".text.b", 1},
                      {"table", ".bss", 4, 96, kGlobalObject},
                      {"fixed", "", 7, 0, kGlobalObject, STV_HIDDEN, SHN_ABS}},
          .header = {.is_64_bit = is_64_bit, .abi_version = 2, .type = 0xff12, .flags = 0x1234}};
}

TEST(ElfFile, ReadsBackAllThatIsWritten) {
  for (const bool is_64_bit : {true, false})
    EXPECT_TRUE(testing::Must(ReadElf(testing::Must(WriteElf(SampleElf(is_64_bit))))) == SampleElf(is_64_bit));
}

TEST(ElfFile, RefusesOrReadsEveryDamagedCopy) {
  const std::string bytes = testing::Must(WriteElf(SampleElf(true)));
  int refused = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    EXPECT_FALSE(ReadElf(bytes.substr(0, at)).ok()) << at;
    std::string damaged = bytes;
    damaged[at] = static_cast<char>(~damaged[at]);
    refused += ReadElf(damaged).ok() ? 0 : 1;
  }
  EXPECT_GT(refused, 150);
}

TEST(ElfFile, IsNotWrittenIfANameLeadsNowhere) {
  ElfFile file = SampleElf(true);
  file.sections[0].relocations[0].symbol = "absent";
  EXPECT_EQ(testing::ErrorOf(WriteElf(file)), "there is no symbol absent");
  file = SampleElf(true);
  file.symbols[0].section = ".absent";
  EXPECT_EQ(testing::ErrorOf(WriteElf(file)), "there is no section .absent");
}

std::string ArchiveEntry(std::string name, const std::string& bytes) {
  std::string size = Concat(bytes.size());
  name.resize(48, ' ');
  size.resize(10, ' ');
  return Concat(name, size, "`\n", bytes, bytes.size() % 2 == 0 ? "" : "\n");
}

TEST(Archive, KeepsTheAlignmentOfLaterMembers) {
  const std::string bytes = Concat("!<arch>\n", ArchiveEntry("//", "64.a-device-with-a-long-name/\n"),
                                   ArchiveEntry("/0", "first"), ArchiveEntry("64.bmg/", "second"));
  std::vector<ArchiveMember> members = testing::Must(ReadArchive(bytes, "a"));
  ASSERT_EQ(members.size(), 3);
  EXPECT_EQ(members[1].name, "64.a-device-with-a-long-name");
  EXPECT_EQ(WriteArchive(members), bytes);
  for (const char* replacement : {"", "shorter", "a good deal longer"}) {
    members[1].bytes = replacement;
    const std::string changed = WriteArchive(members);
    EXPECT_EQ(changed.find("second") % 8, bytes.find("second") % 8);
    EXPECT_EQ(testing::Must(ReadArchive(changed, "a")).at(2).bytes, "second");
  }
  EXPECT_FALSE(ReadArchive(bytes.substr(0, bytes.size() - 2), "a").ok());
}

// The kernel `k` between two others.
std::string ZeInfoWith(std::string_view environment, std::string_view rest) {
  constexpr std::string_view kOther = "    execution_env:\n      simd_size:       8\n      spill_size:      4096\n";
  return Concat("---\nversion:         '1.73'\nkernels:\n  - name:            kk\n", kOther,
                "  - name:            k\n    execution_env:\n      offset_to_skip_per_thread_data_load: 192\n",
                environment, "      simd_size:       16\n", rest, "  - name:            l\n", kOther, "...\n");
}

std::string Edited(const std::string& text, int spill_bytes, int scratch_bytes) {
  const absl::StatusOr<std::string> edited = EditZeInfo(text, "k", {spill_bytes, scratch_bytes, 64, 1 << 18});
  return edited.ok() ? *edited : testing::ErrorOf(edited);
}

std::string Buffers(std::string_view usage, int size, std::string_view more = "") {
  return Concat("    per_thread_memory_buffers:\n      - type:            scratch\n        usage:           ", usage,
                "\n        size:            ", size, "\n", more);
}

std::string Sizes(int private_bytes, int spill_bytes) {
  return Concat(private_bytes == 0 ? "" : Concat("      private_size:    ", private_bytes, "\n"),
                "      spill_size:      ", spill_bytes, "\n");
}

TEST(ZeInfo, OneBufferHoldsPrivateMemoryAndSpills) {
  const std::string text = ZeInfoWith(Sizes(768, 7872), Buffers("single_space", 16384));
  EXPECT_EQ(Edited(text, 320, 1088), ZeInfoWith(Sizes(768, 320), Buffers("single_space", 2048)));
  EXPECT_EQ(Edited(text, 64, 4160), ZeInfoWith(Sizes(768, 64), Buffers("single_space", 8192)));
  EXPECT_EQ(Edited(text, 0, 0), ZeInfoWith(Sizes(768, 0), Buffers("single_space", 1024)));
  EXPECT_EQ(Edited(text, 1 << 18, 1 << 18), "the new code needs 262912 bytes of scratch memory");
  EXPECT_EQ(Edited(ZeInfoWith(Sizes(0, 256), Buffers("single_space", 256)), 0, 0),
            ZeInfoWith(Sizes(0, 0), Buffers("single_space", 64)));
}

TEST(ZeInfo, PrivateMemoryElsewhereStaysAsItIs) {
  constexpr std::string_view kGlobal =
      "      - type:            global\n        usage:           private_space\n        size:            800\n";
  EXPECT_EQ(Edited(ZeInfoWith(Sizes(12800, 2000), Buffers("spill_fill_space", 2048, kGlobal)), 500, 500),
            ZeInfoWith(Sizes(12800, 500), Buffers("spill_fill_space", 512, kGlobal)));
  EXPECT_EQ(Edited(ZeInfoWith("", Concat("    per_thread_memory_buffers:\n", kGlobal)), 500, 500),
            ZeInfoWith(Sizes(0, 500), Buffers("spill_fill_space", 512, kGlobal)));
  // The driver's names for the two slots are the wrong way round.
  const auto separate = [](int spill_bytes, int first, int second) {
    return ZeInfoWith(Sizes(4096, spill_bytes),
                      Buffers("spill_fill_space", first,
                              Concat("      - type:            scratch\n        usage:           private_space\n",
                                     "        size:            ", second, "\n        slot:            1\n")));
  };
  EXPECT_EQ(Edited(separate(9280, 4096, 16384), 960, 960), separate(960, 4096, 1024));
  EXPECT_EQ(Edited(separate(9280, 4096, 16384), 960, 5056), separate(960, 8192, 16384));
}

TEST(ZeInfo, AKernelWithNoScratchGetsSomeIfItCanReachIt) {
  const std::vector<ZeInfoKernel> kernels = testing::Must(ReadZeInfo(Edited(ZeInfoWith("", ""), 100, 100)));
  EXPECT_EQ(kernels.at(1).Number("spill_size"), 100);
  EXPECT_EQ(kernels.at(1).buffers.at(0).at("size").value, "128");
  EXPECT_EQ(Edited(ZeInfoWith("", "    payload_arguments:\n      - arg_type: indirect_data_pointer\n"), 100, 100),
            "the kernel is given no scratch memory");
}

TEST(ZeInfo, AnotherLayoutIsRefused) {
  const std::string text = ZeInfoWith("      spill_size: '64'\n", Buffers("single_space", 64));
  EXPECT_EQ(Edited(text, 128, 128), "the metadata is not laid out as the driver writes it");
}

}  // namespace
}  // namespace spillway::tools
