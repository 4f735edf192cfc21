//===- CallSites.cpp - The callers of inlined code ------------------------===//

#include "Conflicts/Import/CallSites.h"

#include <algorithm>

namespace mlir::swz::ptx {

static CallSites::Position getPosition(const SourceLine &line) {
  return {line.file, line.line, line.column};
}

/// The frames of `line`, from the innermost.
static SmallVector<SourceLine> getFrames(ArrayRef<SourceLine> lines,
                                         unsigned line) {
  // Templates are inlined some tens deep. The limit keeps the work linear.
  constexpr size_t kMaxFrames = 64;
  SmallVector<SourceLine> frames;
  for (; line && frames.size() < kMaxFrames; line = lines[line].inlinedAt)
    frames.push_back(lines[line]);
  return frames;
}

/// Reduces the chain `common` to the innermost and the outermost frames that it
/// shares with `line`.
static void intersect(std::vector<SourceLine> &lines, unsigned &common,
                      unsigned line) {
  if (!common) {
    common = line;
    return;
  }
  auto isSame = [](const SourceLine &a, const SourceLine &b) {
    return getPosition(a) == getPosition(b) && a.fileName == b.fileName;
  };
  SmallVector<SourceLine> frames = getFrames(lines, common),
                          others = getFrames(lines, line);
  auto [inner, otherInner] = std::mismatch(
      frames.begin(), frames.end(), others.begin(), others.end(), isSame);
  auto *outer =
      std::mismatch(frames.rbegin(), std::make_reverse_iterator(inner),
                    others.rbegin(), std::make_reverse_iterator(otherInner),
                    isSame)
          .first.base();
  if (inner == outer)
    return;
  frames.erase(inner, outer);
  common = 0;
  for (SourceLine frame : llvm::reverse(frames)) {
    frame.inlinedAt = std::exchange(common, lines.size());
    lines.push_back(frame);
  }
}

unsigned CallSites::findCaller(std::vector<SourceLine> &lines, Position site,
                               StringRef callee, size_t instruction) {
  unsigned &known = common[{site, callee}];
  if (lastLine && lastInstruction == instruction &&
      getPosition(lines[lastLine]) == site) {
    intersect(lines, known, lastLine);
    return lastLine;
  }
  if (!known)
    known = common[{site, ""}];
  if (!known) {
    known = lines.size();
    auto [file, line, column] = site;
    lines.push_back({file, line, column});
  }
  return known;
}

void CallSites::add(std::vector<SourceLine> &lines, unsigned line,
                    size_t instruction) {
  intersect(lines, common[{getPosition(lines[line]), ""}], line);
  lastLine = line;
  lastInstruction = instruction;
}

} // namespace mlir::swz::ptx
