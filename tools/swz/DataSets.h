//===- DataSets.h - The random data of swz verify ---------------*- C++ -*-===//

#ifndef SWZ_TOOLS_SWZ_DATASETS_H
#define SWZ_TOOLS_SWZ_DATASETS_H

#include "RandomArguments.h"

namespace mlir::swz {

/// Whether how often a loop of `module` runs may depend on what it loads.
bool mayLoopOnData(ModuleOp module);

/// Whether `module` adds floats atomically, and so in no fixed order.
bool hasFloatAtomics(ModuleOp module);

/// What limits the data that two kernels can be compared on.
struct DataLimits {
  /// Whether the CPU device tries the data first. Only it survives an index
  /// that is out of bounds.
  bool isChecked;
  bool mayLoopOnData;
  /// Whether two right kernels may round differently, unless sums are exact.
  bool needsExactSums;
};

/// The data to try, in order, until a kernel runs on it. Wide data uses as many
/// bits as it can. In narrow data ties are common, roots and logarithms are
/// defined, and sizes differ from each other.
SmallVector<RandomData> listWideData(const DataLimits &limits, unsigned seed,
                                     int64_t size);
SmallVector<RandomData> listNarrowData(const DataLimits &limits, unsigned seed,
                                       int64_t size);

} // namespace mlir::swz

#endif // SWZ_TOOLS_SWZ_DATASETS_H
