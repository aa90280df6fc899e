// `heliocast-train`: every command, with LibTorch, LightGBM and curl.

#include <climits>

#include <malloc.h>

#include "cli/commands.h"

int main(int argc, char** argv) {
  // Each training step frees and takes the same large buffers. Handing them back to the system would cost a
  // page fault for every 4 KiB.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  mallopt(M_TOP_PAD, 64 << 20);  // Only this setting keeps the heaps of other threads from shrinking.
  heliocast::cli::run_program(argc, argv);
}
