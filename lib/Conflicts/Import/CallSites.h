//===- CallSites.h - The callers of inlined code ----------------*- C++ -*-===//
//
// A `.loc` names only its direct caller. The compiler writes the caller's own
// `.loc` before it, but only the first time:
//
//     .loc 1 11 5
//     .loc 1 3 9, function_name $outer, inlined_at 1 11 5
//     .loc 1 1 7, function_name $inner, inlined_at 1 3 9
//     ...
//     .loc 1 1 7, function_name $inner, inlined_at 1 3 9
//
// If line 12 has called `outer` in between, the last `.loc` can stem from line
// 11 or 12. Its chain then keeps only the frames that hold in both cases, and
// lists the two whole chains as candidates.
//
//===----------------------------------------------------------------------===//

#ifndef SWZ_LIB_CONFLICTS_IMPORT_CALLSITES_H
#define SWZ_LIB_CONFLICTS_IMPORT_CALLSITES_H

#include "Conflicts/Import/Syntax.h"

#include <tuple>

namespace mlir::swz::ptx {

/// Resolves the `inlined_at` of each `.loc` in one function. Lines are indices
/// into `lines`, where 0 stands for none.
class CallSites {
public:
  /// A file's number, a line and a column.
  using Position = std::tuple<int64_t, unsigned, unsigned>;

  /// The line at `site` into which `callee` was inlined. `instruction` is the
  /// number of the instruction that the `.loc` comes before.
  unsigned findCaller(std::vector<SourceLine> &lines, Position site,
                      StringRef callee, size_t instruction);

  /// Notes that a `.loc` before `instruction` stands for `line`, which has this
  /// `index`.
  void add(const SourceLine &line, unsigned index, size_t instruction);

private:
  /// The call chains in which a position has called a function.
  struct Callers {
    void add(std::vector<SourceLine> &lines, unsigned line);

    std::vector<unsigned> candidates;
    /// The line that stands for all of them.
    unsigned common = 0;
  };

  std::map<std::pair<Position, StringRef>, Callers> callers;
  std::map<Position, std::vector<unsigned>> linesByPosition;
  unsigned lastLine = 0;
  size_t lastInstruction = 0;
};

} // namespace mlir::swz::ptx

#endif // SWZ_LIB_CONFLICTS_IMPORT_CALLSITES_H
