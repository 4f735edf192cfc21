add_custom_target(SwzGenerated)

# swz_tablegen(input output flags...) runs mlir-tblgen.
function(swz_tablegen input output)
  set(result "${CMAKE_CURRENT_BINARY_DIR}/${output}")
  get_filename_component(folder "${result}" DIRECTORY)
  file(MAKE_DIRECTORY "${folder}")
  file(GLOB definitions CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/*/*.td")
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT "${result}"
    COMMAND ${MLIR_TABLEGEN_EXE} ${ARGN} ${includes} "-I${PROJECT_SOURCE_DIR}/include"
            "${CMAKE_CURRENT_SOURCE_DIR}/${input}" --write-if-changed -o "${result}"
    DEPENDS ${definitions}
    VERBATIM)
  string(MAKE_C_IDENTIFIER "SwzGenerate${output}" target)
  add_custom_target(${target} DEPENDS "${result}")
  add_dependencies(SwzGenerated ${target})
endfunction()

swz_tablegen(IR/SwzDialect.td IR/SwzDialect.h.inc -gen-dialect-decls -dialect=swz)
swz_tablegen(IR/SwzDialect.td IR/SwzDialect.cpp.inc -gen-dialect-defs -dialect=swz)
swz_tablegen(IR/SwzAttrs.td IR/SwzAttrs.h.inc -gen-attrdef-decls -attrdefs-dialect=swz)
swz_tablegen(IR/SwzAttrs.td IR/SwzAttrs.cpp.inc -gen-attrdef-defs -attrdefs-dialect=swz)
swz_tablegen(IR/SwzInterfaces.td IR/SwzInterfaces.h.inc -gen-op-interface-decls)
swz_tablegen(IR/SwzInterfaces.td IR/SwzInterfaces.cpp.inc -gen-op-interface-defs)
swz_tablegen(IR/SwzOps.td IR/SwzOps.h.inc -gen-op-decls)
swz_tablegen(IR/SwzOps.td IR/SwzOps.cpp.inc -gen-op-defs)
swz_tablegen(Transforms/Passes.td Transforms/Passes.h.inc -gen-pass-decls -name=Swz)
swz_tablegen(IR/SwzOps.td docs/dialect.md -gen-dialect-doc -dialect=swz)
swz_tablegen(Transforms/Passes.td docs/passes.md -gen-pass-doc)
