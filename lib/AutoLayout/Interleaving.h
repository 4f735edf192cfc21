//===- Interleaving.h - Which buffers to interleave -------------*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_INTERLEAVING_H
#define SWZ_LIB_AUTOLAYOUT_INTERLEAVING_H

#include "AutoLayout/Choice.h"
#include "AutoLayout/Records.h"

namespace mlir::swz {

struct Interleaving {
  RecordArray records;
  SmallVector<StringRef> names;
  /// The wavefronts of the buffers as they are, and interleaved under the best
  /// layout of the records.
  double before = 0, after = 0;
  /// That layout, or "none".
  std::string layout;

  /// For a remark: the buffers by their names.
  std::string describeBuffers() const;
};

/// The buffers that are faster as the fields of one array than under the
/// layouts of `chosen`, which is the choice for `top` from `traced` and
/// `options`.
std::vector<Interleaving> chooseInterleavings(Operation *top,
                                              TracedModule &traced,
                                              const ModuleChoice &chosen,
                                              const ChoiceOptions &options);

/// Interleaves the buffers in the module that they were chosen for, or in the
/// copy that `mapping` leads to. Returns the arrays of records.
SmallVector<Value> interleave(ArrayRef<Interleaving> all,
                              const IRMapping &mapping);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_INTERLEAVING_H
