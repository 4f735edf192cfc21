//===- CExpression.cpp - A layout as C source -----------------------------===//

#include "Notation/CExpression.h"

#include "Layout/AddressBuilder.h"

using namespace llvm;

namespace mlir::swz {

namespace {

/// C source for an integer. Parentheses go around every operand that is not a
/// name, a number or, in a sum, a product or another sum.
struct CExpr {
  explicit CExpr(int64_t value) : text(std::to_string(value)) {}
  CExpr(std::string text, StringRef op) : text(std::move(text)), op(op) {}

  static CExpr combine(const CExpr &lhs, StringRef op, const CExpr &rhs,
                       StringRef neutral) {
    if (rhs.text == neutral)
      return lhs;
    auto operand = [&](const CExpr &e) {
      bool bare = e.op.empty() || (op == "+" && (e.op == "*" || e.op == "+")) ||
                  (op == "^" && e.op == "^");
      return bare ? e.text : "(" + e.text + ")";
    };
    return {operand(lhs) + " " + op.str() + " " + operand(rhs), op};
  }
  CExpr operator+(const CExpr &e) const { return combine(*this, "+", e, "0"); }
  CExpr operator*(const CExpr &e) const { return combine(*this, "*", e, "1"); }
  CExpr operator/(const CExpr &e) const { return combine(*this, "/", e, "1"); }
  CExpr operator%(const CExpr &e) const { return combine(*this, "%", e, ""); }
  CExpr operator^(const CExpr &e) const { return combine(*this, "^", e, "0"); }
  CExpr operator&(const CExpr &e) const { return combine(*this, "&", e, ""); }
  CExpr operator<<(const CExpr &e) const {
    return combine(*this, "<<", e, "0");
  }
  CExpr operator>>(const CExpr &e) const {
    return combine(*this, ">>", e, "0");
  }

  std::string text;
  StringRef op;
};

} // namespace

std::string getCExpression(const Layout &layout) {
  size_t rank = layout.getShape().size();
  SmallVector<CExpr, 4> names;
  for (size_t dim = 0; dim < rank; ++dim)
    names.emplace_back(rank == 1   ? "i"
                       : rank == 2 ? (dim ? "col" : "row")
                                   : "i" + std::to_string(dim),
                       "");
  return AddressBuilder<CExpr>(layout).fromCoordinates(names).text;
}

} // namespace mlir::swz
