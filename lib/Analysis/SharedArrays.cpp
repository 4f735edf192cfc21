//===- SharedArrays.cpp - Where pointers to shared memory lead ------------===//

#include "Analysis/SharedArrays.h"

#include "Analysis/Arithmetic/TypeSizes.h"
#include "Layout/Hardware.h"

namespace mlir::swz {

SharedArrays::SharedArrays(Operation *kernel) {
  Operation *module = SymbolTable::getNearestSymbolTable(kernel);
  int64_t end = kFirstSharedAddress;
  for (bool isPool : {false, true})
    for (auto global : module->getRegion(0).getOps<LLVM::GlobalOp>()) {
      if (global.getAddrSpace() != kSharedSpace)
        continue;
      auto [bytes, alignment] = TypeSize::get(global.getType());
      if (isPool != !bytes)
        continue;
      auto address = static_cast<int64_t>(
          llvm::alignTo(end, global.getAlignment().value_or(alignment)));
      byName[global.getSymNameAttr()] = arrays.size();
      arrays.push_back({global, address, bytes});
      end = address + bytes;
    }
}

const SharedArrays::Array *SharedArrays::find(StringAttr name) const {
  auto found = byName.find(name);
  return found == byName.end() ? nullptr : &arrays[found->second];
}

const SharedArrays::Array *SharedArrays::find(int64_t address) const {
  const Array *after = llvm::partition_point(
      arrays, [&](const Array &array) { return array.address <= address; });
  if (after == arrays.begin())
    return nullptr;
  const Array *array = std::prev(after);
  return address - array->address <
                 (array->bytes ? array->bytes : kMaxSharedBytes)
             ? array
             : nullptr;
}

} // namespace mlir::swz
