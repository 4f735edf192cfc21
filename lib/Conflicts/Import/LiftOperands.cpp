//===- LiftOperands.cpp - What instructions read and write ----------------===//

#include "Conflicts/Import/Lifter.h"

#include "Conflicts/Interpreter/Arguments.h"
#include "Layout/Hardware.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

namespace mlir::swz::ptx {

Location Lifter::getLocation(unsigned source, unsigned depth) {
  if (LocationAttr known = locations.lookup(source))
    return known;
  const SourceLine &line = file.lines[source];
  StringRef path = line.fileName;
  if (auto found = file.sourceFiles.find(line.file);
      found != file.sourceFiles.end())
    path = found->second;
  else if (path.empty())
    path = "<unknown>";
  else
    for (const auto &[number, whole] : file.sourceFiles)
      if (llvm::sys::path::filename(whole) == line.fileName)
        path = whole;
  Location own =
      FileLineColLoc::get(b.getContext(), path, line.line, line.column);
  // Templates are inlined some tens deep.
  constexpr unsigned kMaxDepth = 64;
  // The report's `getFrames` reads the candidates.
  if (!line.candidates.empty() && depth < kMaxDepth) {
    SmallVector<Attribute> chains;
    for (unsigned candidate : line.candidates)
      chains.push_back(LocationAttr(getLocation(candidate, depth + 1)));
    own = b.getFusedLoc({own}, b.getArrayAttr(chains));
  }
  if (line.inlinedAt && depth < kMaxDepth)
    own = CallSiteLoc::get(own, getLocation(line.inlinedAt, depth + 1));
  locations[source] = own;
  return own;
}

Location Lifter::getLocation(const Instruction &instruction,
                             const Frame *frame) {
  Location own = instruction.source
                     ? getLocation(instruction.source)
                     : FileLineColLoc::get(b.getContext(), file.name,
                                           instruction.location.line,
                                           instruction.location.column);
  if (!frame->caller)
    return own;
  return CallSiteLoc::get(own, getLocation(*frame->call, frame->caller));
}

void Lifter::reject(const Twine &message) {
  if (!problem)
    problem = {step->instruction->location,
               ("'" + getOpcode().text + "' " + message).str()};
}

const Operand &Lifter::getOperand(size_t index) {
  static const Operand kMissing{Operand::Kind::Constant};
  if (index < step->instruction->operands.size())
    return step->instruction->operands[index];
  reject("has too few operands");
  return kMissing;
}

Value Lifter::constant(int64_t number, unsigned bits) {
  number = llvm::SignExtend64(number, bits);
  Value &made = constants[{number, bits}];
  if (!made) {
    OpBuilder top = OpBuilder::atBlockBegin(edges.front().block);
    made = arith::ConstantOp::create(
        top, function.getLoc(),
        top.getIntegerAttr(top.getIntegerType(bits), number));
  }
  return made;
}

Value Lifter::convert(Value value, unsigned bits, bool isSigned) {
  Type type = b.getIntegerType(bits);
  if (getBits(value) >= bits)
    return getBits(value) == bits ? value : make<arith::TruncIOp>(type, value);
  return isSigned ? make<arith::ExtSIOp>(type, value)
                  : make<arith::ExtUIOp>(type, value);
}

/// Makes an unknown value. Loaded data becomes a load from a poison pointer,
/// and anything else that swz cannot compute becomes poison.
Value Lifter::makeUnknown(unsigned bits, bool isData) {
  Type type = b.getIntegerType(bits);
  if (isData)
    return make<LLVM::LoadOp>(
        type, make<LLVM::PoisonOp>(
                  LLVM::LLVMPointerType::get(b.getContext(), kGlobalSpace)));
  return name(LLVM::PoisonOp::create(b, type))->getResult(0);
}

/// The attributes of the argument that holds the bytes from `start`.
static Attribute getAttributes(Builder &b, ParameterByte start) {
  return b.getDictionaryAttr(b.getNamedAttr(
      kParameterAttrName, b.getI64IntegerAttr(start.getAddress())));
}

Value Lifter::getSpecial(StringRef spelling) {
  if (Value known = specials.lookup(spelling))
    return known;
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(edges.front().block);
  Value value;
  auto [stem, axis] = spelling.split('.');
  if (llvm::is_contained(
          {"%laneid", "%warpid", "%cluster_ctarank", "%cluster_nctarank"},
          spelling) ||
      (llvm::is_contained({"%tid", "%ntid", "%ctaid", "%nctaid", "%clusterid",
                           "%nclusterid", "%cluster_ctaid", "%cluster_nctaid"},
                          stem) &&
       llvm::is_contained({"x", "y", "z"}, axis))) {
    std::string opName = ("nvvm.read.ptx.sreg." + spelling.drop_front()).str();
    llvm::replace(opName, '_', '.');
    value = b.create(b.getLoc(), b.getStringAttr(opName), {}, b.getI32Type())
                ->getResult(0);
  } else if (llvm::is_contained({"%reserved_smem_offset_begin",
                                 "%reserved_smem_offset_0",
                                 "%reserved_smem_offset_1"},
                                spelling)) {
    // Cooperative groups have their scratch space in the bytes that the driver
    // reserves. On an H100 it starts at address 0.
    value = constant(0, 32);
  } else if (spelling == "%dynamic_smem_size") {
    argumentAttributes.push_back(
        getAttributes(b, {ParameterByte::kDynamicSharedBytes}));
    value = b.getBlock()->addArgument(b.getI32Type(), function.getLoc());
  } else if (StringRef relation = spelling;
             relation.consume_front("%lanemask_") && relation.size() == 2) {
    Value own = make<arith::ShLIOp>(constant(1, 32), getSpecial("%laneid"));
    value = relation == "eq" ? own : apply<arith::SubIOp>(own, 1);
    if (relation == "le" || relation == "gt")
      value = make<arith::OrIOp>(value, own);
    if (relation.front() == 'g')
      value = apply<arith::XOrIOp>(value, -1);
  } else {
    value = makeUnknown(64, /*isData=*/false);
    value.getDefiningOp()->setAttr(kSpellingAttrName,
                                   b.getStringAttr(spelling));
  }
  return specials[spelling] = value;
}

Value Lifter::getGuard() {
  Value guard = convert(getRegister(step->guard.value_or(0)), 1);
  return step->isGuardNegated ? apply<arith::XOrIOp>(guard, 1) : guard;
}

/// The first byte of `variable`, if that is a parameter of the kernel.
static std::optional<ParameterByte> findParameter(const FlatKernel &kernel,
                                                  unsigned variable) {
  ArrayRef<unsigned> all = kernel.frames.front().function->parameters;
  const unsigned *found = llvm::find(all, variable);
  if (found == all.end())
    return std::nullopt;
  return ParameterByte{static_cast<unsigned>(found - all.begin())};
}

Value Lifter::read(const Operand &operand, ScalarType type) {
  Value value;
  switch (operand.kind) {
  case Operand::Kind::Constant:
    // `ptxas` converts a float of another width.
    if (operand.number && operand.number != type.bits)
      return convert(getSpecial("a floating-point constant"), type.bits);
    return constant(type.bits == 1 ? operand.value != 0 : operand.value,
                    type.bits);
  case Operand::Kind::Register:
    value = getRegister(step->frame->firstRegister + operand.number);
    break;
  case Operand::Kind::Variable:
    value = sharedAddresses.lookup(operand.number);
    if (std::optional<ParameterByte> start =
            findParameter(kernel, operand.number))
      value = constant(start->getAddress(), 64);
    // Other variables only need addresses that are far apart.
    if (!value)
      value = constant(int64_t{operand.number + 1} << 32, 64);
    break;
  case Operand::Kind::Name:
    value = getSpecial(operand.name);
    break;
  case Operand::Kind::List:
  case Operand::Kind::Address:
    if (operand.kind == Operand::Kind::List && operand.parts.size() == 1)
      return read(operand.parts.front(), type);
    reject("has a list or an address where it takes a number");
    return constant(0, type.bits);
  }
  if (operand.value)
    value = apply<arith::AddIOp>(value, operand.value);
  value = convert(value, type.bits, type.isSigned);
  return operand.isNegated ? apply<arith::XOrIOp>(value, 1) : value;
}

void Lifter::write(const Operand &operand, Value value, bool isSigned) {
  if (operand.kind == Operand::Kind::List && operand.parts.size() == 1)
    return write(operand.parts.front(), value, isSigned);
  unsigned number = step->frame->firstRegister + operand.number;
  if (operand.kind == Operand::Kind::Register)
    setRegister(number, convert(value, kernel.registerBits[number], isSigned));
  else if (operand.kind != Operand::Kind::Name)
    reject("needs a register for its result");
}

void Lifter::writeUnknown() {
  for (unsigned result : step->results)
    if (slice.needed[result])
      setRegister(result,
                  makeUnknown(kernel.registerBits[result], slice.data[result]));
}

/// Each piece that the kernel loads becomes a parameter of its own.
Value Lifter::getKernelParameter(int64_t offset, unsigned bits,
                                 bool isPointer) {
  unsigned number = step->parameter->variable;
  const Variable &variable = file.variables[number];
  Value &made = parameters[{number, offset, bits}];
  if (made)
    return made;
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(edges.front().block);
  Type type = b.getIntegerType(bits);
  ParameterByte start = findParameter(kernel, number).value_or(ParameterByte{});
  start.offset = offset;
  for (const ArgumentValue &given : arguments)
    if (given.index == start.index && given.offset == offset && !given.bytes &&
        !llvm::isIntN(bits, given.value) && !llvm::isUIntN(bits, given.value))
      reject("reads " + Twine(bits) + " bits, which cannot hold " +
             Twine(given.value));
  argumentAttributes.push_back(getAttributes(b, start));
  if (bits != 64 || !(isPointer || variable.isPointer))
    return made = b.getBlock()->addArgument(type, function.getLoc());
  return made = make<LLVM::PtrToIntOp>(
             type, b.getBlock()->addArgument(
                       LLVM::LLVMPointerType::get(b.getContext(), kGlobalSpace),
                       function.getLoc()));
}

void Lifter::liftParameter() {
  const Step::Parameter &parameter = *step->parameter;
  bool isStore = getOpcode().name == "st";
  auto [type, count] = getMoved(getOpcode());
  ArrayRef<Operand> elements = getOperand(isStore ? 1 : 0).getElements();
  if (static_cast<int64_t>(elements.size()) != count ||
      (isStore && parameter.isOfKernel))
    return reject("has the wrong number or kind of operands");
  constexpr unsigned kWordBits = kWordBytes * CHAR_BIT;
  for (auto [index, element] : llvm::enumerate(elements)) {
    int64_t offset =
        parameter.offset + static_cast<int64_t>(index) * type.bits / CHAR_BIT;
    unsigned target = step->frame->firstRegister + element.number;
    bool isRegister = element.kind == Operand::Kind::Register;
    if (parameter.isOfKernel) {
      write(element,
            getKernelParameter(offset, type.bits,
                               isRegister && slice.pointers[target]),
            type.isSigned);
      continue;
    }
    const unsigned *words =
        &parameter.words[offset / kWordBytes - parameter.offset / kWordBytes];
    int64_t shift = offset % kWordBytes * CHAR_BIT;
    if (!isStore) {
      Value value = apply<arith::ShRUIOp>(getRegister(words[0]), shift);
      if (type.bits > kWordBits)
        value = make<arith::OrIOp>(
            convert(value, 64),
            apply<arith::ShLIOp>(convert(getRegister(words[1]), 64),
                                 kWordBits));
      write(element, convert(value, type.bits), type.isSigned);
      continue;
    }
    Value value = read(element, type);
    Value low = apply<arith::ShLIOp>(convert(value, kWordBits), shift);
    if (Value old =
            type.bits < kWordBits ? latest.lookup({block, words[0]}) : Value())
      low = make<arith::OrIOp>(
          low,
          apply<arith::AndIOp>(old, static_cast<int64_t>(~(
                                        llvm::maxUIntN(type.bits) << shift))));
    setRegister(words[0], low);
    if (type.bits > kWordBits)
      setRegister(words[1],
                  convert(apply<arith::ShRUIOp>(value, kWordBits), kWordBits));
  }
}

} // namespace mlir::swz::ptx
