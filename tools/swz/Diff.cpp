//===- Diff.cpp - Edits within lines, as a unified diff -------------------===//

#include "Diff.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::StringRef;

namespace mlir::swz {

/// The lines of `text`, each with its newline.
static llvm::SmallVector<StringRef> splitKeepingNewlines(StringRef text) {
  llvm::SmallVector<StringRef> lines;
  for (; !text.empty(); text = text.drop_front(lines.back().size()))
    lines.push_back(text.take_front(text.split('\n').first.size() + 1));
  return lines;
}

void printUnifiedDiff(llvm::raw_ostream &os, StringRef name, StringRef before,
                      StringRef after) {
  constexpr size_t kContext = 3;
  auto old = splitKeepingNewlines(before), now = splitKeepingNewlines(after);
  llvm::SmallVector<std::pair<size_t, size_t>> hunks;
  for (size_t line : llvm::seq(old.size())) {
    if (old[line] == now[line])
      continue;
    if (size_t first = line - std::min(line, kContext);
        hunks.empty() || hunks.back().second < first)
      hunks.emplace_back(first, first);
    hunks.back().second = std::min(line + kContext + 1, old.size());
  }
  // A tab ends a name that has spaces.
  if (!hunks.empty())
    os << llvm::formatv("--- {0}{1}\n+++ {0}{1}\n", name,
                        name.contains(' ') ? "\t" : "");
  auto print = [&](char mark, StringRef line) {
    os << mark << line
       << (line.ends_with("\n") ? "" : "\n\\ No newline at end of file\n");
  };
  for (auto [first, end] : hunks) {
    os << llvm::formatv("@@ -{0},{1} +{0},{1} @@\n", first + 1, end - first);
    for (size_t line : llvm::seq(first, end)) {
      print(old[line] == now[line] ? ' ' : '-', old[line]);
      if (old[line] != now[line])
        print('+', now[line]);
    }
  }
}

} // namespace mlir::swz
