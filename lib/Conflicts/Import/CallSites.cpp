//===- CallSites.cpp - The callers of inlined code ------------------------===//

#include "Conflicts/Import/CallSites.h"

#include <algorithm>

namespace mlir::swz::ptx {

static CallSites::Position getPosition(const SourceLine &line) {
  return {line.file, line.line, line.column};
}

/// The frames of `line`, from the innermost.
static SmallVector<unsigned> listFrames(ArrayRef<SourceLine> lines,
                                        unsigned line) {
  // Templates are inlined some tens deep. The limit keeps the work linear.
  constexpr size_t kMaxFrames = 64;
  SmallVector<unsigned> frames;
  for (; line && frames.size() < kMaxFrames; line = lines[line].inlinedAt)
    frames.push_back(line);
  return frames;
}

void CallSites::Callers::add(std::vector<SourceLine> &lines, unsigned line) {
  constexpr size_t kMaxCandidates = 16;
  auto isSamePosition = [&](unsigned a, unsigned b) {
    return getPosition(lines[a]) == getPosition(lines[b]) &&
           lines[a].fileName == lines[b].fileName;
  };
  auto isSameFrame = [&](unsigned a, unsigned b) {
    return isSamePosition(a, b) && lines[a].candidates == lines[b].candidates;
  };
  SmallVector<unsigned> others = listFrames(lines, line);
  for (unsigned candidate : candidates)
    if (SmallVector<unsigned> frames = listFrames(lines, candidate);
        std::equal(frames.begin(), frames.end(), others.begin(), others.end(),
                   isSameFrame))
      return;
  if (candidates.size() <= kMaxCandidates)
    candidates.push_back(line);
  if (!common) {
    common = line;
    return;
  }
  // Keep the innermost and the outermost frames that both chains have.
  SmallVector<unsigned> frames = listFrames(lines, common);
  auto [inner, otherInner] =
      std::mismatch(frames.begin(), frames.end(), others.begin(), others.end(),
                    isSamePosition);
  frames.erase(inner,
               std::mismatch(frames.rbegin(), std::make_reverse_iterator(inner),
                             others.rbegin(),
                             std::make_reverse_iterator(otherInner),
                             isSamePosition)
                   .first.base());
  common = 0;
  for (unsigned index : llvm::reverse(frames)) {
    const SourceLine &frame = lines[index];
    unsigned caller = std::exchange(common, lines.size());
    lines.push_back(
        {frame.file, frame.line, frame.column, caller, frame.fileName});
  }
  if (candidates.size() <= kMaxCandidates)
    lines[common].candidates = candidates;
}

unsigned CallSites::findCaller(std::vector<SourceLine> &lines, Position site,
                               StringRef callee, size_t instruction) {
  Callers &known = callers[{site, callee}];
  if (lastLine && lastInstruction == instruction &&
      getPosition(lines[lastLine]) == site) {
    known.add(lines, lastLine);
    return lastLine;
  }
  if (known.common)
    return known.common;
  // Any earlier line at this position may be the caller.
  Callers &any = callers[{site, ""}];
  for (unsigned line : std::exchange(linesByPosition[site], {}))
    any.add(lines, line);
  if (!any.common) {
    auto [file, line, column] = site;
    lines.push_back({file, line, column});
    any.add(lines, lines.size() - 1);
  }
  known = any;
  return known.common;
}

void CallSites::add(const SourceLine &line, unsigned index,
                    size_t instruction) {
  linesByPosition[getPosition(line)].push_back(index);
  lastLine = index;
  lastInstruction = instruction;
}

} // namespace mlir::swz::ptx
