//===- Launches.cpp - Logging each distinct launch ------------------------===//

#include "Recorder.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace swz_record {

namespace {

struct Function {
  Function *next;
  Handle handle;
  Image *image;
  /// For each launch so far, the hashes of its geometry and of all of it.
  std::array<std::array<uint64_t, 2>, kMaxLaunches> seen;
  size_t launches;
  bool hasMore;
};

} // namespace

static Function *functions;

void forgetFunctions() {
  for (Function *function = functions; function; function = function->next)
    if (!function->image || !function->image->handle)
      function->handle = nullptr;
}

/// Calls `visit` with the bytes of each parameter. A launch has them one by one
/// in `parameters`, or packed in a buffer that `extra` names.
template <typename Visitor>
static void visitParameters(Handle function, void **parameters, void **extra,
                            Visitor visit) {
  constexpr uintptr_t kBufferKey = 1;
  const unsigned char *packed = nullptr;
  for (; !parameters && extra && *extra; extra += 2)
    if (reinterpret_cast<uintptr_t>(*extra) == kBufferKey)
      packed = static_cast<unsigned char *>(extra[1]);
  for (size_t index = 0, offset = 0, size = 0;
       (parameters || packed) &&
       call(driver, "cuFuncGetParamInfo", function, index, &offset, &size);
       ++index)
    visit(packed ? packed + offset
                 : static_cast<unsigned char *>(parameters[index]),
          size);
}

/// Mixes `bytes` into `hash`. Of a pointer, only the alignment counts.
static void mix(uint64_t &hash, const void *bytes, size_t size) {
  constexpr int kMemoryType = 2;
  constexpr uint64_t kGolden = 0x9E3779B97F4A7C15, kCacheLine = 128;
  for (size_t at = 0; at < size; at += sizeof hash) {
    uint64_t word = 0;
    memcpy(&word, static_cast<const char *>(bytes) + at,
           std::min(sizeof word, size - at));
    if (unsigned type = 0;
        word > UINT32_MAX &&
        call(driver, "cuPointerGetAttribute", &type, kMemoryType, word))
      word = ~(word % kCacheLine);
    hash = (hash ^ hash >> 32 ^ word) * kGolden;
  }
}

void record(Handle handle, const Geometry &geometry, void **parameters,
            void **extra) {
  // A launch names either a function, or a kernel of a library.
  Handle library = nullptr;
  if (Handle own = nullptr;
      call(driver, "cuKernelGetLibrary", &library, handle) &&
      call(driver, "cuKernelGetFunction", &own, handle))
    handle = own;
  const char *symbol = nullptr;
  if (!call(driver, "cuFuncGetName", &symbol, handle))
    return giveUp("the driver does not name a kernel that was launched");
  Function *function = functions;
  while (function && function->handle != handle)
    function = function->next;
  if (!function) {
    function = prepend(functions);
    function->handle = handle;
    function->image = findImage(handle, library, symbol);
  }

  std::array<uint64_t, 2> key{};
  mix(key[0], &geometry, sizeof geometry);
  key[1] = key[0];
  visitParameters(handle, parameters, extra,
                  [&](const void *at, size_t size) { mix(key[1], at, size); });
  auto *begin = function->seen.data(), *end = begin + function->launches;
  if (std::find(begin, end, key) != end)
    return;
  if (function->launches == kMaxLaunches ||
      std::count_if(begin, end, [&](const auto &other) {
        return other[0] == key[0];
      }) == kMaxLaunchesOfAGeometry) {
    if (!function->hasMore) {
      fprintf(journal, "more\t%s", symbol);
      endLine();
    }
    function->hasMore = true;
    return;
  }
  function->seen[function->launches++] = key;

  fprintf(journal, "launch\t%s\t%s\t", saveImage(function->image), symbol);
  for (const Sizes &sizes : {geometry.grid, geometry.block, geometry.cluster})
    fprintf(journal, "%u %u %u ", sizes[0], sizes[1], sizes[2]);
  constexpr int kStaticBytes = 1, kArchitecture = 5;
  int staticBytes = 0, architecture = 0;
  if (!call(driver, "cuFuncGetAttribute", &staticBytes, kStaticBytes, handle) ||
      !call(driver, "cuFuncGetAttribute", &architecture, kArchitecture, handle))
    giveUp("the driver does not describe a kernel that was launched");
  fprintf(journal, "%u %d %d\t", geometry.dynamicBytes, staticBytes,
          architecture);
  visitParameters(handle, parameters, extra,
                  [](const unsigned char *at, size_t size) {
                    for (size_t byte = 0; byte < size; ++byte)
                      fprintf(journal, "%02x", at[byte]);
                    fputc(' ', journal);
                  });
  endLine();
}

} // namespace swz_record
