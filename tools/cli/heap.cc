#include "tools/cli/heap.h"

#include <cstdint>
#include <cstdlib>

#if defined(__GLIBC__) && defined(__linux__)
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#endif

namespace spillway::tools {

void TuneHeap() {
#if defined(__GLIBC__) && defined(__linux__)
  constexpr int kHugePage = 2 << 20;
  constexpr int kHeapBytes = 448 * kHugePage;
  // Under a limit, the reserve would take the room of thread stacks.
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY) return;
  }
  if (mallopt(M_MMAP_MAX, 0) == 0) return;
  mallopt(M_TRIM_THRESHOLD, 2 * kHeapBytes);
  // Grows the heap without using it, and then fills the part that comes before the first huge page.
  char* const heap = static_cast<char*>(std::malloc(kHeapBytes));
  if (heap == nullptr) return;
  const size_t lead = kHugePage - reinterpret_cast<uintptr_t>(heap) % kHugePage;
  madvise(heap + lead, kHeapBytes - kHugePage, MADV_HUGEPAGE);
  [[maybe_unused]] static void* const volatile kFiller = std::realloc(heap, lead);
#endif
}

}  // namespace spillway::tools
