//===- ParserOperands.cpp - The operands of an instruction ----------------===//

#include "Conflicts/Import/Parser.h"

#include "Conflicts/Import/Constants.h"

namespace mlir::swz::ptx {

Operand Parser::addRegister(RegisterType type) {
  Operand vector{Operand::Kind::List};
  for (int64_t index = 0; index < type.length; ++index) {
    vector.parts.push_back(
        {Operand::Kind::Register, false,
         static_cast<unsigned>(function.registerBits.size())});
    function.registerBits.push_back(type.bits);
  }
  return type.length == 1 ? vector.parts.front() : vector;
}

/// Resolves a name such as `%r1`, `v.x` for an element of a vector, or `%r1.h0`
/// for a part of a register.
Operand Parser::resolve(StringRef name) {
  auto [whole, part] = name.split('.');
  StringRef stem = whole.rtrim("0123456789");
  for (Scope &scope : llvm::reverse(scopes)) {
    auto found = scope.names.find(whole);
    if (found == scope.names.end()) {
      // A register of a range gets its number when it is first used.
      auto range = scope.ranges.find(stem);
      int64_t index = 0;
      if (range == scope.ranges.end() ||
          whole.drop_front(stem.size()).getAsInteger(10, index) ||
          index >= range->second.first)
        continue;
      found = scope.names.try_emplace(whole, addRegister(range->second.second))
                  .first;
    }
    const Operand &named = found->second;
    if (part.empty() || named.kind != Operand::Kind::List)
      return named;
    size_t index =
        std::min(StringRef("xyzw").find(part), StringRef("rgba").find(part));
    if (part.size() == 1 && index < named.parts.size())
      return named.parts[index];
    break;
  }
  return {Operand::Kind::Name, false, 0, 0, name};
}

/// Parses the index of `array[3]` or `array[%r1 + 3]`, and returns the address
/// of that element. A register's share is computed by an added instruction.
Operand Parser::parseElement(const Instruction &owner, Operand array) {
  const Variable &variable = file.variables[array.number];
  Operand index = parseOperand(owner, /*isNested=*/true);
  expect("]");
  array.value = static_cast<int64_t>(
      static_cast<uint64_t>(std::exchange(index.value, 0)) *
      variable.elementBytes);
  if (index.kind == Operand::Kind::Constant)
    return array;
  bool isShared = variable.space == Space::Shared;
  Operand address = addRegister({isShared ? 32U : 64U});
  Instruction sum{getOpcode(isShared ? "mad.lo.s32" : "mad.wide.s32"),
                  owner.location, owner.source};
  sum.operands = {address,
                  index,
                  {Operand::Kind::Constant, false, 0, variable.elementBytes},
                  array};
  function.body.push_back(std::move(sum));
  return address;
}

/// `name`, or `name + constant`.
Operand Parser::parseName(const Instruction &owner) {
  Operand operand = resolve(take());
  if (peek() != "+" && peek() != "-")
    return operand;
  Operand offset = parseConstant(*this);
  if (offset.kind != Operand::Kind::Constant || offset.number)
    reject("an offset must be an integer", owner.location);
  operand.value = offset.value;
  return operand;
}

Operand Parser::parseOperand(const Instruction &owner, bool isNested) {
  Operand operand;
  auto parseParts = [&](Operand::Kind kind, StringRef end) {
    operand.kind = kind;
    if (kind == Operand::Kind::Address || peek() != end)
      do
        operand.parts.push_back(parseOperand(
            owner,
            /*isNested=*/peek() != "{" || kind != Operand::Kind::Address));
      while (accept(","));
    expect(end);
  };
  bool isCall = owner.opcode->role == Role::Call;
  if (!isNested && accept("[")) {
    parseParts(Operand::Kind::Address, "]");
  } else if (!isNested && (peek() == "{" || (isCall && peek() == "("))) {
    parseParts(Operand::Kind::List, take() == "{" ? "}" : ")");
  } else if (bool isNegated = accept("!"); startsConstant(*this)) {
    operand = parseConstant(*this, isNegated);
  } else {
    operand = parseName(owner);
    operand.isNegated = isNegated;
    if (!isNested && operand.kind == Operand::Kind::Variable && accept("[")) {
      operand = parseElement(owner, operand);
      // Arithmetic takes the element's address, and all else its contents.
      if (owner.opcode->role != Role::Arithmetic)
        operand = {Operand::Kind::Address, false, 0, 0, "", {operand}};
    }
  }
  if (isNested || !accept("|"))
    return operand;
  Operand both{Operand::Kind::List};
  llvm::append_range(both.parts, operand.getElements());
  both.parts.push_back(parseOperand(owner, /*isNested=*/true));
  return both;
}

} // namespace mlir::swz::ptx
