//===- Page.h - A self-contained web page -----------------------*- C++ -*-===//

#ifndef SWZ_LIB_NOTATION_PAGE_PAGE_H
#define SWZ_LIB_NOTATION_PAGE_PAGE_H

#include "swz/Layout/BankModel.h"
#include "llvm/Support/JSON.h"

namespace mlir::swz {

/// A page that loads nothing else. It runs `banks.js` and then `script`, which
/// build all that is shown from `data`. That gets `title` and `model` as
/// fields.
std::string makePage(llvm::StringRef title, const BankModel &model,
                     llvm::json::Object data, llvm::StringRef script);

} // namespace mlir::swz

#endif // SWZ_LIB_NOTATION_PAGE_PAGE_H
