//===- OldGlibc.c - Symbols that glibc 2.28 lacks -------------------------===//
//
// A distribution compiles LLVM and libstdc++ against its own glibc, so their
// archives use some newer symbols. A manylinux wheel gets private definitions
// from this file. Each has an assembler name, which keeps it from clashing with
// the declaration in a newer glibc's headers.
//
//===----------------------------------------------------------------------===//

#include <malloc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#pragma GCC visibility push(hidden)

/// Since glibc 2.32. Zero says that the process may have several threads, which
/// is always safe.
char isSingleThreaded __asm__("__libc_single_threaded") = 0;

/// Since glibc 2.33: the fields of `struct mallinfo`, each as a `size_t`.
struct HeapUsage {
  size_t fields[10];
};
struct HeapUsage getHeapUsage(void) __asm__("mallinfo2");
struct HeapUsage getHeapUsage(void) {
  // NOLINTNEXTLINE(clang-diagnostic-deprecated-declarations)
  struct mallinfo old = mallinfo();
  return (struct HeapUsage){{old.arena, old.ordblks, old.smblks, old.hblks,
                             old.hblkhd, old.usmblks, old.fsmblks, old.uordblks,
                             old.fordblks, old.keepcost}};
}

/// Since glibc 2.36, which also aborts if the kernel gives no random bytes.
uint32_t getRandomWord(void) __asm__("arc4random");
uint32_t getRandomWord(void) {
  uint32_t word;
  if (getentropy(&word, sizeof word) != 0)
    abort();
  return word;
}

/// Since glibc 2.38, the headers redirect C++ calls of these parsers to their
/// C23 versions. Those differ only in accepting binary numbers such as 0b101.
#define DEFINE_C23_PARSER(Type, parser)                                        \
  Type parser##C23(const char *, char **, int) __asm__("__isoc23_" #parser);   \
  Type parser##C23(const char *text, char **end, int base) {                   \
    return parser(text, end, base);                                            \
  }
DEFINE_C23_PARSER(long, strtol)
DEFINE_C23_PARSER(long long, strtoll)
DEFINE_C23_PARSER(unsigned long, strtoul)
DEFINE_C23_PARSER(unsigned long long, strtoull)

int sscanfC23(const char *, const char *, ...) __asm__("__isoc23_sscanf");
int sscanfC23(const char *text, const char *format, ...) {
  va_list outputs;
  va_start(outputs, format);
  int count = vsscanf(text, format, outputs);
  va_end(outputs);
  return count;
}
