//===- SwzAttrs.td - Encodings -----------------------------*- tablegen -*-===//

#ifndef SWZ_IR_SWZATTRS_TD
#define SWZ_IR_SWZATTRS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "swz/IR/SwzDialect.td"

class Swz_Encoding<string name, string keyword>
    : AttrDef<Swz_Dialect, name, [
        DeclareAttrInterfaceMethods<MemRefLayoutAttrInterface,
            ["isIdentity", "verifyLayout", "getStridesAndOffset"]>]> {
  let mnemonic = keyword;
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def Swz_SharedAttr : Swz_Encoding<"Shared", "shared"> {
  let summary = "Triton's swizzled shared-memory encoding";
  let description = [{
    `order` lists the dimensions, fastest first. With `c` the index in
    `order[0]` (extent `C`) and `r` the index in `order[1]` (extent `R`):

    ```text
    mask   = (vec * ((r / perPhase) % maxPhase)) % C
    offset = outer * R * C + r * C + (c ^ mask)
    ```

    `vec`, `perPhase` and `maxPhase` are powers of two. `C` is static, and is a
    power of two or a multiple of `vec * maxPhase`. The phase restarts in each
    outer slice, and rank 1 is the identity.

    With `hasLeadingOffset = true` each slice is stored as column panels
    `T = vec * maxPhase` wide, as TMA and wgmma need:
    `offset = outer * R * C + (c / T) * R * T + r * T + ((c % T) ^ mask)`.

    The braces are optional, and the keys can come in any order.

    ```mlir
    !tile = memref<32x32xf32, #swz.shared<{vec = 1, perPhase = 1, maxPhase = 32, order = [1, 0]}>>
    ```
  }];
  let parameters = (ins "int64_t":$vec, "int64_t":$perPhase,
                        "int64_t":$maxPhase,
                        ArrayRefParameter<"int64_t">:$order,
                        "bool":$hasLeadingOffset);
  let extraClassDeclaration = [{
    SharedParams getEncoding() const;
  }];
}

def Swz_XorAttr : Swz_Encoding<"Xor", "xor"> {
  let summary = "An invertible XOR of the bits of the row-major offset";
  let description = [{
    Basis `i` is the physical offset of logical offset `1 << i`. Any other
    offset goes to the XOR of its bits' bases, and bits past the last basis stay
    in place. CuTe's `Swizzle<B, M, S>` on element offsets is a short form.

    The number of elements must be a multiple of the smallest power of two that
    covers every bit the map changes.

    ```mlir
    !flat = memref<512xf32, #swz.xor<Swizzle<4, 0, 5>>>
    !patches = memref<32x32xf32, #swz.xor<bases = [1, 2, 4, 8, 16, 36, 72, 144, 257, 514]>>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$bases);
  let extraClassDeclaration = [{
    XorMap getEncoding() const;
  }];
}

#endif // SWZ_IR_SWZATTRS_TD
