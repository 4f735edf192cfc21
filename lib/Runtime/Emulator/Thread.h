//===- Thread.h - One thread of the CPU device ------------------*- C++ -*-===//

#ifndef SWZ_LIB_RUNTIME_EMULATOR_THREAD_H
#define SWZ_LIB_RUNTIME_EMULATOR_THREAD_H

#include "Runtime/Emulator/Memory.h"
#include "Runtime/Emulator/RequestLog.h"

#include <deque>
#include <ucontext.h>

namespace mlir::swz {

/// An op's operands, one to a word, followed by its results.
using Slots = uint64_t *;

class Checker;
struct Thread;

/// The threads of a warp that take part in a collective; the others are null.
using Warp = std::array<Thread *, kWarpLanes>;

/// An op that the lanes of a warp run together.
struct Collective {
  /// Whether the first operand says which lanes take part.
  bool hasMask = false;
  /// Whether accesses before it are ordered before those after it. As for
  /// racecheck, that holds for `bar.warp.sync` and the matrix loads and stores,
  /// and not for an exchange of registers.
  bool ordersMemory = false;
  /// Whether it runs with whichever lanes have arrived once no other can run.
  bool waitsForNobody = false;
  std::function<void(const Warp &, Checker &)> act;
};

struct AsyncCopy {
  char *target;
  /// Null for an ordinary store in a `swz.copy async`. That is made at once,
  /// but counts as in flight, since another plan would use `cp.async`.
  const char *source;
  size_t bytes, sourceBytes;
};

struct Thread {
  enum class State { Ready, AtBarrier, InCollective, Done };
  State state = State::Done;
  uint16_t number = 0;
  ucontext_t context;
  HostBuffer stack;
  PrivateMemory privateMemory;
  Progress progress;

  /// The op that it runs or waits at, the number of that op's hook, and its
  /// slots.
  LocationAttr loc;
  size_t hook = 0;
  Slots slots = nullptr;
  /// At a barrier: its id, and the threads to wait for, or 0 for all.
  uint32_t barrier = 0, count = 0;
  /// The `progress` key at the barrier, which identifies the loop iterations
  /// and calls in which the thread arrived.
  uint64_t arrival = 0;
  /// In a collective: what it does, and the lanes to wait for.
  const Collective *collective = nullptr;
  uint32_t mask = 0;
  /// Groups of copies that have not landed, oldest first. The last is not
  /// committed yet.
  std::deque<std::vector<AsyncCopy>> copies;
  /// How many `swz.copy` ops it has started. `blockCopy` is that number inside
  /// one, and 0 outside.
  uint32_t blockCopies = 0, blockCopy = 0;
  bool isInAsyncCopy = false;
};

} // namespace mlir::swz

#endif // SWZ_LIB_RUNTIME_EMULATOR_THREAD_H
