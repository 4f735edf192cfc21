//===- Machine.cpp - A GPU's threads on one CPU thread --------------------===//

#include "Runtime/Machine.h"

#include "Layout/Failure.h"
#include "llvm/ADT/STLExtras.h"

#include <cstring>

namespace mlir::swz {

using State = Machine::Thread::State;

/// A GPU thread has at most 512 KiB of local memory.
static constexpr size_t kStackBytes = size_t{576} * 1024;

llvm::Expected<char *> Machine::addSharedArray(uint64_t bytes,
                                               uint64_t alignment) {
  if (llvm::Error error = HostBuffer::allocate(bytes, alignment)
                              .moveInto(sharedArrays.emplace_back()))
    return error;
  return sharedArrays.back().data();
}

/// `makecontext` passes only `int`s, so the machine comes in two halves.
void Machine::startThread(uint32_t high, uint32_t low) {
  auto *machine = llvm::bit_cast<Machine *>(uint64_t{high} << 32 | low);
  while (true) {
    machine->body();
    machine->current->state = State::Done;
    swapcontext(&machine->current->context, &machine->scheduler);
  }
}

void Machine::waitAtBarrier(uint32_t barrier, uint32_t count) {
  current->state = State::AtBarrier;
  current->barrier = barrier;
  current->count = count;
  swapcontext(&current->context, &scheduler);
}

void Machine::joinCollective(const Collective &collective, Slots slots,
                             uint32_t mask) {
  current->state = State::InCollective;
  current->collective = &collective;
  current->slots = slots;
  current->mask = mask;
  swapcontext(&current->context, &scheduler);
}

/// Threads that have exited count as having arrived, as on the GPU.
bool Machine::releaseWarps() {
  bool released = false;
  for (Thread &leader : threads) {
    if (leader.state != State::InCollective)
      continue;
    auto warp = llvm::MutableArrayRef(threads)
                    .drop_front(leader.number / kWarpLanes * kWarpLanes)
                    .take_front(kWarpLanes);
    std::array<Slots, kWarpLanes> lanes{};
    bool complete = true;
    for (auto [lane, thread] : llvm::enumerate(warp)) {
      if ((&thread != &leader && !(leader.mask >> lane & 1)) ||
          thread.state == State::Done)
        continue;
      complete &= thread.state == State::InCollective &&
                  thread.collective == leader.collective;
      lanes[lane] = thread.slots;
    }
    if (!complete)
      continue;
    (*leader.collective)(lanes);
    for (auto [slots, thread] : llvm::zip(lanes, warp))
      if (slots)
        thread.state = State::Ready;
    released = true;
  }
  return released;
}

bool Machine::releaseBarriers() {
  constexpr uint32_t kBarriers = 16;
  std::array<size_t, kBarriers> arrived{};
  size_t alive = 0;
  for (const Thread &thread : threads) {
    alive += thread.state != State::Done;
    arrived[thread.barrier % kBarriers] += thread.state == State::AtBarrier;
  }
  bool released = false;
  for (Thread &thread : threads)
    if (thread.state == State::AtBarrier &&
        arrived[thread.barrier % kBarriers] >=
            (thread.count ? thread.count : alive)) {
      thread.state = State::Ready;
      released = true;
    }
  return released;
}

bool Machine::runBlock() {
  for (const HostBuffer &array : sharedArrays)
    std::memset(array.data(), kPoisonByte, array.size());
  for (Thread &thread : threads) {
    thread.state = State::Ready;
    thread.copies.assign(1, {});
  }
  do {
    for (Thread &thread : threads)
      if (thread.state == State::Ready) {
        current = &thread;
        swapcontext(&scheduler, &thread.context);
      }
  } while (releaseWarps() || releaseBarriers());
  return llvm::all_of(threads, [](const Thread &thread) {
    return thread.state == State::Done;
  });
}

llvm::Error Machine::run(std::function<void()> kernel) {
  body = std::move(kernel);
  auto [grid, block] = std::pair(invocation.getGrid(), invocation.getBlock());
  threads.resize(block[0] * block[1] * block[2]);
  std::vector<HostBuffer> stacks(threads.size());
  auto self = llvm::bit_cast<uint64_t>(this);
  for (auto [number, thread, stack] : llvm::enumerate(threads, stacks)) {
    if (llvm::Error error =
            HostBuffer::allocate(kStackBytes, 64).moveInto(stack))
      return error;
    thread.number = static_cast<int64_t>(number);
    getcontext(&thread.context);
    thread.context.uc_stack.ss_sp = stack.data();
    thread.context.uc_stack.ss_size = stack.size();
    makecontext(&thread.context, reinterpret_cast<void (*)()>(startThread), 2,
                static_cast<uint32_t>(self >> 32), static_cast<uint32_t>(self));
  }
  for (blockId[2] = 0; blockId[2] < grid[2]; ++blockId[2])
    for (blockId[1] = 0; blockId[1] < grid[1]; ++blockId[1])
      for (blockId[0] = 0; blockId[0] < grid[0]; ++blockId[0])
        if (!runBlock())
          return fail(
              "block ({0}) is deadlocked: its threads wait at different "
              "barriers or warp instructions",
              llvm::iterator_range(blockId));
  return llvm::Error::success();
}

} // namespace mlir::swz
