//===- Checker.cpp - Checking each access of a kernel ---------------------===//

#include "Runtime/Emulator/Checker.h"

#include "Layout/Requests.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::swz {

llvm::Expected<char *> Checker::addSharedArray(uint64_t bytes, std::string name,
                                               Location loc) {
  llvm::Expected<Allocation &> array =
      ownMemory.allocate(bytes, std::move(name));
  if (!array)
    return array.takeError();
  array->loc = loc;
  array->history = std::make_unique<RaceDetector::History>(bytes);
  sharedArrays.push_back(&*array);
  return array->bytes.data();
}

void Checker::startBlock(const Dim3 &id, const Dim3 &size) {
  blockId = id;
  blockSize = size;
  races.startBlock(llvm::product_of(size));
  for (Allocation *array : sharedArrays) {
    llvm::fill(array->bytes, kPoisonByte);
    array->history->clear();
  }
}

void Checker::endBlock() {
  if (options.record)
    log.flush(blockId, options.record);
}

std::string Checker::nameThread(uint16_t number) const {
  return llvm::formatv(
      "thread ({0}, {1}, {2})", getThreadId(number, blockSize, 0),
      getThreadId(number, blockSize, 1), getThreadId(number, blockSize, 2));
}

void Checker::fault(const Thread &thread, Location loc, const Twine &what) {
  if (error)
    return;
  error = std::make_unique<KernelError>();
  error->error = {getSourceLocation(loc),
                  llvm::formatv("{0} of block ({1}) {2}",
                                nameThread(thread.number),
                                llvm::iterator_range(blockId), what.str())};
}

void Checker::note(LocationAttr loc, const Twine &text) {
  if (loc)
    error->notes.push_back({getSourceLocation(loc), text.str()});
}

llvm::Error Checker::takeFault() {
  return error ? llvm::Error(std::move(error)) : llvm::Error::success();
}

static StringRef getVerb(const AccessSite &site) {
  if (site.kind == AccessKind::Atomic)
    return "atomically updates";
  if (site.kind == AccessKind::AsyncCopy)
    return "starts a copy to";
  return site.writes() ? "writes" : "reads";
}

void Checker::reportRace(const AccessSite &site, const Thread &thread,
                         const Allocation &array,
                         const RaceDetector::Race &race) {
  const RaceDetector::Event &rival = race.rival;
  std::string other = rival.copy && rival.time != RaceDetector::kInFlight
                          ? "a swz.copy"
                          : nameThread(rival.thread);
  fault(thread, site.loc,
        llvm::formatv(
            "is in a race: it {0} byte {1} of {2} {3}", getVerb(site),
            race.offset, array.name,
            rival.time == RaceDetector::kInFlight
                ? "before " + other + " has waited for its copy there"
                : "with no barrier since " + other +
                      (rival.site->writes() ? " wrote it" : " read it")));
  note(rival.site->loc, other + " " + getVerb(*rival.site) + " it here");
  note(array.loc, "the buffer comes from here");
}

bool Checker::check(const AccessSite &site, Thread &thread, const char *base,
                    const char *address, int64_t bytes, int64_t first) {
  if (error || !bytes)
    return !error;
  Allocation *array = thread.privateMemory.find(base);
  if (!array)
    array = ownMemory.find(base);
  // The heap and globals have no guard pages, and may lie next to an argument.
  // So unless `base` is inside one of them, prefer an argument.
  Allocation *argument = nullptr;
  if (!array || base < array->bytes.begin() || base > array->bytes.end())
    argument = deviceMemory.find(base);
  if (argument)
    array = argument;
  if (!array) {
    fault(thread, site.loc, getVerb(site) + " an address that is in no buffer");
    return false;
  }

  auto offset =
      static_cast<int64_t>(llvm::bit_cast<uint64_t>(address) -
                           llvm::bit_cast<uint64_t>(array->bytes.data()));
  auto size = static_cast<int64_t>(array->bytes.size());
  auto refuse = [&](const Twine &why) {
    fault(thread, site.loc,
          llvm::formatv("{0} {1} bytes at byte {2} of {3}, {4}", getVerb(site),
                        bytes, offset, array->name, why.str()));
    note(array->loc, "the buffer comes from here");
    return false;
  };
  if (offset < 0 || bytes < 0 || offset > size - bytes)
    return refuse("which is out of bounds: it has " + Twine(size) + " bytes");
  int64_t width = getFirstWidth(bytes, site.alignment);
  if (llvm::bit_cast<uint64_t>(address) % width)
    return refuse("which is misaligned: the instruction needs a multiple of " +
                  Twine(width));
  if (site.writes() && array->isConstant)
    return refuse("which is constant");
  if (argument && undoLog && site.writes())
    undoLog->save(*argument, offset, bytes);
  if (!array->history)
    return true;

  if (options.record)
    log.add(site, thread.number, thread.progress, first, offset, bytes);
  if (!options.checksRaces)
    return true;
  bool isStore =
      site.kind == AccessKind::Store || site.kind == AccessKind::StMatrix;
  bool isDelayed = isStore && thread.isInAsyncCopy;
  if (isDelayed)
    thread.copies.back().push_back(
        {&array->bytes[offset], nullptr, static_cast<size_t>(bytes), 0});
  if (isStore && !isDelayed)
    stores.push_back(
        {&site, &thread, array, offset, {address, address + bytes}});
  else if (auto race = races.access(
               *array->history, site, thread.number, thread.blockCopy, offset,
               bytes, isDelayed || site.kind == AccessKind::AsyncCopy))
    reportRace(site, thread, *array, *race);
  return !error;
}

void Checker::finishStores() {
  for (const Store &store : stores) {
    auto changes = [&](int64_t byte) {
      return store.array->bytes[byte] != store.before[byte - store.offset];
    };
    if (auto race = races.access(*store.array->history, *store.site,
                                 store.thread->number, store.thread->blockCopy,
                                 store.offset,
                                 static_cast<int64_t>(store.before.size()),
                                 /*isInFlight=*/false, changes);
        race && !error)
      reportRace(*store.site, *store.thread, *store.array, *race);
  }
  stores.clear();
}

void Checker::land(const Thread &thread, const AsyncCopy &copy) {
  Allocation *array = ownMemory.find(copy.target);
  if (array && array->history && options.checksRaces)
    races.land(*array->history, thread.number,
               copy.target - array->bytes.data(),
               static_cast<int64_t>(copy.bytes));
}

} // namespace mlir::swz
