//===- Machine.h - A GPU's threads on one CPU thread ------------*- C++ -*-===//

#ifndef SWZ_LIB_RUNTIME_EMULATOR_MACHINE_H
#define SWZ_LIB_RUNTIME_EMULATOR_MACHINE_H

#include "Runtime/Emulator/Checker.h"

namespace mlir::swz {

/// Runs the blocks of one launch one after another. Each thread is a fiber that
/// runs until it has to wait for others.
class Machine {
public:
  /// `invocation` is complete. The kernel prints to `output`.
  Machine(const Invocation &invocation, AllocationMap &deviceMemory,
          const CpuOptions &options, raw_ostream &output)
      : invocation(invocation), output(output), checker(deviceMemory, options) {
  }

  /// Calls `kernel` in every thread of the grid, up to the first fault.
  llvm::Error run(std::function<void()> kernel);

  Checker &getChecker() { return checker; }
  raw_ostream &getOutput() { return output; }

  /// The addresses of the module's shared arrays.
  SmallVector<char *> sharedArrays;

  // The methods from here on act on the running thread.
  Thread &getThread() { return *current; }
  int64_t getLaunchValue(LaunchQuery query) const;
  /// Starts an iteration of `loop`, which lies inside `depth - 1` others.
  void enterLoop(const void *loop, unsigned depth);
  /// Suspends the thread at `barrier`. The barrier op lies inside `loopDepth`
  /// loops.
  void waitAtBarrier(uint32_t barrier, uint32_t count, unsigned loopDepth);
  void joinCollective(const Collective &collective, uint32_t mask);
  /// Starts the thread's share of a `swz.copy`, which lies inside `loopDepth`
  /// loops. All threads must give it the same `operands`.
  void startBlockCopy(ArrayRef<uint64_t> operands, unsigned loopDepth);
  /// Reports that the thread has done `what`, at the op that it runs.
  void fault(const Twine &what) { checker.fault(*current, current->loc, what); }
  /// Whether the thread can make another call without overrunning its stack.
  bool hasStackLeft() const;
  /// Never returns if there has been a fault.
  void stopAfterFault();

private:
  /// A `swz.copy`, as the first thread that came to it saw it.
  struct BlockCopy {
    uint16_t thread;
    LocationAttr loc;
    /// The op, and the loop iterations and calls around it.
    std::pair<size_t, uint64_t> arrival;
    std::vector<uint64_t> operands;
  };

  static void startThread(uint32_t high, uint32_t low);
  llvm::Error createThreads();
  void runBlock();
  bool releaseWarps();
  bool releaseEarliest();
  bool releaseBarriers();
  void checkConvergence(const Thread &waiting, const Thread &other);
  void reportMissedCopy(const BlockCopy &copy, const Thread &absent);

  const Invocation &invocation;
  raw_ostream &output;
  Checker checker;
  std::function<void()> body;
  std::vector<Thread> threads;
  std::vector<BlockCopy> blockCopies;
  Dim3 blockId{};
  /// The loop iterations that all threads of the current block have run.
  uint64_t iterations = 0;
  Thread *current = nullptr;
  ucontext_t scheduler;
};

/// What the kernel calls in place of an op, or beside it.
using Emulation = std::function<void(Machine &, Slots)>;

/// What the NVVM op `op` does, or nothing if the CPU device cannot run it. It
/// lies inside `loopDepth` loops.
Emulation getEmulation(Operation *op, unsigned loopDepth);

} // namespace mlir::swz

#endif // SWZ_LIB_RUNTIME_EMULATOR_MACHINE_H
