//===- RequestJson.h - Requests inside larger JSON objects ------*- C++ -*-===//

#ifndef SWZ_LIB_NOTATION_REQUESTJSON_H
#define SWZ_LIB_NOTATION_REQUESTJSON_H

#include "Layout/Json.h"
#include "swz/Layout/BankModel.h"

namespace mlir::swz {

/// The fields that `parseRequest` reads.
llvm::json::Object toJsonObject(const WarpRequest &request);

/// Adds `ways` to the current JSON object, and `bank` and `lanes` if there is a
/// conflict.
void writeConflict(llvm::json::OStream &out, const RequestCost &cost);

} // namespace mlir::swz

#endif // SWZ_LIB_NOTATION_REQUESTJSON_H
