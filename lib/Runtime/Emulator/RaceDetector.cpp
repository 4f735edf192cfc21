//===- RaceDetector.cpp - Races on shared memory --------------------------===//

#include "Runtime/Emulator/RaceDetector.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace mlir::swz {

using Event = RaceDetector::Event;

void RaceDetector::startBlock(size_t threads) {
  clocks.assign(threads, std::make_shared<std::vector<uint64_t>>(threads));
  synchronizeBlock();
}

void RaceDetector::synchronize(ArrayRef<uint16_t> members) {
  auto joined = std::make_shared<std::vector<uint64_t>>(clocks.size());
  llvm::SmallPtrSet<const void *, 4> seen;
  for (uint16_t member : members)
    if (seen.insert(clocks[member].get()).second)
      for (auto [time, other] : llvm::zip_equal(*joined, *clocks[member]))
        time = std::max(time, other);
  ++now;
  for (uint16_t member : members) {
    (*joined)[member] = now;
    clocks[member] = joined;
  }
}

bool RaceDetector::isBefore(const Event &event, const Event &later) const {
  return event.time != kInFlight &&
         ((event.thread == later.thread && event.copy == later.copy) ||
          event.time < (*clocks[later.thread])[event.thread]);
}

template <typename Events>
const Event *RaceDetector::findRival(const Events &events,
                                     const Event &event) const {
  for (const Event &other : events)
    if (other.bytes & event.bytes && !isBefore(other, event))
      return &other;
  return nullptr;
}

/// Appends `event`. Of one thread's accesses to the same bytes, only the latest
/// needs to be kept.
template <typename T>
static void append(SmallVectorImpl<T> &events, const T &event) {
  auto getKey = [](const Event &e) { return std::pair(e.thread, e.bytes); };
  if (!events.empty() && getKey(events.back()) == getKey(event))
    events.pop_back();
  // Drop the outdated events whenever the list would reallocate, which keeps
  // the total time linear.
  if (events.size() == events.capacity() && events.size() >= kWarpLanes) {
    std::reverse(events.begin(), events.end());
    llvm::SmallDenseSet<decltype(getKey(event))> seen;
    llvm::erase_if(
        events, [&](const Event &e) { return !seen.insert(getKey(e)).second; });
    std::reverse(events.begin(), events.end());
    events.reserve(2 * events.size());
  }
  events.push_back(event);
}

/// The part of `event` that touches `bytes`.
static Event restrictTo(Event event, uint8_t bytes) {
  event.bytes &= bytes;
  return event;
}

const Event *RaceDetector::read(History::Word &word, const Event &event) {
  if (const Event *rival = findRival(word.atomics, event))
    return rival;
  Event exposed = event;
  for (const Event &store : llvm::reverse(word.writes)) {
    if (!(store.bytes & exposed.bytes) || !isBefore(store, event))
      continue;
    append(word.coveredReads, {restrictTo(exposed, store.bytes), store});
    exposed.bytes &= ~store.bytes;
    if (!exposed.bytes)
      return nullptr;
  }
  if (const Event *rival = findRival(word.writes, exposed))
    return rival;
  append(word.exclusive, exposed);
  return nullptr;
}

/// An atomic races with everything but other atomics.
const Event *RaceDetector::update(History::Word &word, const Event &event) {
  for (const Event *rival :
       {findRival(word.writes, event), findRival(word.exclusive, event),
        findRival(word.coveredReads, event)})
    if (rival)
      return rival;
  append(word.atomics, event);
  return nullptr;
}

/// Removes from `word.writes` the stores that are ordered before `store`.
/// Returns a read of one of them that races with `store`, or null. Events on
/// the old value of a `changed` byte move to `word.exclusive`.
const Event *RaceDetector::supersede(History::Word &word, const Event &store,
                                     uint8_t changed) {
  for (const CoveredRead &read : word.coveredReads)
    if (read.bytes & store.bytes && isBefore(read.cover, store) &&
        !isBefore(read, store))
      return &read;
  auto retire = [&](Event &event, uint8_t bytes) {
    if (event.bytes & changed)
      append(word.exclusive, restrictTo(event, changed));
    event.bytes &= ~bytes;
  };
  for (Event &other : word.writes)
    if (isBefore(other, store))
      retire(other, store.bytes);
  for (Event &read : word.coveredReads)
    retire(read, changed);
  auto isEmpty = [](const Event &event) { return !event.bytes; };
  llvm::erase_if(word.writes, isEmpty);
  llvm::erase_if(word.coveredReads, isEmpty);
  return nullptr;
}

const Event *RaceDetector::write(History::Word &word, const Event &event,
                                 uint8_t changed) {
  for (const Event *rival :
       {changed ? findRival(word.writes, restrictTo(event, changed)) : nullptr,
        findRival(word.atomics, event), findRival(word.exclusive, event)})
    if (rival)
      return rival;
  // If no synchronisation has happened since the first store, no other thread's
  // store is ordered before this one. Skipping the search then lets many
  // threads store the same value in constant time each.
  if (changed || (!word.writes.empty() && word.writes.front().time != now))
    if (const Event *rival = supersede(word, event, changed))
      return rival;
  append(word.writes, event);
  if (event.time == kInFlight)
    append(word.exclusive, event);
  return nullptr;
}

std::optional<RaceDetector::Race>
RaceDetector::access(History &history, const AccessSite &site, uint16_t thread,
                     uint32_t copy, int64_t offset, int64_t bytes,
                     bool isInFlight, function_ref<bool(int64_t)> changes) {
  uint64_t time = isInFlight ? kInFlight : now;
  for (int64_t byte = offset; byte < offset + bytes;) {
    int64_t index = byte / kBankBytes;
    Event event{&site, time, thread, 0, copy};
    uint8_t changed = 0;
    for (; byte < offset + bytes && byte / kBankBytes == index; ++byte) {
      event.bytes |= 1 << byte % kBankBytes;
      changed |= (!changes || changes(byte)) << byte % kBankBytes;
    }
    History::Word &word = history.words[index];
    if (std::exchange(word.lastBarrier, lastBarrier) != lastBarrier) {
      auto isOld = [&](const Event &old) { return old.time < lastBarrier; };
      for (auto *events : {&word.writes, &word.exclusive, &word.atomics})
        llvm::erase_if(*events, isOld);
      llvm::erase_if(word.coveredReads, isOld);
    }
    const Event *rival = nullptr;
    if (site.kind == AccessKind::Atomic)
      rival = update(word, event);
    else
      rival = site.writes() ? write(word, event, changed) : read(word, event);
    if (rival)
      return Race{*rival, index * kBankBytes + llvm::countr_zero<uint8_t>(
                                                   rival->bytes & event.bytes)};
  }
  return std::nullopt;
}

void RaceDetector::land(History &history, uint16_t thread, int64_t offset,
                        int64_t bytes) {
  for (int64_t index = offset / kBankBytes; index * kBankBytes < offset + bytes;
       ++index) {
    History::Word &word = history.words[index];
    for (Event &event : llvm::concat<Event>(word.writes, word.exclusive))
      if (event.thread == thread && event.time == kInFlight)
        event.time = now;
  }
}

} // namespace mlir::swz
