//===- PackedAdds.cpp - Keeping ptxas from dropping a constant ------------===//

#include "Target/Serializer/PackedAdds.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace mlir::swz {

std::string splitPackedAdds(llvm::StringRef ptx) {
  llvm::Regex add("^\tadd\\.[su]16x2 \t(%r[0-9]+), (%r[0-9]+), (%r[0-9]+);$");
  std::string result;
  for (llvm::StringRef line : llvm::split(ptx, '\n')) {
    if (line.contains("16x2"))
      result += add.sub(
          "\t{ .reg .b16 %half<4>; mov.b32 {%half0, %half1}, \\2; mov.b32 "
          "{%half2, %half3}, \\3; "
          "add.s16 %half0, %half0, %half2; add.s16 %half1, %half1, %half3; "
          "mov.b32 \\1, {%half0, %half1}; }",
          line);
    else
      result += line;
    result += '\n';
  }
  result.pop_back();
  return result;
}

} // namespace mlir::swz
