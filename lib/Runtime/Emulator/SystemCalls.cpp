//===- SystemCalls.cpp - The heap, printf and assertions ------------------===//

#include "Runtime/Emulator/Library.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Regex.h"

#include <cstring>

namespace mlir::swz {

static void emulateMalloc(Machine &machine, Slots slots) {
  // The default size of a GPU's whole heap.
  constexpr uint64_t kMaxBytes = 8 << 20;
  if (slots[0] > kMaxBytes)
    return machine.fault("allocates more than the 8 MiB of a GPU's heap");
  auto bytes = std::make_shared<std::vector<char>>(slots[0] + 1, kPoisonByte);
  slots[1] = llvm::bit_cast<uint64_t>(bytes->data());
  machine.getChecker().getOwnMemory().add({{bytes->data(), slots[0]},
                                           "a buffer on the heap",
                                           machine.getThread().loc,
                                           /*isConstant=*/false,
                                           /*history=*/nullptr,
                                           bytes});
}

static void emulateFree(Machine &machine, Slots slots) {
  AllocationMap &memory = machine.getChecker().getOwnMemory();
  auto *start = llvm::bit_cast<char *>(*slots);
  Allocation *buffer = memory.find(start);
  if (start &&
      (!buffer || buffer->history || !buffer->owner || !memory.erase(start)))
    machine.fault("frees memory that is not allocated on the heap");
}

/// Reads a `T` at `start + offset`, or faults and gives 0.
template <typename T>
static T load(Machine &machine, uint64_t start, uint64_t offset) {
  Thread &thread = machine.getThread();
  const char *base = llvm::bit_cast<char *>(start);
  T value{};
  if (!machine.getChecker().hasFault() &&
      machine.getChecker().check({thread.loc, AccessKind::Load, 1}, thread,
                                 base, base + offset, sizeof(T)))
    std::memcpy(&value, base + offset, sizeof(T));
  return value;
}

static std::string loadString(Machine &machine, uint64_t start) {
  std::string text;
  while (char next = load<char>(machine, start, text.size()))
    text += next;
  return text;
}

/// The arguments lie in a buffer, each at a multiple of its size. As on a GPU,
/// only the format says what that size is.
static void emulatePrintf(Machine &machine, Slots slots) {
  static const llvm::Regex kConversion(
      "^%[-+ #0]*[0-9]{0,4}(\\.[0-9]{0,4})?(h|hh|l|ll)?([%cdiouxXpeEfFgGaAs])");
  std::string format = loadString(machine, slots[0]), text;
  llvm::raw_string_ostream os(text);
  uint64_t end = 0, count = 0;
  auto take = [&](auto like) {
    end = llvm::alignTo(end, sizeof(like)) + sizeof(like);
    ++count;
    return load<decltype(like)>(machine, slots[1], end - sizeof(like));
  };
  for (StringRef rest = format; !rest.empty();) {
    SmallVector<StringRef> parts{
        rest.take_until([](char c) { return c == '%'; })};
    if (!parts[0].empty()) {
      os << parts[0];
      rest = rest.drop_front(parts[0].size());
      continue;
    }
    if (!kConversion.match(rest, &parts) ||
        (StringRef("csp").contains(parts[3]) && !parts[2].empty()))
      return machine.fault("prints with '" + rest.take_front(8) +
                           "', which the CPU device does not know");
    rest = rest.drop_front(parts[0].size());
    std::string own = parts[0].str();
    char kind = own.back();
    if (kind == '%')
      os << '%';
    else if (kind == 's')
      os << llvm::format(own.c_str(),
                         loadString(machine, take(uint64_t{})).c_str());
    else if (StringRef("eEfFgGaA").contains(kind))
      os << llvm::format(own.c_str(), take(double{}));
    else if (kind == 'p' || parts[2].starts_with("l"))
      os << llvm::format(own.c_str(), take(uint64_t{}));
    else
      os << llvm::format(own.c_str(), take(uint32_t{}));
  }
  slots[2] = count;
  if (!machine.getChecker().hasFault())
    (machine.getOutput() << text).flush();
}

static void emulateAssertion(Machine &machine, Slots slots) {
  machine.fault("fails an assertion: " + loadString(machine, slots[0]));
}

Emulation getSystemCall(StringRef name, size_t arguments) {
  using Entry = std::pair<size_t, Emulation>;
  auto [count, emulation] = llvm::StringSwitch<Entry>(name)
                                .Case("malloc", {1, emulateMalloc})
                                .Case("free", {1, emulateFree})
                                .Case("vprintf", {2, emulatePrintf})
                                .Case("__assertfail", {5, emulateAssertion})
                                .Default({});
  return count == arguments ? emulation : Emulation();
}

} // namespace mlir::swz
