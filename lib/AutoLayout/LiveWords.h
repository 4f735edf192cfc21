//===- LiveWords.h - How many registers values take at once -----*- C++ -*-===//

#ifndef SWZ_LIB_AUTOLAYOUT_LIVEWORDS_H
#define SWZ_LIB_AUTOLAYOUT_LIVEWORDS_H

#include "mlir/IR/Operation.h"

namespace mlir::swz {

/// The 32-bit registers that one value of `type` takes.
int64_t countWords(Type type);

/// The most words that are live at once in `kernel`, private arrays included.
double countLiveWords(Operation *kernel);

/// The same for the results of `loads` alone, which are ops in `kernel`.
double countLiveWords(Operation *kernel, ArrayRef<Operation *> loads);

} // namespace mlir::swz

#endif // SWZ_LIB_AUTOLAYOUT_LIVEWORDS_H
