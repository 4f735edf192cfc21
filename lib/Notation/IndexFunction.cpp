//===- IndexFunction.cpp - Reading a function of indices ------------------===//

#include "swz/Notation/IndexFunction.h"

#include "Notation/TileLimits.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace mlir::swz {

namespace {

using FunctionOp = IndexFunction::Op;

struct BinaryOperator {
  StringLiteral token;
  FunctionOp op;
  /// Higher levels bind more tightly.
  int level;
};

/// Each `parse` method returns the node that it has read. After a problem,
/// they read nothing more.
class FunctionParser {
public:
  explicit FunctionParser(StringRef text) : rest(text) {}
  Expected<std::vector<IndexFunction::Node>> parse(size_t rank);

private:
  size_t parseConditional();
  size_t parseBinary(int level);
  size_t parseUnary();
  size_t add(FunctionOp op, std::array<size_t, 3> operands, int64_t number = 0);

  StringRef peekWord();
  bool accept(StringRef token);
  void expect(StringRef token);
  void complain(const Twine &wanted);

  StringRef rest;
  std::string problem;
  int depth = 0;
  SmallVector<StringRef> indices;
  std::vector<IndexFunction::Node> nodes;
};

} // namespace

static constexpr size_t kMaxFunctionNodes = 1024;
static constexpr int kComparisonLevel = 0, kUnaryLevel = 7;
/// A token comes before those that it starts with.
static constexpr std::array<BinaryOperator, 16> kBinaryOperators = {{
    {"<<", FunctionOp::ShiftLeft, 4},
    {">>", FunctionOp::ShiftRight, 4},
    {"==", FunctionOp::Equal, 0},
    {"!=", FunctionOp::NotEqual, 0},
    {"<=", FunctionOp::LessEqual, 0},
    {">=", FunctionOp::GreaterEqual, 0},
    {"<", FunctionOp::Less, 0},
    {">", FunctionOp::Greater, 0},
    {"|", FunctionOp::Or, 1},
    {"^", FunctionOp::Xor, 2},
    {"&", FunctionOp::And, 3},
    {"+", FunctionOp::Add, 5},
    {"-", FunctionOp::Subtract, 5},
    {"*", FunctionOp::Multiply, 6},
    {"//", FunctionOp::FloorDivide, 6},
    {"%", FunctionOp::Modulo, 6},
}};

StringRef FunctionParser::peekWord() {
  rest = rest.ltrim();
  return rest.take_while([](char c) { return isAlnum(c) || c == '_'; });
}

bool FunctionParser::accept(StringRef token) {
  StringRef word = peekWord();
  return (word.empty() || word == token) && rest.consume_front(token);
}

void FunctionParser::complain(const Twine &wanted) {
  constexpr size_t kQuoted = 20;
  if (problem.empty())
    problem =
        formatv("expected {0} at {1}", wanted.str(),
                rest.empty() ? "the function's end"
                             : ("'" + rest.take_front(kQuoted) + "'").str());
  rest = "";
}

void FunctionParser::expect(StringRef token) {
  if (!accept(token))
    complain("'" + token + "'");
}

size_t FunctionParser::add(FunctionOp op, std::array<size_t, 3> operands,
                           int64_t number) {
  if (nodes.size() == kMaxFunctionNodes)
    complain("no more than " + Twine(kMaxFunctionNodes) + " terms");
  nodes.push_back({op, operands, number});
  return nodes.size() - 1;
}

size_t FunctionParser::parseUnary() {
  constexpr int kMaxDepth = 200;
  SaveAndRestore deeper(depth, depth + 1);
  if (depth > kMaxDepth)
    complain("less nesting");
  if (accept("(")) {
    size_t inner = parseConditional();
    expect(")");
    return inner;
  }
  // `-x` is `0 - x`, and `~x` is `-1 - x`.
  if (bool negates = accept("-"); negates || accept("~")) {
    size_t minuend = add(FunctionOp::Number, {}, negates ? 0 : -1);
    return add(FunctionOp::Subtract, {minuend, parseUnary()});
  }
  StringRef word = peekWord();
  int64_t number = find(indices, word) - indices.begin();
  bool isIndex = is_contained(indices, word);
  // A leading 0 is no sign of an octal number in Python.
  if (!isIndex && word.getAsInteger(all_of(word, isDigit) ? 10 : 0, number))
    complain("an index, a number or '('");
  rest.consume_front(word);
  return add(isIndex ? FunctionOp::Index : FunctionOp::Number, {}, number);
}

size_t FunctionParser::parseBinary(int level) {
  if (level == kUnaryLevel)
    return parseUnary();
  size_t result = parseBinary(level + 1);
  for (bool isFirst = true;; isFirst = false) {
    rest = rest.ltrim();
    const auto *next = find_if(kBinaryOperators, [&](const BinaryOperator &op) {
      return rest.starts_with(op.token);
    });
    if (next == kBinaryOperators.end() || next->level != level)
      return result;
    if (level == kComparisonLevel && !isFirst)
      complain("no chain of comparisons");
    rest.consume_front(next->token);
    result = add(next->op, {result, parseBinary(level + 1)});
  }
}

size_t FunctionParser::parseConditional() {
  size_t first = parseBinary(kComparisonLevel);
  if (!accept("if"))
    return first;
  size_t condition = parseBinary(kComparisonLevel);
  expect("else");
  return add(FunctionOp::Select, {first, parseConditional(), condition});
}

Expected<std::vector<IndexFunction::Node>> FunctionParser::parse(size_t rank) {
  expect("lambda");
  do {
    StringRef name = peekWord();
    if (name.empty() || isDigit(name.front()) || is_contained(indices, name))
      complain("a new name for an index");
    rest.consume_front(indices.emplace_back(name));
  } while (accept(","));
  expect(":");
  parseConditional();
  if (!rest.ltrim().empty())
    complain("an integer operator");
  if (!problem.empty())
    return fail("{0}", problem);
  if (indices.size() != rank)
    return fail("the function takes {0} indices, but the tile has {1}",
                indices.size(), rank);
  return std::move(nodes);
}

/// Empty if the result is undefined, or does not fit.
static std::optional<int64_t> evaluateNode(FunctionOp op, int64_t a, int64_t b,
                                           int64_t condition) {
  constexpr int64_t kMaxShift = 62;
  bool canDivide = b && (a != INT64_MIN || b != -1);
  bool canShift = b >= 0 && b <= kMaxShift;
  switch (op) {
  case FunctionOp::Equal:
    return a == b;
  case FunctionOp::NotEqual:
    return a != b;
  case FunctionOp::Less:
    return a < b;
  case FunctionOp::LessEqual:
    return a <= b;
  case FunctionOp::Greater:
    return a > b;
  case FunctionOp::GreaterEqual:
    return a >= b;
  case FunctionOp::Or:
    return a | b;
  case FunctionOp::Xor:
    return a ^ b;
  case FunctionOp::And:
    return a & b;
  case FunctionOp::ShiftLeft:
    return canShift ? checkedMul(a, int64_t{1} << b) : std::nullopt;
  case FunctionOp::ShiftRight:
    return canShift ? std::optional(a >> b) : std::nullopt;
  case FunctionOp::Add:
    return checkedAdd(a, b);
  case FunctionOp::Subtract:
    return checkedSub(a, b);
  case FunctionOp::Multiply:
    return checkedMul(a, b);
  case FunctionOp::FloorDivide:
    return canDivide ? std::optional(divideFloorSigned(a, b)) : std::nullopt;
  case FunctionOp::Modulo:
    if (!canDivide)
      return std::nullopt;
    return a % b && (a < 0) != (b < 0) ? a % b + b : a % b;
  case FunctionOp::Select:
    return condition ? a : b;
  case FunctionOp::Number:
  case FunctionOp::Index:
    break;
  }
  llvm_unreachable("numbers and indices have no operands");
}

bool IndexFunction::isOne(StringRef text) {
  return text.ltrim().starts_with("lambda");
}

Expected<IndexFunction> IndexFunction::parse(StringRef text,
                                             ArrayRef<int64_t> shape) {
  IndexFunction function;
  int64_t elements = 0;
  if (Error error = checkListable(shape).moveInto(elements))
    return error;
  if (Error error =
          FunctionParser(text).parse(shape.size()).moveInto(function.nodes))
    return error;
  std::vector<int64_t> values(function.nodes.size()), indices(shape.size());
  for (int64_t number : seq(elements)) {
    for (size_t dim : reverse(seq(shape.size()))) {
      indices[dim] = number % shape[dim];
      number /= shape[dim];
    }
    for (auto [node, value] : zip(function.nodes, values)) {
      auto [a, b, condition] = node.operands;
      std::optional<int64_t> result = node.number;
      if (node.op == Op::Index)
        result = indices[node.number];
      else if (node.op != Op::Number)
        result = evaluateNode(node.op, values[a], values[b], values[condition]);
      if (!result)
        return fail("for the element [{0}], the function divides by zero, or "
                    "shifts by a negative number or beyond 64 bits",
                    iterator_range(indices));
      value = *result;
      node.least = std::min(node.least, value);
      node.most = std::max(node.most, value);
    }
    function.offsets.push_back(values.back());
  }
  if (Error error = checkOffsets(shape, function.offsets))
    return error;
  return function;
}

int64_t IndexFunction::getChunk() const {
  uint64_t chunk = MinAlign(offsets.size(), 0);
  // Each run of consecutive offsets must start on a chunk, in both orders.
  for (auto [number, offset] : enumerate(offsets))
    if (!number || offset != offsets[number - 1] + 1)
      chunk = MinAlign(chunk, number | offset);
  return static_cast<int64_t>(chunk);
}

} // namespace mlir::swz
