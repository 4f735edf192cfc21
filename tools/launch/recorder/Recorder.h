//===- Recorder.h - The library that swz record injects ---------*- C++ -*-===//
//
// The CUDA driver loads this library into the user's program, and CUPTI calls
// it after each call to the driver that loads code or launches it. It appends
// to a log in the folder that SWZ_RECORD_FOLDER names, a line at a time, so a
// crash loses nothing. Fields are separated by tabs:
//
//     image   FILE  FOLDER                 code as the driver got it, and where
//                                          its PTX may lie
//     launch  FILE  SYMBOL  NUMBERS  HEX   the numbers are those of `Geometry`,
//                                          the static shared bytes and the
//                                          architecture of the PTX
//     more    SYMBOL                       launches were left out
//
// It links nothing, not even libc, so that one build loads into any program.
// Hence it uses no container of the C++ library. The types match those of
// cuda.h and cupti.h, which swz builds without.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_TOOLS_LAUNCH_RECORDER_RECORDER_H
#define SWZ_TOOLS_LAUNCH_RECORDER_RECORDER_H

#include "../RecorderLimits.h"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

namespace swz_record {

using Handle = void *;
using Sizes = std::array<unsigned, 3>;

struct Geometry {
  Sizes grid, block;
  unsigned dynamicBytes;
  Sizes cluster = {1, 1, 1};
};

/// A module or a library that the program has loaded.
struct Image {
  Image *next;
  Handle handle;
  bool isLibrary;
  const char *bytes;
  size_t size;
  /// `copy` is null if `bytes` lie in the program's own code. `file` is null
  /// until they are saved.
  char *copy, *folder, *file;
};

inline void *driver;
inline FILE *journal;

/// Whether the function `name` of `library` exists and succeeds.
template <typename... Args>
bool call(void *library, const char *name, Args... args) {
  auto *function = reinterpret_cast<int (*)(Args...)>(dlsym(library, name));
  return function && function(args...) == 0;
}

template <typename T>
T *prepend(T *&list) {
  auto *node = static_cast<T *>(calloc(1, sizeof(T)));
  if (!node)
    abort();
  node->next = list;
  return list = node;
}

// These are in Hooks.cpp.

/// The path of a file in the recorder's folder, which the caller frees.
char *getPath(const char *name);
/// Tells the user of a `problem`, and `swz record` that the log is not whole.
void giveUp(const char *problem);
void endLine();

// These are in Images.cpp.

void addImage(Handle handle, bool isLibrary, const void *code);
void addImageFile(Handle handle, bool isLibrary, const char *path);
void removeImage(Handle handle);
/// The image of `function`, or null. `library` is its library, if known.
Image *findImage(Handle function, Handle library, const char *symbol);
/// The name of the file that has `image`, or nothing if that is null.
const char *saveImage(Image *image);

// These are in Launches.cpp.

/// Logs a launch of the function or kernel `handle`, unless it is a repeat.
void record(Handle handle, const Geometry &geometry, void **parameters,
            void **extra);
/// Forgets the functions of unloaded images, whose handles the driver reuses.
void forgetFunctions();

} // namespace swz_record

#endif // SWZ_TOOLS_LAUNCH_RECORDER_RECORDER_H
