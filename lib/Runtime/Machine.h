//===- Machine.h - A GPU's threads on one CPU thread ------------*- C++ -*-===//

#ifndef SWZ_LIB_RUNTIME_MACHINE_H
#define SWZ_LIB_RUNTIME_MACHINE_H

#include "Runtime/HostBuffer.h"
#include "Runtime/Invocation.h"
#include "swz/Layout/BankModel.h"

#include <deque>
#include <functional>
#include <ucontext.h>

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::swz {

/// An op's operands, one to a word, followed by its results.
using Slots = uint64_t *;

/// Acts for a whole warp. Lanes that take no part have null slots.
using Collective = std::function<void(const std::array<Slots, kWarpLanes> &)>;

/// Runs blocks one after another. Each thread is a fiber that runs until it has
/// to wait for others, so a missing barrier shows as a wrong result.
class Machine {
public:
  struct AsyncCopy {
    char *target;
    const char *source;
    size_t bytes, sourceBytes;
  };

  struct Thread {
    enum class State { Ready, AtBarrier, InCollective, Done };
    State state = State::Done;
    int64_t number = 0;
    ucontext_t context;
    /// At a barrier: its id, and the threads to wait for, or 0 for all.
    uint32_t barrier = 0, count = 0;
    /// In a collective: what it does, and the lanes to wait for.
    const Collective *collective = nullptr;
    Slots slots = nullptr;
    uint32_t mask = 0;
    /// Groups of copies that have not landed, oldest first; the last is open.
    std::deque<std::vector<AsyncCopy>> copies;
  };

  explicit Machine(const Invocation &invocation) : invocation(invocation) {}

  /// Memory that is poisoned before each block.
  llvm::Expected<char *> addSharedArray(uint64_t bytes, uint64_t alignment);

  /// Calls `kernel` in every thread of the grid.
  llvm::Error run(std::function<void()> kernel);

  // For the running thread:
  Thread &getThread() { return *current; }
  const Invocation &getInvocation() const { return invocation; }
  int64_t getBlockId(unsigned dim) const { return blockId[dim]; }
  void waitAtBarrier(uint32_t barrier, uint32_t count);
  void joinCollective(const Collective &collective, Slots slots, uint32_t mask);

private:
  static void startThread(uint32_t high, uint32_t low);
  bool runBlock();
  bool releaseWarps();
  bool releaseBarriers();

  const Invocation &invocation;
  std::function<void()> body;
  std::vector<HostBuffer> sharedArrays;
  std::vector<Thread> threads;
  std::array<int64_t, 3> blockId{};
  Thread *current = nullptr;
  ucontext_t scheduler;
};

using Emulation = std::function<void(Machine &, Slots)>;

/// What the NVVM op `op` does, or nothing if the CPU device cannot run it.
Emulation getEmulation(Operation *op);

} // namespace mlir::swz

#endif // SWZ_LIB_RUNTIME_MACHINE_H
