//===- Machine.cpp - A GPU's threads on one CPU thread --------------------===//

#include "Runtime/Emulator/Machine.h"

#include "llvm/ADT/STLExtras.h"

namespace mlir::swz {

using State = Thread::State;

/// The stack of each thread. Nested calls may use half of it. The rest is for
/// the innermost frame, which can hold the largest vector several times.
static constexpr size_t kStackBytes = size_t{4} << 20;

/// `makecontext` passes only `int`s, so the `Machine` pointer comes in two
/// halves.
void Machine::startThread(uint32_t high, uint32_t low) {
  auto *machine = llvm::bit_cast<Machine *>(uint64_t{high} << 32 | low);
  while (true) {
    machine->body();
    machine->current->state = State::Done;
    swapcontext(&machine->current->context, &machine->scheduler);
  }
}

void Machine::waitAtBarrier(uint32_t barrier, uint32_t count,
                            unsigned loopDepth) {
  current->state = State::AtBarrier;
  current->barrier = barrier;
  current->count = count;
  current->arrival = current->progress.getKey(loopDepth);
  swapcontext(&current->context, &scheduler);
}

void Machine::joinCollective(const Collective &collective, uint32_t mask) {
  if (!(mask >> current->number % kWarpLanes & 1))
    return fault("is not in the mask of the warp collective that it runs");
  current->state = State::InCollective;
  current->collective = &collective;
  current->mask = mask;
  swapcontext(&current->context, &scheduler);
}

void Machine::reportMissedCopy(const BlockCopy &copy, const Thread &absent) {
  checker.fault(threads[copy.thread], copy.loc,
                "runs a swz.copy without " + checker.nameThread(absent.number) +
                    "; all threads of the block must reach it together");
}

void Machine::startBlockCopy(ArrayRef<uint64_t> operands, unsigned loopDepth) {
  std::pair arrival(current->hook, current->progress.getKey(loopDepth));
  if (current->blockCopies == blockCopies.size())
    blockCopies.push_back({current->number, current->loc, arrival, operands});
  const BlockCopy &first = blockCopies[current->blockCopies];
  current->blockCopy = ++current->blockCopies;
  if (first.arrival != arrival)
    reportMissedCopy(first, *current);
  else if (operands != ArrayRef(first.operands))
    fault("gives a swz.copy other views than " +
          checker.nameThread(first.thread) + " does");
}

bool Machine::hasStackLeft() const {
  return static_cast<char *>(__builtin_frame_address(0)) >
         current->stack.data() + kStackBytes / 2;
}

void Machine::stopAfterFault() {
  if (checker.hasFault())
    setcontext(&scheduler);
}

int64_t Machine::getLaunchValue(LaunchQuery query) const {
  switch (query.kind) {
  case LaunchQuery::Kind::ThreadId:
    return getThreadId(current->number, *invocation.block, query.dim);
  case LaunchQuery::Kind::BlockId:
    return blockId[query.dim];
  case LaunchQuery::Kind::BlockSize:
    return (*invocation.block)[query.dim];
  case LaunchQuery::Kind::GridSize:
    return (*invocation.grid)[query.dim];
  case LaunchQuery::Kind::LaneId:
    return current->number % kWarpLanes;
  case LaunchQuery::Kind::WarpSize:
    return kWarpLanes;
  default:
    llvm_unreachable("NVVM has no register for this query");
  }
}

/// Threads that have exited count as having arrived, as on the GPU.
bool Machine::releaseWarps() {
  bool released = false;
  for (Thread &leader : threads) {
    if (leader.state != State::InCollective ||
        leader.collective->waitsForNobody)
      continue;
    Warp warp{};
    SmallVector<uint16_t, kWarpLanes> members;
    bool complete = true;
    for (auto [lane, thread] : llvm::enumerate(
             MutableArrayRef(threads)
                 .drop_front(leader.number - leader.number % kWarpLanes)
                 .take_front(kWarpLanes))) {
      if ((&thread != &leader && !(leader.mask >> lane & 1)) ||
          thread.state == State::Done)
        continue;
      complete &= thread.state == State::InCollective &&
                  thread.collective == leader.collective;
      warp[lane] = &thread;
      members.push_back(thread.number);
    }
    if (!complete)
      continue;
    // The collective is ordered after all earlier accesses of its lanes, and
    // before all later ones.
    auto order = [&] {
      if (leader.collective->ordersMemory)
        checker.getRaces().synchronize(members);
    };
    order();
    leader.collective->act(warp, checker);
    order();
    for (uint16_t member : members)
      threads[member].state = State::Ready;
    released = true;
  }
  return released;
}

/// In each warp, runs the earliest op in program order among the collectives
/// that take whichever lanes have arrived. So lanes inside a branch go first,
/// and can still join the lanes that wait after the branch.
bool Machine::releaseEarliest() {
  bool released = false;
  for (size_t first = 0; first < threads.size(); first += kWarpLanes) {
    auto lanes =
        MutableArrayRef(threads).drop_front(first).take_front(kWarpLanes);
    auto getWaitingHook = [](const Thread &thread) {
      return thread.state == State::InCollective &&
                     thread.collective->waitsForNobody
                 ? thread.hook
                 : SIZE_MAX;
    };
    size_t earliest =
        *llvm::min_element(llvm::map_to_vector(lanes, getWaitingHook));
    if (earliest == SIZE_MAX)
      continue;
    Warp warp{};
    const Collective *collective = nullptr;
    for (auto [lane, thread] : llvm::enumerate(lanes))
      if (getWaitingHook(thread) == earliest) {
        warp[lane] = &thread;
        collective = thread.collective;
        thread.state = State::Ready;
      }
    collective->act(warp, checker);
    released = true;
  }
  return released;
}

/// A GPU's barrier counts warps, so the lanes of one must come to it together.
void Machine::checkConvergence(const Thread &waiting, const Thread &other) {
  StringRef difference;
  if (other.hook != waiting.hook)
    difference = "waits at another op";
  else if (other.arrival != waiting.arrival)
    difference = "comes to it in another iteration or call";
  else if (other.barrier != waiting.barrier || other.count != waiting.count)
    difference = "gives it another id or count";
  if (difference.empty() || checker.hasFault())
    return;
  std::string name = checker.nameThread(other.number);
  checker.fault(waiting, waiting.loc,
                "waits at a barrier that splits its warp: " + name + " " +
                    difference);
  checker.note(other.loc, name + " waits here");
}

/// Releases each barrier at which enough threads wait. Lanes that have exited,
/// or that do not exist in the block, count as arriving with their warp.
bool Machine::releaseBarriers() {
  constexpr uint32_t kBarriers = 16;
  // The lanes of each warp that waits at each barrier.
  std::array<std::vector<SmallVector<uint16_t, kWarpLanes>>, kBarriers> arrived;
  size_t liveWarps = 0;
  for (size_t first = 0; first < threads.size(); first += kWarpLanes) {
    auto lanes = llvm::make_filter_range(
        ArrayRef(threads).drop_front(first).take_front(kWarpLanes),
        [](const Thread &thread) { return thread.state != State::Done; });
    liveWarps += !lanes.empty();
    auto waiting = llvm::find_if(lanes, [](const Thread &thread) {
      return thread.state == State::AtBarrier;
    });
    if (waiting == lanes.end())
      continue;
    auto &warp = arrived[waiting->barrier % kBarriers].emplace_back();
    for (const Thread &thread : lanes) {
      checkConvergence(*waiting, thread);
      warp.push_back(thread.number);
    }
  }
  bool released = false;
  for (const auto &warps : arrived) {
    if (warps.empty())
      continue;
    uint32_t count = threads[warps.front().front()].count;
    size_t needed = count ? llvm::divideCeil(count, kWarpLanes) : liveWarps;
    if (warps.size() < needed)
      continue;
    SmallVector<uint16_t> members;
    for (ArrayRef<uint16_t> warp : ArrayRef(warps).take_front(needed))
      llvm::append_range(members, warp);
    if (needed == liveWarps)
      checker.getRaces().synchronizeBlock();
    else
      checker.getRaces().synchronize(members);
    for (uint16_t member : members)
      threads[member].state = State::Ready;
    released = true;
  }
  return released;
}

void Machine::enterLoop(const void *loop, unsigned depth) {
  current->progress.enterLoop(loop, depth);
  if (++iterations > invocation.maxIterations)
    fault("is still in a loop after its block has run " +
          Twine(invocation.maxIterations) + " iterations");
}

void Machine::runBlock() {
  iterations = 0;
  blockCopies.clear();
  checker.startBlock(blockId, *invocation.block);
  for (Thread &thread : threads) {
    thread.state = State::Ready;
    thread.progress = {};
    thread.copies.assign(1, {});
    thread.blockCopies = 0;
  }
  do {
    for (Thread &thread : threads)
      if (thread.state == State::Ready && !checker.hasFault()) {
        current = &thread;
        swapcontext(&scheduler, &thread.context);
      }
  } while (!checker.hasFault() &&
           (releaseWarps() || releaseEarliest() || releaseBarriers()));
  for (const Thread &thread : threads)
    if (thread.state != State::Done && !checker.hasFault())
      checker.fault(thread, thread.loc,
                    "is deadlocked: it waits here for threads that never come");
  for (const Thread &thread : threads)
    if (thread.blockCopies < blockCopies.size())
      reportMissedCopy(blockCopies[thread.blockCopies], thread);
  checker.endBlock();
}

llvm::Error Machine::createThreads() {
  threads = std::vector<Thread>(llvm::product_of(*invocation.block));
  auto self = llvm::bit_cast<uint64_t>(this);
  for (auto [number, thread] : llvm::enumerate(threads)) {
    if (llvm::Error error =
            HostBuffer::allocate(kStackBytes).moveInto(thread.stack))
      return error;
    thread.number = number;
    getcontext(&thread.context);
    thread.context.uc_stack.ss_sp = thread.stack.data();
    thread.context.uc_stack.ss_size = thread.stack.size();
    makecontext(&thread.context, reinterpret_cast<void (*)()>(startThread), 2,
                static_cast<uint32_t>(self >> 32), static_cast<uint32_t>(self));
  }
  return llvm::Error::success();
}

llvm::Error Machine::run(std::function<void()> kernel) {
  body = std::move(kernel);
  if (llvm::Error error = createThreads())
    return error;
  const Dim3 &grid = *invocation.grid;
  ArrayRef<Dim3> chosen = invocation.onlyBlocks;
  int64_t blocks = chosen.empty() ? llvm::product_of(grid)
                                  : static_cast<int64_t>(chosen.size());
  for (int64_t block = 0; block < blocks && !checker.hasFault(); ++block) {
    for (unsigned dim = 0; dim < blockId.size(); ++dim)
      blockId[dim] =
          chosen.empty() ? getThreadId(block, grid, dim) : chosen[block][dim];
    runBlock();
  }
  return checker.takeFault();
}

} // namespace mlir::swz
