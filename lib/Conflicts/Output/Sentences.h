//===- Sentences.h - Wording that the formats share -------------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_OUTPUT_SENTENCES_H
#define SWZ_LIB_CONFLICTS_OUTPUT_SENTENCES_H

#include "swz/Conflicts/Report.h"

namespace mlir::swz {

/// "32-way conflict: lanes 0-31 in bank 0", or "no conflict".
std::string describeWorst(const AccessReport &access);

/// The attribute of `layout`, and the bytes that it adds.
std::string describeEncoding(const SuggestedLayout &layout);

/// What to change about `buffer`, as sentences.
std::vector<std::string> listAdvice(const BufferReport &buffer);

/// What the total of `kernel` is for, as sentences.
std::vector<std::string> listNotes(const KernelReport &kernel);

} // namespace mlir::swz

#endif // SWZ_LIB_CONFLICTS_OUTPUT_SENTENCES_H
