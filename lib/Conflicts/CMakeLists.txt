swz_add_library(Conflicts
  Report.cpp
  ReportJson.cpp
  ReportText.cpp
  TracedModule.cpp
  Interpreter/Blocks.cpp
  Interpreter/Interpreter.cpp
  Interpreter/Loops.cpp
  Interpreter/Recorder.cpp
  Interpreter/Sampling.cpp
  Interpreter/Sites.cpp
  Interpreter/WarpIds.cpp
  Interpreter/WarpMemRefs.cpp
  Interpreter/WarpValue.cpp
  Interpreter/WarpValues.cpp
  Interpreter/WarpVectors.cpp
  LINK SwzExpansion SwzSearch)
