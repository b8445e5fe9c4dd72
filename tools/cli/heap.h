// The heap policy of a short-lived process. The library leaves this to the program that embeds it.
#pragma once

namespace spillway::tools {

// Keeps freed memory for reuse, and asks for huge pages. Otherwise a quarter of the time for a
// small kernel goes to page faults. It does nothing without glibc.
void TuneHeap();

}  // namespace spillway::tools
