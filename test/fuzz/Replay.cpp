//===- Replay.cpp - Runs the fuzz target on files, without libFuzzer ------===//

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/MemoryBuffer.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(int argc, char **argv) {
  for (const char *path : llvm::ArrayRef(argv + 1, argv + argc)) {
    auto file = llvm::MemoryBuffer::getFile(path);
    if (!file)
      return 1;
    LLVMFuzzerTestOneInput(
        reinterpret_cast<const uint8_t *>((*file)->getBufferStart()),
        (*file)->getBufferSize());
  }
  return argc < 2;
}
