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

bool RaceDetector::isBefore(const Event &event, uint16_t thread) const {
  return event.time != kInFlight &&
         (event.thread == thread ||
          event.time < (*clocks[thread])[event.thread]);
}

const Event *RaceDetector::findRival(ArrayRef<Event> events,
                                     const Event &event) const {
  for (const Event &other : events)
    if (other.bytes & event.bytes && !isBefore(other, event.thread))
      return &other;
  return nullptr;
}

/// Of a thread's accesses to the same bytes, only the latest can be in a race.
static void append(SmallVectorImpl<Event> &events, const Event &event) {
  auto getKey = [](const Event &e) { return std::pair(e.thread, e.bytes); };
  if (!events.empty() && getKey(events.back()) == getKey(event))
    events.pop_back();
  // Dropping the others whenever the list would grow keeps it linear in time.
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

const Event *RaceDetector::read(History::Word &word, const Event &event) {
  Event exposed = event;
  for (const Event &other : llvm::reverse(word.writes)) {
    if (isBefore(other, event.thread))
      exposed.bytes &= ~other.bytes;
    if (!exposed.bytes)
      break;
  }
  if (const Event *rival =
          exposed.bytes ? findRival(word.writes, exposed) : nullptr)
    return rival;
  bool isAtomic = event.site->kind == AccessKind::Atomic;
  if (const Event *rival =
          findRival(isAtomic ? word.reads : word.atomics, event))
    return rival;
  append(isAtomic ? word.atomics : word.reads, event);
  return nullptr;
}

const Event *RaceDetector::write(History::Word &word, const Event &event,
                                 bool changes) {
  if (const Event *rival = findRival(word.atomics, event))
    return rival;
  if (const Event *rival = findRival(word.writes, event)) {
    if (changes || rival->time == kInFlight)
      return rival;
    append(word.writes, event);
    return nullptr;
  }
  if (const Event *rival = findRival(word.reads, event))
    return rival;
  // Whatever comes after this write comes after all of those.
  for (SmallVector<Event, 0> *events :
       {&word.writes, &word.reads, &word.atomics}) {
    for (Event &other : *events)
      other.bytes &= ~event.bytes;
    llvm::erase_if(*events, [](const Event &other) { return !other.bytes; });
  }
  word.writes.push_back(event);
  return nullptr;
}

std::optional<RaceDetector::Race>
RaceDetector::access(History &history, const AccessSite &site, uint16_t thread,
                     int64_t offset, int64_t bytes,
                     function_ref<bool(int64_t)> changes) {
  uint64_t time = site.kind == AccessKind::AsyncCopy ? kInFlight : now;
  for (int64_t byte = offset; byte < offset + bytes;) {
    int64_t index = byte / kBankBytes;
    Event event{&site, time, thread, 0};
    bool isChanged = !changes;
    for (; byte < offset + bytes && byte / kBankBytes == index; ++byte) {
      event.bytes |= 1 << byte % kBankBytes;
      isChanged = isChanged || changes(byte);
    }
    History::Word &word = history.words[index];
    if (std::exchange(word.lastBarrier, lastBarrier) != lastBarrier)
      for (SmallVector<Event, 0> *events :
           {&word.writes, &word.reads, &word.atomics})
        llvm::erase_if(
            *events, [&](const Event &old) { return old.time < lastBarrier; });
    // An atomic is a read that other reads, but not other atomics, race with.
    bool isPlainWrite = site.writes() && site.kind != AccessKind::Atomic;
    if (const Event *rival =
            isPlainWrite ? write(word, event, isChanged) : read(word, event))
      return Race{*rival, index * kBankBytes + llvm::countr_zero<uint8_t>(
                                                   rival->bytes & event.bytes)};
  }
  return std::nullopt;
}

void RaceDetector::land(History &history, uint16_t thread, int64_t offset,
                        int64_t bytes) {
  for (int64_t byte = offset; byte < offset + bytes; byte += kBankBytes)
    for (Event &event : history.words[byte / kBankBytes].writes)
      if (event.thread == thread && event.time == kInFlight)
        event.time = now;
}

} // namespace mlir::swz
