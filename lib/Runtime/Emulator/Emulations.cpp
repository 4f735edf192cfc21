//===- Emulations.cpp - NVVM ops on the CPU -------------------------------===//
//
// Each follows its instruction's description in the PTX ISA.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Emulator/Emulations.h"

#include "Layout/Hardware.h"
#include "Transforms/Copies/Marks.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>
#include <cstring>

namespace mlir::swz {

/// `operands` counts the barrier's operands: first its id, then its number of
/// threads. Both are optional.
static Emulation emulateBarrier(unsigned operands, unsigned loopDepth) {
  return [=](Machine &machine, Slots slots) {
    machine.waitAtBarrier(operands > 0 ? slots[0] : 0,
                          operands > 1 ? slots[1] : 0, loopDepth);
  };
}

static Emulation emulateShuffle(NVVM::ShflKind kind) {
  return inWarp({/*hasMask=*/true}, [kind](const Warp &warp, Checker &) {
    forEachLane(warp, [&](unsigned lane, Slots slots) {
      unsigned offset = slots[2] & 31, segment = slots[3] >> 8 & 31;
      auto limit =
          static_cast<int>((lane & segment) | (slots[3] & 31 & ~segment));
      auto source =
          static_cast<int>(kind == NVVM::ShflKind::up     ? lane - offset
                           : kind == NVVM::ShflKind::down ? lane + offset
                           : kind == NVVM::ShflKind::bfly
                               ? lane ^ offset
                               : (lane & segment) | (offset & ~segment));
      bool isValid =
          kind == NVVM::ShflKind::up ? source >= limit : source <= limit;
      slots[4] = (isValid && warp[source] ? warp[source]->slots : slots)[1];
      slots[5] = isValid;
    });
  });
}

static Emulation emulateVote(NVVM::VoteSyncKind kind) {
  return inWarp({/*hasMask=*/true}, [kind](const Warp &warp, Checker &) {
    uint32_t present = 0, ballot = 0;
    forEachLane(warp, [&](unsigned lane, Slots slots) {
      present |= 1U << lane;
      ballot |= (slots[1] & 1) << lane;
    });
    forEachLane(warp, [&](unsigned, Slots slots) {
      bool all = ballot == present;
      slots[2] = kind == NVVM::VoteSyncKind::ballot ? ballot
                 : kind == NVVM::VoteSyncKind::all  ? all
                 : kind == NVVM::VoteSyncKind::any  ? ballot != 0
                                                    : all || !ballot;
    });
  });
}

static Emulation emulateActiveMask() {
  Collective collective;
  collective.waitsForNobody = true;
  return inWarp(collective, [](const Warp &warp, Checker &) {
    uint32_t present = 0;
    forEachLane(warp, [&](unsigned lane, Slots) { present |= 1U << lane; });
    forEachLane(warp, [&](unsigned, Slots slots) { *slots = present; });
  });
}

static void emulateRoot(Machine &, Slots slots) {
  slots[1] = llvm::bit_cast<uint32_t>(
      std::sqrt(llvm::bit_cast<float>(static_cast<uint32_t>(slots[0]))));
}

/// Half `half` of a 32-bit register.
static char *getHalf(Slots slot, unsigned half) {
  return reinterpret_cast<char *>(slot) + size_t{2} * half;
}

/// For ldmatrix and stmatrix, the address is in slot 0 and the registers
/// follow.
static void moveMatrices(const Warp &warp, unsigned matrices, bool transposes,
                         bool isStore) {
  forEachLane(warp, [&](unsigned lane, Slots slots) {
    for (unsigned matrix = 0; matrix < matrices; ++matrix)
      for (unsigned half = 0; half < 2; ++half) {
        size_t row = lane / 4, column = lane % 4 * 2 + half;
        if (transposes)
          std::swap(row, column);
        const Thread *owner = warp[kMatrixRows * matrix + row];
        if (!owner)
          continue;
        char *memory = llvm::bit_cast<char *>(*owner->slots) + 2 * column;
        char *reg = getHalf(slots + 1 + matrix, half);
        std::memcpy(isStore ? memory : reg, isStore ? reg : memory, 2);
      }
  });
}

static Emulation emulateMatrix(const AccessSite &site, unsigned matrices,
                               bool transposes) {
  return inWarp({/*hasMask=*/false, /*ordersMemory=*/true},
                [=](const Warp &warp, Checker &checker) {
                  for (Thread *thread :
                       ArrayRef(warp).take_front(kMatrixRows * matrices)) {
                    const char *row =
                        thread ? llvm::bit_cast<char *>(*thread->slots)
                               : nullptr;
                    if (thread && !checker.check(site, *thread, row, row,
                                                 kMaxAccessBytes))
                      return;
                  }
                  moveMatrices(warp, matrices, transposes, site.writes());
                  checker.finishStores();
                });
}

static Emulation emulateAsyncCopy(NVVM::CpAsyncOp op, unsigned loopDepth) {
  uint32_t bytes = op.getSize();
  AccessSite write{op.getLoc(), AccessKind::AsyncCopy, bytes, loopDepth};
  AccessSite read{op.getLoc(), AccessKind::Load, bytes, loopDepth};
  return [=, isPartial = op.getCpSize() != nullptr](Machine &machine,
                                                    Slots slots) {
    auto *target = llvm::bit_cast<char *>(slots[0]);
    auto *source = llvm::bit_cast<char *>(slots[1]);
    uint32_t taken =
        isPartial ? std::min(static_cast<uint32_t>(slots[2]), bytes) : bytes;
    Thread &thread = machine.getThread();
    Checker &checker = machine.getChecker();
    if (checker.check(read, thread, source, source, taken) &&
        checker.check(write, thread, target, target, bytes))
      thread.copies.back().push_back({target, source, bytes, taken});
  };
}

static void commitCopies(Machine &machine, Slots) {
  machine.getThread().copies.emplace_back();
}

/// Leaves `pending` groups of `cp.async` in flight. Copies are made only here,
/// which is as late as the hardware may make them.
static void waitForCopies(Machine &machine, size_t pending) {
  auto &groups = machine.getThread().copies;
  for (; groups.size() > pending + 1; groups.pop_front())
    for (const AsyncCopy &copy : groups.front()) {
      if (copy.source) {
        std::memset(copy.target, 0, copy.bytes);
        std::copy_n(copy.source, copy.sourceBytes, copy.target);
      }
      machine.getChecker().land(machine.getThread(), copy);
    }
}

/// The address of each element of `view`, as `kCopyViewsMark` describes it.
static std::vector<uint64_t> listAddresses(ArrayRef<uint64_t> view) {
  std::vector<uint64_t> addresses{view.consume_front()};
  size_t rank = view.size() / 2;
  for (auto [extent, stride] : llvm::zip(view, view.drop_front(rank)))
    for (uint64_t start : std::exchange(addresses, {}))
      for (int64_t index = 0; index < static_cast<int64_t>(extent); ++index)
        addresses.push_back(start + index * stride);
  return addresses;
}

/// Whether an element of the target shares a byte with another of either side.
static bool haveOverlap(ArrayRef<uint64_t> views) {
  uint64_t bytes = views.consume_front();
  std::vector<uint64_t> written =
      listAddresses(views.take_back(views.size() / 2));
  llvm::sort(written);
  auto areClose = [&](uint64_t low, uint64_t high) {
    return high - low < bytes;
  };
  return llvm::adjacent_find(written, areClose) != written.end() ||
         llvm::any_of(listAddresses(views.take_front(views.size() / 2)),
                      [&](uint64_t read) {
                        auto next = llvm::upper_bound(written, read - bytes);
                        return next != written.end() && *next < read + bytes;
                      });
}

/// The only inline PTX that can be run is the marks of `swz.copy`.
static Emulation emulateMark(LLVM::InlineAsmOp mark, unsigned loopDepth) {
  StringRef text = mark.getAsmString();
  size_t count = mark->getNumOperands();
  if (text == kCopyStartMark && count >= 2)
    return [=](Machine &machine, Slots slots) {
      machine.startBlockCopy({slots, count}, loopDepth);
      machine.getThread().isInAsyncCopy = slots[1];
      if (!slots[0])
        machine.fault("runs a swz.copy between views whose extents do not fit");
    };
  if (text == kCopyViewsMark && count % 4 == 3)
    return [=](Machine &machine, Slots slots) {
      if (!machine.getThread().number && haveOverlap({slots, count}))
        machine.fault(
            "runs a swz.copy whose target overlaps its source or itself");
    };
  if (text == kCopyEndMark)
    return [](Machine &machine, Slots) {
      machine.getThread().blockCopy = 0;
      machine.getThread().isInAsyncCopy = false;
    };
  if (text == kWaitMark && count == 1)
    return
        [](Machine &machine, Slots slots) { waitForCopies(machine, *slots); };
  return text == kCommitMark ? commitCopies : Emulation();
}

Emulation getEmulation(Operation *op, unsigned loopDepth) {
  using namespace NVVM;
  if (std::optional<LaunchQuery> query = op->getNumResults() == 1
                                             ? describeId(op->getResult(0))
                                             : std::nullopt)
    return [query](Machine &machine, Slots slots) {
      *slots = machine.getLaunchValue(*query);
    };
  auto getRows = [&](AccessKind kind) {
    return AccessSite{op->getLoc(), kind, kMaxAccessBytes, loopDepth};
  };
  auto isPlainMatrix = [](auto matrix) {
    return matrix.getEltType() == LdStMatrixEltType::B16;
  };
  return TypeSwitch<Operation *, Emulation>(op)
      .Case([&](Barrier0Op) { return emulateBarrier(0, loopDepth); })
      .Case([&](BarrierOp barrier) {
        return barrier.getReductionOp()
                   ? Emulation()
                   : emulateBarrier(barrier->getNumOperands(), loopDepth);
      })
      .Case([](SyncWarpOp) {
        return inWarp({/*hasMask=*/true, /*ordersMemory=*/true},
                      [](const Warp &, Checker &) {});
      })
      .Case([](ShflOp shuffle) { return emulateShuffle(shuffle.getKind()); })
      .Case([](VoteSyncOp vote) { return emulateVote(vote.getKind()); })
      .Case([&](LdMatrixOp load) {
        return isPlainMatrix(load)
                   ? emulateMatrix(getRows(AccessKind::LdMatrix), load.getNum(),
                                   load.getLayout() == MMALayout::col)
                   : Emulation();
      })
      .Case([&](NVVM::StMatrixOp store) {
        return isPlainMatrix(store)
                   ? emulateMatrix(getRows(AccessKind::StMatrix),
                                   store.getSources().size(),
                                   store.getLayout() == MMALayout::col)
                   : Emulation();
      })
      .Case([](LLVM::CallIntrinsicOp call) {
        return llvm::StringSwitch<Emulation>(call.getIntrin())
            .Case("llvm.nvvm.activemask", emulateActiveMask())
            .Case("llvm.nvvm.sqrt.approx.f", emulateRoot)
            .Default({});
      })
      .Case(
          [&](LLVM::InlineAsmOp mark) { return emulateMark(mark, loopDepth); })
      .Case<WMMALoadOp, WMMAStoreOp>(
          [&](auto move) { return emulate(move, loopDepth); })
      .Case<MmaOp, WMMAMmaOp, ConvertF32x2ToF8x2Op, ConvertF8x2ToF16x2Op>(
          [](auto arithmetic) { return emulate(arithmetic); })
      .Case([&](CpAsyncOp copy) { return emulateAsyncCopy(copy, loopDepth); })
      .Case([](CpAsyncCommitGroupOp) { return commitCopies; })
      .Case([](CpAsyncWaitGroupOp wait) {
        return [pending = wait.getN()](Machine &machine, Slots) {
          waitForCopies(machine, pending);
        };
      })
      .Default(Emulation());
}

} // namespace mlir::swz
