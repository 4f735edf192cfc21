//===- RaceDetector.h - Races on shared memory ------------------*- C++ -*-===//
//
// Two accesses to one byte race if one writes, they are not both atomic, and no
// chain of barriers and warp collectives leads from one to the other. That is
// decided with vector clocks, and not by what the threads happened to compute,
// so a race shows whatever the data and whichever thread runs first.
//
//     thread 0: store a[0]   barrier 1   .            .
//     thread 1: .            barrier 1   barrier 2    .
//     thread 2: .            .           barrier 2    load a[0]     ordered
//     thread 3: .            .           .            load a[0]     a race
//
// A `cp.async` is in flight, and races even with its own thread, until that
// thread has waited for it. So is any store of a `swz.copy async`. The accesses
// of a `swz.copy` race with those around it in their own thread too, since
// another plan would give them to another.
//
// One pattern is allowed, since MLIR's undistributed fills and copies are made
// of it: several threads make a common store, of the same value to one byte,
// and a thread reads that byte after one of those stores. Nothing else that a
// thread does with the byte may be unordered with the other threads' stores.
//
//     thread 0: store 0, load       thread 1: store 0       allowed
//     thread 0: load, store 0       thread 1: store 0       a race
//     thread 0: store 5, store 0    thread 1: store 0       a race
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_RUNTIME_EMULATOR_RACEDETECTOR_H
#define SWZ_LIB_RUNTIME_EMULATOR_RACEDETECTOR_H

#include "Runtime/Emulator/AccessSite.h"

#include <memory>
#include <vector>

namespace mlir::swz {

class RaceDetector {
public:
  /// One thread's access to some of the bytes of a word.
  struct Event {
    const AccessSite *site;
    /// The number of synchronisations before it, or `kInFlight`.
    uint64_t time;
    uint16_t thread;
    /// A bit for each byte.
    uint8_t bytes;
    /// The number of the `swz.copy` that it is part of, or 0.
    uint32_t copy;
  };
  static constexpr uint64_t kInFlight = UINT64_MAX;

  /// A read that comes after the store `cover`. It does not race with a store
  /// that is unordered with `cover`, since that has the same value.
  struct CoveredRead : Event {
    Event cover;
  };

  /// The earlier access of a race, and the first byte that both touch.
  struct Race {
    Event rival;
    int64_t offset;
  };

  /// What has happened to one array since the block began.
  class History {
  public:
    explicit History(size_t bytes) : words(bytes / kBankBytes + 1) {}
    void clear() { words.assign(words.size(), {}); }

  private:
    friend RaceDetector;
    struct Word {
      /// The stores of each byte's present value. None is ordered before
      /// another.
      SmallVector<Event, 0> writes;
      /// Reads that come after one of `writes`.
      SmallVector<CoveredRead, 0> coveredReads;
      /// The events that race with every unordered store, whatever its value:
      /// the other reads, stores of earlier values, and asynchronous copies.
      SmallVector<Event, 0> exclusive;
      SmallVector<Event, 0> atomics;
      uint64_t lastBarrier = 0;
    };
    std::vector<Word> words;
  };

  void startBlock(size_t threads);

  /// Orders what these threads have done before what any of them does next.
  void synchronize(ArrayRef<uint16_t> members);
  void synchronizeBlock() { lastBarrier = ++now; }

  /// Notes an access to `bytes` bytes from `offset` on. For a store, `changes`
  /// says whether it gave the byte at an offset a new value.
  std::optional<Race> access(History &history, const AccessSite &site,
                             uint16_t thread, uint32_t copy, int64_t offset,
                             int64_t bytes, bool isInFlight,
                             function_ref<bool(int64_t)> changes = {});

  /// Ends the asynchronous copy that `thread` began to these bytes.
  void land(History &history, uint16_t thread, int64_t offset, int64_t bytes);

private:
  bool isBefore(const Event &event, const Event &later) const;
  template <typename Events>
  const Event *findRival(const Events &events, const Event &event) const;
  const Event *read(History::Word &word, const Event &event);
  const Event *update(History::Word &word, const Event &event);
  const Event *write(History::Word &word, const Event &event, uint8_t changed);
  const Event *supersede(History::Word &word, const Event &store,
                         uint8_t changed);

  uint64_t now = 0, lastBarrier = 0;
  /// Each thread's vector clock: for every other thread, the time up to which
  /// that thread's accesses are ordered before this one's. Threads that last
  /// synchronised with each other share a clock.
  std::vector<std::shared_ptr<const std::vector<uint64_t>>> clocks;
};

} // namespace mlir::swz

#endif // SWZ_LIB_RUNTIME_EMULATOR_RACEDETECTOR_H
