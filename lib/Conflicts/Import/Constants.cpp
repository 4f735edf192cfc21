//===- Constants.cpp - The constant expressions of PTX --------------------===//
//
// They have C's operators, on 64 bits. Unlike in C, `%` and `~` take their
// operands as unsigned, and `?:` keeps the type of the side that it picks.
//
//===----------------------------------------------------------------------===//

#include "Conflicts/Import/Constants.h"

#include "swz/Layout/BankModel.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::swz::ptx {

namespace {

class ConstantParser {
public:
  struct Integer {
    uint64_t bits = 0;
    bool isUnsigned = false;
  };

  explicit ConstantParser(Lexer &lexer) : lexer(lexer) {}

  Integer parseUnary();
  /// Parses all that follows the expression's first operand, `lhs`.
  Integer parseRest(Integer lhs);

  /// The width of the last float, or 0 if there was none.
  unsigned floatBits = 0;
  /// Whether the expression is more than one number, or has a decimal float.
  bool isComputed = false;

private:
  Integer parseNumber();
  Integer parseBinary(Integer lhs, int lowest);
  Integer compute(StringRef op, Integer lhs, Integer rhs, TextLocation where);
  Integer parseNested(function_ref<Integer()> parse);

  Lexer &lexer;
  int depth = 0;
};

} // namespace

using Integer = ConstantParser::Integer;

/// How tightly the binary operator `op` binds, or 0 if it is none.
static int getPrecedence(StringRef op) {
  static constexpr std::array<std::array<StringRef, 4>, 10> kLevels = {
      {{"||"},
       {"&&"},
       {"|"},
       {"^"},
       {"&"},
       {"==", "!="},
       {"<", ">", "<=", ">="},
       {"<<", ">>"},
       {"+", "-"},
       {"*", "/", "%"}}};
  for (auto [level, ops] : llvm::enumerate(kLevels))
    if (!op.empty() && llvm::is_contained(ops, op))
      return static_cast<int>(level) + 1;
  return 0;
}

Integer ConstantParser::parseNested(function_ref<Integer()> parse) {
  constexpr int kMaxDepth = 64;
  isComputed = true;
  if (depth == kMaxDepth) {
    lexer.reject("this expression is nested deeper than the limit of " +
                 Twine(kMaxDepth));
    return {};
  }
  ++depth;
  Integer result = parse();
  --depth;
  return result;
}

Integer ConstantParser::parseNumber() {
  StringRef text = lexer.peek();
  if (text.starts_with_insensitive("0f")) {
    floatBits = 32;
  } else if (text.starts_with_insensitive("0d") || text.contains('.')) {
    floatBits = 64;
    isComputed |= text.contains('.');
  }
  int64_t number = lexer.takeNumber("an operand");
  return {static_cast<uint64_t>(number), number < 0 || text.ends_with("U")};
}

Integer ConstantParser::parseUnary() {
  auto parseOperand = [&] { return parseNested([&] { return parseUnary(); }); };
  if (lexer.accept("WARP_SZ"))
    return {kWarpLanes};
  if (lexer.accept("+"))
    return parseOperand();
  if (lexer.accept("!"))
    return {!parseOperand().bits};
  if (lexer.accept("~"))
    return {~parseOperand().bits, true};
  if (lexer.accept("-")) {
    Integer operand = parseOperand();
    return {-operand.bits, operand.isUnsigned};
  }
  if (!lexer.accept("("))
    return parseNumber();
  if (lexer.peek() == ".s64" || lexer.peek() == ".u64") {
    bool isUnsigned = lexer.take() == ".u64";
    lexer.expect(")");
    return {parseOperand().bits, isUnsigned};
  }
  Integer inner = parseNested([&] { return parseRest(parseUnary()); });
  lexer.expect(")");
  return inner;
}

Integer ConstantParser::compute(StringRef op, Integer lhs, Integer rhs,
                                TextLocation where) {
  bool isUnsigned = lhs.isUnsigned || rhs.isUnsigned;
  APInt left(64, lhs.bits), right(64, rhs.bits);
  if (op == "/" || op == "%") {
    if (!rhs.bits && !floatBits)
      lexer.reject("this constant divides by zero", where);
    if (!rhs.bits)
      return {};
    if (op == "%")
      return {lhs.bits % rhs.bits, true};
    return {(isUnsigned ? left.udiv(right) : left.sdiv(right)).getZExtValue(),
            isUnsigned};
  }
  unsigned count = rhs.bits % 64;
  bool isLess = isUnsigned ? left.ult(right) : left.slt(right);
  bool isEqual = left == right;
  return llvm::StringSwitch<Integer>(op)
      .Case("*", {lhs.bits * rhs.bits, isUnsigned})
      .Case("+", {lhs.bits + rhs.bits, isUnsigned})
      .Case("-", {lhs.bits - rhs.bits, isUnsigned})
      .Case("&", {lhs.bits & rhs.bits, isUnsigned})
      .Case("^", {lhs.bits ^ rhs.bits, isUnsigned})
      .Case("|", {lhs.bits | rhs.bits, isUnsigned})
      .Case("<<", {lhs.bits << count, lhs.isUnsigned})
      .Case(">>", {(lhs.isUnsigned ? left.lshr(count) : left.ashr(count))
                       .getZExtValue(),
                   lhs.isUnsigned})
      .Case("<", {isLess})
      .Case("<=", {isLess || isEqual})
      .Case(">", {!isLess && !isEqual})
      .Case(">=", {!isLess})
      .Case("==", {isEqual})
      .Case("!=", {!isEqual})
      .Case("&&", {lhs.bits && rhs.bits})
      .Default({lhs.bits || rhs.bits});
}

/// Applies to `lhs` the operators whose precedence is at least `lowest`.
Integer ConstantParser::parseBinary(Integer lhs, int lowest) {
  while (getPrecedence(lexer.peek()) >= lowest) {
    isComputed = true;
    TextLocation where = lexer.getLocation();
    StringRef op = lexer.take();
    Integer rhs = parseBinary(parseUnary(), getPrecedence(op) + 1);
    lhs = compute(op, lhs, rhs, where);
  }
  return lhs;
}

Integer ConstantParser::parseRest(Integer lhs) {
  lhs = parseBinary(lhs, 1);
  if (!lexer.accept("?"))
    return lhs;
  auto parseSide = [&] { return parseRest(parseUnary()); };
  Integer ifTrue = parseNested(parseSide);
  lexer.expect(":");
  Integer ifFalse = parseNested(parseSide);
  return lhs.bits ? ifTrue : ifFalse;
}

bool startsConstant(const Lexer &lexer) {
  return lexer.getKind() != Lexer::Kind::Word || lexer.peek() == "WARP_SZ";
}

Operand parseConstant(Lexer &lexer, bool isAfterNot) {
  ConstantParser parser(lexer);
  Integer first = parser.parseUnary();
  Integer result = parser.parseRest(isAfterNot ? Integer{!first.bits} : first);
  if (parser.floatBits && (parser.isComputed || isAfterNot))
    return {Operand::Kind::Name, false, 0, 0, "a floating-point constant"};
  return {Operand::Kind::Constant, false, parser.floatBits,
          static_cast<int64_t>(result.bits)};
}

} // namespace mlir::swz::ptx
