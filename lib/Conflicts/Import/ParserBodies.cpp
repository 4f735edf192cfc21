//===- ParserBodies.cpp - The statements in a function --------------------===//

#include "Conflicts/Import/Parser.h"

#include "llvm/ADT/StringExtras.h"

namespace mlir::swz::ptx {

/// Compilers nest a few levels. Each level makes looking up a name slower.
static constexpr size_t kMaxScopes = 64;

void Parser::parseBody() {
  TextLocation start = getLocation();
  expect("{");
  while (scopes.size() > 1) {
    if (atEnd())
      return reject("this '{' is not closed", start);
    if (accept("}")) {
      closeScope();
    } else if (peek() != "{") {
      parseStatement();
    } else if (scopes.size() < kMaxScopes) {
      take();
      scopes.emplace_back();
    } else {
      reject("braces are nested deeper than the limit of " + Twine(kMaxScopes));
    }
  }
}

void Parser::closeScope() {
  Scope scope = std::move(scopes.back());
  scopes.pop_back();
  for (size_t next = 0; next < scope.jumps.size(); ++next) {
    Scope::Jump jump = scope.jumps[next];
    Instruction &instruction = function.body[jump.instruction];
    auto table = scope.tables.find(jump.label);
    if (table != scope.tables.end() && instruction.targets.empty()) {
      instruction.targets.resize(table->second.size());
      for (auto [target, label] : llvm::enumerate(table->second))
        scope.jumps.push_back(
            {jump.instruction, static_cast<unsigned>(target), label});
      // Each table serves one jump, which keeps the work linear.
      scope.tables.erase(table);
    } else if (auto label = scope.labels.find(jump.label);
               label != scope.labels.end() && !instruction.targets.empty()) {
      instruction.targets[jump.target] = label->second;
    } else if (scopes.size() > 1) {
      scopes.back().jumps.push_back(jump);
    } else {
      reject("there is no label '" + jump.label + "' to jump to",
             instruction.location);
    }
  }
}

/// `.loc 1 9 3, function_name $name, inlined_at 1 16 41`.
void Parser::parseSourceLine() {
  auto takePosition = [&] {
    int64_t number = takeCount("the file's number");
    auto line = static_cast<unsigned>(takeCount("a line"));
    return std::tuple{number, line,
                      static_cast<unsigned>(takeCount("a column"))};
  };
  auto add = [&](const SourceLine &line) {
    file.lines.push_back(line);
    return static_cast<unsigned>(file.lines.size() - 1);
  };
  auto position = takePosition();
  // Triton gives the chain only in a comment: `a.py:1:2 @[ b.py:3:4 ]`.
  SmallVector<StringRef> callers;
  getComment().split(callers, "@[");
  unsigned caller = 0;
  for (StringRef text : llvm::reverse(ArrayRef(callers).drop_front())) {
    SourceLine line{-1, 0, 0, caller};
    auto [front, column] = text.trim(" ]\r").rsplit(':');
    line.fileName = front.rsplit(':').first;
    if (!front.rsplit(':').second.getAsInteger(10, line.line) &&
        !column.getAsInteger(10, line.column))
      caller = add(line);
  }
  StringRef callee;
  while (accept(",")) {
    if (takeWord("function_name or inlined_at") == "inlined_at") {
      auto site = takePosition();
      if (!caller)
        caller = callSites.findCaller(file.lines, site, callee,
                                      function.body.size());
    } else if (callee = takeWord("a label"); accept("+")) {
      takeNumber("an offset");
    }
  }
  auto [number, line, column] = position;
  unsigned added = add({number, line, column, caller});
  callSites.add(file.lines[added], added, function.body.size());
  // Line 0 marks code that stems from several lines.
  source = line ? added : source;
}

/// A pragma that lets `ptxas` add accesses becomes an instruction, so that the
/// report has a line for them.
void Parser::parsePragma() {
  TextLocation location = getLocation();
  take();
  do {
    if (getKind() != Kind::String)
      expected("a string");
    if (take().contains(kSpillPragma))
      function.body.push_back({getOpcode(kSpillPragma), location, source});
  } while (accept(","));
  expect(";");
}

void Parser::parseStatement() {
  if (accept(";"))
    return;
  if (accept(".loc"))
    return parseSourceLine();
  if (accept(".file"))
    return parseFile();
  if (peek() == ".pragma")
    return parsePragma();
  if (peek().starts_with(".")) {
    StringRef word = peek().drop_front().split('.').first;
    if (word != "reg" && word != "extern" && !parseSpace(word))
      return skipDirective();
    parseDeclarations(/*allowsSeveral=*/true);
    return skipStatement();
  }

  Instruction instruction{nullptr, getLocation(), source};
  if (accept("@")) {
    instruction.isGuardNegated = accept("!");
    TextLocation location = getLocation();
    Operand guard = resolve(takeWord("a predicate"));
    if (guard.kind != Operand::Kind::Register)
      reject("'" + guard.name + "' is not a declared register", location);
    instruction.guard = guard.number;
  }
  StringRef word = takeWord("an instruction");
  if (instruction.guard || !accept(":"))
    return parseInstruction(std::move(instruction), word);
  Scope &scope = scopes.back();
  if (accept(".branchtargets")) {
    do
      scope.tables[word].push_back(takeWord("a label"));
    while (accept(","));
    expect(";");
  } else if (!scope.labels.try_emplace(word, function.body.size()).second) {
    reject("the label '" + word + "' is defined twice", instruction.location);
  }
}

const Opcode *Parser::getOpcode(StringRef text) {
  std::optional<Opcode> &opcode = file.opcodes[text];
  return opcode ? &*opcode : &opcode.emplace(text);
}

void Parser::parseInstruction(Instruction instruction, StringRef text) {
  const Opcode *opcode = instruction.opcode = getOpcode(text);
  SmallVector<Operand, 4> operands;
  if (peek() != ";")
    do
      operands.push_back(parseOperand(instruction, /*isNested=*/false));
    while (accept(","));
  if (!accept(";"))
    return expected("',' or ';'");
  instruction.operands.assign(std::make_move_iterator(operands.begin()),
                              std::make_move_iterator(operands.end()));
  if (opcode->role == Role::Jump) {
    bool isIndexed = opcode->name == "brx";
    if (operands.size() != (isIndexed ? 2 : 1))
      return reject("'" + text + "' has the wrong number of operands",
                    instruction.location);
    instruction.targets.resize(isIndexed ? 0 : 1);
    scopes.back().jumps.push_back({static_cast<unsigned>(function.body.size()),
                                   0, instruction.operands.back().name});
  }
  function.body.push_back(std::move(instruction));
}

} // namespace mlir::swz::ptx
