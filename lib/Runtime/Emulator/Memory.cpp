//===- Memory.cpp - The buffers that a kernel may touch -------------------===//

#include "Runtime/Emulator/Memory.h"

#include "swz/Runtime/Device.h"

#include <cstring>

namespace mlir::swz {

Allocation &AllocationMap::add(Allocation allocation) {
  const char *start = allocation.bytes.data();
  return all.insert_or_assign(start, std::move(allocation)).first->second;
}

llvm::Expected<Allocation &> AllocationMap::allocate(uint64_t bytes,
                                                     std::string name) {
  auto buffer = std::make_shared<HostBuffer>();
  if (llvm::Error error = HostBuffer::allocate(bytes).moveInto(*buffer))
    return error;
  Allocation allocation{{buffer->data(), buffer->size()}, std::move(name)};
  allocation.owner = buffer;
  return add(std::move(allocation));
}

Allocation *AllocationMap::find(const char *address) {
  auto isNear = [](const char *low, const char *high) {
    return llvm::bit_cast<intptr_t>(high) - llvm::bit_cast<intptr_t>(low) <
           static_cast<intptr_t>(HostBuffer::kGuardBytes);
  };
  auto after = all.upper_bound(address);
  if (after != all.begin() &&
      isNear(std::prev(after)->second.bytes.end(), address))
    return &std::prev(after)->second;
  return after != all.end() && isNear(address, after->first) ? &after->second
                                                             : nullptr;
}

void UndoLog::save(const Allocation &array, size_t offset, size_t bytes) {
  constexpr size_t kChunkBytes = 1024;
  for (size_t start = llvm::alignDown(offset, kChunkBytes);
       start < offset + bytes; start += kChunkBytes) {
    MutableArrayRef<char> chunk =
        array.bytes.drop_front(start).take_front(kChunkBytes);
    chunks.try_emplace(chunk.data(), chunk.begin(), chunk.end());
  }
}

void UndoLog::restore() const {
  for (const auto &[start, old] : chunks)
    llvm::copy(old, start);
}

char *PrivateMemory::push(uint64_t bytes, uint64_t alignment, Location loc) {
  if (!arena.data() &&
      llvm::errorToBool(HostBuffer::allocate(kMaxBytes).moveInto(arena)))
    return nullptr;
  // The extra byte keeps the end of one array from being the start of the next.
  uint64_t start = llvm::alignTo(
      arrays.empty() ? 0 : arrays.back().bytes.end() - arena.data() + 1,
      alignment);
  if (start > kMaxBytes || bytes > kMaxBytes - start)
    return nullptr;
  char *array = arena.data() + start;
  std::memset(array, kPoisonByte, bytes);
  arrays.push_back({{array, bytes}, "a private array", loc});
  return array;
}

Allocation *PrivateMemory::find(const char *address) {
  if (!arena.data() || address < arena.data() ||
      address > arena.data() + arena.size())
    return nullptr;
  auto after = llvm::partition_point(arrays, [&](const Allocation &array) {
    return array.bytes.data() <= address;
  });
  return after == arrays.begin() ? nullptr : &*std::prev(after);
}

} // namespace mlir::swz
