//===- Parser.h - The grammar of PTX ----------------------------*- C++ -*-===//

#ifndef SWZ_LIB_CONFLICTS_IMPORT_PARSER_H
#define SWZ_LIB_CONFLICTS_IMPORT_PARSER_H

#include "Conflicts/Import/CallSites.h"
#include "Conflicts/Import/Lexer.h"

namespace mlir::swz::ptx {

/// Parses PTX. It knows the shape of statements, but not which instructions
/// exist, so that PTX of any version can be read. Names are resolved as they
/// come.
class Parser : Lexer {
public:
  Parser(StringRef text, StringRef name) : Lexer(text) { file.name = name; }

  llvm::Expected<File> parse();

private:
  /// A register, or a vector of `length` registers.
  struct RegisterType {
    unsigned bits = 0;
    int64_t length = 1;
  };

  /// What is declared between a pair of braces.
  struct Scope {
    llvm::StringMap<Operand> names;
    /// `%r<100>`: the count and the type of each.
    llvm::StringMap<std::pair<int64_t, RegisterType>> ranges;
    llvm::StringMap<unsigned> labels;
    /// The labels in each `.branchtargets`.
    llvm::StringMap<SmallVector<StringRef>> tables;
    /// Jumps whose label has not been found yet.
    struct Jump {
      unsigned instruction, target;
      StringRef label;
    };
    std::vector<Jump> jumps;
  };

  // These are in Parser.cpp: the directives.
  void parseTopLevel();
  void parseFile();
  void parseFunction(bool isKernel);
  void parseParameters(SmallVector<unsigned> &list);
  SmallVector<int64_t, 3> parseSizes();
  std::optional<unsigned> parseDeclarations(bool allowsSeveral,
                                            bool isVisible = false);
  void rejectDirective();
  void skipDirective();
  void skipStatement();
  void skipBraces();

  // These are in ParserBodies.cpp: the statements in a function.
  void parseBody();
  void parseStatement();
  void parseSourceLine();
  void parsePragma();
  void parseInstruction(Instruction instruction, StringRef opcode);
  const Opcode *getOpcode(StringRef text);
  void closeScope();

  // These are in ParserOperands.cpp.
  Operand parseOperand(const Instruction &owner, bool isNested);
  Operand parseName(const Instruction &owner);
  Operand parseElement(const Instruction &owner, Operand array);
  Operand resolve(StringRef name);
  Operand addRegister(RegisterType type);

  File file;
  Function function;
  std::vector<Scope> scopes = std::vector<Scope>(1);
  /// The current entry of `File::lines`.
  unsigned source = 0;
  CallSites callSites;
};

} // namespace mlir::swz::ptx

#endif // SWZ_LIB_CONFLICTS_IMPORT_PARSER_H
