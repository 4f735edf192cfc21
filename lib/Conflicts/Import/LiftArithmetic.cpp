//===- LiftArithmetic.cpp - Integer instructions --------------------------===//

#include "Conflicts/Import/Lifter.h"

#include "Layout/Hardware.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::swz::ptx {

using Predicate = arith::CmpIPredicate;

/// Lifts an instruction on floats as inline PTX on their bits.
void Lifter::liftFloat() {
  SmallVector<Value> inputs;
  for (size_t index = 1; index < step->instruction->operands.size(); ++index) {
    // `ptxas` converts an integer that stands for a float.
    const Operand &input = getOperand(index);
    if (input.kind == Operand::Kind::Constant && !input.number &&
        !getOpcode().getType().isInteger)
      return writeUnknown();
    inputs.push_back(read(index));
  }
  Operation *op = name(LLVM::InlineAsmOp::create(
      b, b.getI64Type(), inputs, getOpcode().text, "",
      /*has_side_effects=*/false, false, LLVM::TailCallKind::None, {}, {}));
  write(op->getResult(0));
}

/// `mov` also packs and unpacks a list, lowest part first.
void Lifter::liftMove() {
  unsigned bits = getOpcode().getType().bits;
  ArrayRef<Operand> results = getOperand(0).getElements();
  ArrayRef<Operand> inputs = getOperand(1).getElements();
  if (results.empty() || inputs.empty() || bits % results.size() ||
      bits % inputs.size())
    return reject("has the wrong number or kind of operands");
  if (getMoved(getOpcode()).second > 1) {
    if (results.size() != inputs.size())
      return writeUnknown();
    auto elements = llvm::map_to_vector(
        inputs, [&](const Operand &input) { return read(input, {bits}); });
    for (auto [result, element] : llvm::zip(results, elements))
      write(result, element);
    return;
  }
  Value whole;
  for (auto [index, input] : llvm::enumerate(inputs)) {
    unsigned part = bits / inputs.size();
    Value value = convert(read(input, {part}), bits);
    whole = !index ? value
                   : make<arith::OrIOp>(
                         whole, apply<arith::ShLIOp>(
                                    value, static_cast<int64_t>(index * part)));
  }
  for (auto [index, result] : llvm::enumerate(results)) {
    unsigned part = bits / results.size();
    write(result, convert(index ? apply<arith::ShRUIOp>(
                                      whole, static_cast<int64_t>(index * part))
                                : whole,
                          part));
  }
}

/// `setp.lt.and.s32 p|q, a, b, c`, and `set`.
void Lifter::liftComparison() {
  const Opcode &opcode = getOpcode();
  StringRef relation = opcode.modifiers.front();
  bool isSigned = opcode.getType().isSigned;
  auto predicate = llvm::StringSwitch<std::optional<Predicate>>(relation)
                       .Case("eq", Predicate::eq)
                       .Case("ne", Predicate::ne)
                       .Case("lo", Predicate::ult)
                       .Case("ls", Predicate::ule)
                       .Case("hi", Predicate::ugt)
                       .Case("hs", Predicate::uge)
                       .Default(arith::symbolizeCmpIPredicate(
                           (isSigned ? "s" : "u") + relation.str()));
  if (!predicate)
    return writeUnknown();
  Value holds = make<arith::CmpIOp>(*predicate, read(1), read(2));
  Value other = opcode.has("and") || opcode.has("or") || opcode.has("xor")
                    ? read(getOperand(3), {1})
                    : Value();
  for (auto [index, result] : llvm::enumerate(getOperand(0).getElements())) {
    Value value = index ? apply<arith::XOrIOp>(holds, 1) : holds;
    if (other)
      value = opcode.has("and")  ? make<arith::AndIOp>(value, other)
              : opcode.has("or") ? make<arith::OrIOp>(value, other)
                                 : make<arith::XOrIOp>(value, other);
    write(result, value, /*isSigned=*/true);
  }
}

/// `mul` and `mad`, each `.lo`, `.hi` or `.wide`, and their forms on 24 bits.
Value Lifter::liftProduct() {
  const Opcode &opcode = getOpcode();
  auto [bits, isSigned, isInteger] = opcode.getType();
  constexpr unsigned kShortBits = 24;
  bool isShort = opcode.name.ends_with("24"), isHigh = opcode.has("hi");
  unsigned wide =
      opcode.has("wide") || isShort ? std::min(2 * bits, 64U) : bits;
  std::array factors = {read(1), read(2)};
  for (Value &factor : factors)
    factor =
        convert(isShort ? convert(factor, kShortBits) : factor, wide, isSigned);
  Value product =
      !isHigh || isShort ? make<arith::MulIOp>(factors[0], factors[1])
      : isSigned         ? make<arith::MulSIExtendedOp>(factors[0], factors[1])
                         : make<arith::MulUIExtendedOp>(factors[0], factors[1]);
  if (isShort)
    product = convert(
        apply<arith::ShRUIOp>(product, isHigh ? 2 * kShortBits - 32 : 0), bits);
  if (opcode.name.starts_with("mul"))
    return product;
  return make<arith::AddIOp>(product, read(getOperand(3), {getBits(product)}));
}

/// A count past the width shifts everything out, unlike in `arith`.
Value Lifter::liftShift() {
  const Opcode &opcode = getOpcode();
  auto [bits, isSigned, isInteger] = opcode.getType();
  if (opcode.name == "shf") {
    Value pair =
        make<arith::OrIOp>(convert(readWord(1), 64),
                           apply<arith::ShLIOp>(convert(readWord(2), 64), 32));
    Value count = convert(readWord(3), 64);
    count = opcode.has("clamp") ? apply<arith::MinUIOp>(count, 32)
                                : apply<arith::AndIOp>(count, 31);
    return convert(opcode.has("l") ? apply<arith::ShRUIOp>(
                                         make<arith::ShLIOp>(pair, count), 32)
                                   : make<arith::ShRUIOp>(pair, count),
                   32);
  }
  const Operand &given = getOperand(2);
  bool isSmall = given.kind == Operand::Kind::Constant &&
                 static_cast<uint64_t>(given.value) < bits;
  Value count =
      isSmall ? constant(given.value, bits)
              : convert(apply<arith::MinUIOp>(readWord(2), bits - 1), bits);
  bool isLeft = opcode.name == "shl";
  Value shifted = isLeft     ? make<arith::ShLIOp>(read(1), count)
                  : isSigned ? make<arith::ShRSIOp>(read(1), count)
                             : make<arith::ShRUIOp>(read(1), count);
  if (isSmall || (isSigned && !isLeft))
    return shifted;
  return make<arith::SelectOp>(
      make<arith::CmpIOp>(Predicate::ult, readWord(2), constant(bits, 32)),
      shifted, constant(0, bits));
}

/// `bfe`, `bfi`, `bmsk` and `szext`.
Value Lifter::liftBitField() {
  const Opcode &opcode = getOpcode();
  auto [bits, isSigned, isInteger] = opcode.getType();
  unsigned width = bits;
  auto fold = [&](auto tag, Value lhs, Value rhs) {
    return b.createOrFold<decltype(tag)>(lhs, rhs);
  };
  auto readCount = [&](size_t index, int64_t mask) {
    Value count = fold(arith::AndIOp(), read(getOperand(index), {width}),
                       constant(mask, width));
    return fold(arith::MinUIOp(), count, constant(width, width));
  };
  // Two shifts by half the count each, since one by the width is undefined.
  auto shift = [&](auto tag, Value value, Value count) {
    Value half = fold(arith::ShRUIOp(), count, constant(1, width));
    return fold(tag, fold(tag, value, half),
                fold(arith::SubIOp(), count, half));
  };
  bool isInsert = opcode.name == "bfi", isMask = opcode.name == "bmsk";
  bool isExtend = opcode.name == "szext";
  int64_t countBits = opcode.has("wrap")    ? bits - 1
                      : opcode.has("clamp") ? -1
                                            : UINT8_MAX;
  size_t lengthAt = isMask || isExtend ? 2 : isInsert ? 4 : 3;
  Value start =
      isExtend ? constant(0, bits) : readCount(lengthAt - 1, countBits);
  Value length = readCount(lengthAt, countBits);
  Value ones =
      fold(arith::XOrIOp(), shift(arith::ShLIOp(), constant(-1, bits), length),
           constant(-1, bits));
  if (isMask)
    return shift(arith::ShLIOp(), ones, start);
  if (isInsert) {
    Value hole = fold(arith::XOrIOp(), shift(arith::ShLIOp(), ones, start),
                      constant(-1, bits));
    return make<arith::OrIOp>(
        make<arith::AndIOp>(read(2), hole),
        shift(arith::ShLIOp(), make<arith::AndIOp>(read(1), ones), start));
  }
  if (!isSigned)
    return make<arith::AndIOp>(shift(arith::ShRUIOp(), read(1), start), ones);
  Value spare = fold(arith::SubIOp(), constant(bits, bits), length);
  return shift(
      arith::ShRSIOp(),
      shift(arith::ShLIOp(), shift(arith::ShRSIOp(), read(1), start), spare),
      spare);
}

/// Each four bits of the last operand pick a byte of the first two, or its
/// sign.
Value Lifter::liftPermute() {
  Value bytes =
      make<arith::OrIOp>(convert(readWord(1), 64),
                         apply<arith::ShLIOp>(convert(readWord(2), 64), 32));
  Value result = constant(0, 32);
  for (int64_t byteIndex = 0; byteIndex < 4; ++byteIndex) {
    Value choice =
        apply<arith::ShRUIOp>(convert(readWord(3), 64), 4 * byteIndex);
    Value byte =
        convert(make<arith::ShRUIOp>(
                    bytes, apply<arith::MulIOp>(apply<arith::AndIOp>(choice, 7),
                                                CHAR_BIT)),
                CHAR_BIT);
    byte =
        make<arith::SelectOp>(convert(apply<arith::ShRUIOp>(choice, 3), 1),
                              apply<arith::ShRSIOp>(byte, CHAR_BIT - 1), byte);
    result = make<arith::OrIOp>(
        result, apply<arith::ShLIOp>(convert(byte, 32), CHAR_BIT * byteIndex));
  }
  return result;
}

/// `lop3`: bit `4a + 2b + c` of the last operand is the result for those bits.
Value Lifter::liftLookUp() {
  std::array inputs = {readWord(3), readWord(2), readWord(1)};
  Value result = constant(0, 32);
  for (int row = 0; row < CHAR_BIT; ++row) {
    if (!(getOperand(4).value >> row & 1))
      continue;
    Value term = constant(-1, 32);
    for (auto [bit, input] : llvm::enumerate(inputs))
      term = make<arith::AndIOp>(
          term, row >> bit & 1 ? input : apply<arith::XOrIOp>(input, -1));
    result = make<arith::OrIOp>(result, term);
  }
  return result;
}

Value Lifter::liftUnary() {
  StringRef spelling = getOpcode().name;
  Value input = read(1), zero = constant(0, getBits(input));
  if (spelling == "not")
    return apply<arith::XOrIOp>(input, -1);
  if (spelling == "cnot")
    return make<arith::CmpIOp>(Predicate::eq, input, zero);
  if (spelling == "neg" || spelling == "abs") {
    Value negated = make<arith::SubIOp>(zero, input);
    return spelling == "neg" ? negated : make<arith::MaxSIOp>(input, negated);
  }
  if (spelling == "popc")
    return make<LLVM::CtPopOp>(input);
  if (spelling == "brev")
    return make<LLVM::BitReverseOp>(input);
  // `bfind` gives the index of the highest bit that is not a sign, or -1.
  int64_t top = getBits(input) - 1;
  if (getOpcode().getType().isSigned)
    input = make<arith::XOrIOp>(input, apply<arith::ShRSIOp>(input, top));
  Value zeros = convert(
      make<LLVM::CountLeadingZerosOp>(input.getType(), input, false), 32);
  if (spelling == "clz")
    return zeros;
  if (!getOpcode().has("shiftamt"))
    return make<arith::SubIOp>(constant(top, 32), zeros);
  return make<arith::SelectOp>(make<arith::CmpIOp>(Predicate::eq, input, zero),
                               constant(-1, 32), zeros);
}

/// `cvta` and `isspacep`. In this model, shared memory has one range of generic
/// addresses, and local memory has the next.
Value Lifter::liftAddressSpace() {
  const Opcode &opcode = getOpcode();
  Value address = read(getOperand(1), {64});
  bool isShared = opcode.space == Space::Shared;
  if (opcode.name == "isspacep") {
    Value distance = apply<arith::SubIOp>(address, kSharedWindow);
    if (!isShared && opcode.space != Space::Global)
      return makeUnknown(1, /*isData=*/false);
    return make<arith::CmpIOp>(
        isShared ? Predicate::ule : Predicate::uge, distance,
        constant(isShared ? UINT32_MAX : 2 * kWindowBytes, 64));
  }
  if (!isShared && opcode.space != Space::Local)
    return address;
  int64_t window = kSharedWindow + (isShared ? 0 : kWindowBytes);
  if (opcode.has("to"))
    return apply<arith::SubIOp>(address, window);
  return apply<arith::AddIOp>(isShared ? convert(readWord(1), 64) : address,
                              window);
}

/// `mapa`, which moves an address to the block of a given rank in the cluster.
/// All that matters is whether that is another block.
Value Lifter::liftMapAddress() {
  Value own = apply<arith::AndIOp>(read(1), ~kRankBits);
  return make<arith::SelectOp>(
      make<arith::CmpIOp>(Predicate::eq, readWord(2),
                          getSpecial("%cluster_ctarank")),
      own, apply<arith::OrIOp>(own, kFirstRankBit));
}

void Lifter::liftArithmetic() {
  const Opcode &opcode = getOpcode();
  auto is = [&](auto... names) { return ((opcode.name == names) || ...); };
  bool isSigned = opcode.getType().isSigned;
  auto binary = [&](auto ifSigned, auto ifUnsigned) {
    write(isSigned ? make<decltype(ifSigned)>(read(1), read(2))
                   : make<decltype(ifUnsigned)>(read(1), read(2)));
  };
  using namespace arith;
  if (is("mov"))
    liftMove();
  else if (is("add"))
    binary(AddIOp(), AddIOp());
  else if (is("sub"))
    binary(SubIOp(), SubIOp());
  else if (is("and"))
    binary(AndIOp(), AndIOp());
  else if (is("or"))
    binary(OrIOp(), OrIOp());
  else if (is("xor"))
    binary(XOrIOp(), XOrIOp());
  else if (is("div"))
    binary(DivSIOp(), DivUIOp());
  else if (is("rem"))
    binary(RemSIOp(), RemUIOp());
  else if (is("min"))
    binary(MinSIOp(), MinUIOp());
  else if (is("max"))
    binary(MaxSIOp(), MaxUIOp());
  else if (is("mul", "mad", "mul24", "mad24"))
    write(liftProduct());
  else if (is("shl", "shr", "shf"))
    write(liftShift());
  else if (is("cvt"))
    write(getOperand(0), convert(read(1), opcode.types.front().bits, isSigned),
          opcode.types.front().isSigned);
  else if (is("setp", "set"))
    liftComparison();
  else if (is("selp"))
    write(make<SelectOp>(read(getOperand(3), {1}), read(1), read(2)));
  else if (is("bfe", "bfi", "bmsk", "szext"))
    write(liftBitField());
  else if (is("prmt"))
    write(liftPermute());
  else if (is("lop3"))
    write(liftLookUp());
  else if (is("cvta", "isspacep"))
    write(liftAddressSpace());
  else if (is("mapa"))
    write(liftMapAddress());
  else if (is("shfl", "vote", "activemask", "elect"))
    liftCollective();
  else if (is("not", "cnot", "neg", "abs", "popc", "brev", "clz", "bfind"))
    write(liftUnary());
  else
    writeUnknown();
}

} // namespace mlir::swz::ptx
