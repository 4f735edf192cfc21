# The installed tree, its CMake package, and a tarball of it.
include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Swz")

get_property(SWZ_LIBRARY_NAMES GLOBAL PROPERTY SWZ_LIBRARY_NAMES)
list(TRANSFORM SWZ_LIBRARY_NAMES PREPEND Swz OUTPUT_VARIABLE libraries)
install(TARGETS ${libraries} EXPORT SwzTargets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
if(NOT SWZ_CORE_ONLY)
  install(TARGETS SwzConflicts SwzTransforms EXPORT SwzTargets)
endif()
if(SWZ_HAS_BACK_END)
  foreach(tool swz swz-opt swz-lsp-server)
    add_executable(Swz::${tool} ALIAS ${tool})
  endforeach()
  install(TARGETS SwzCudaRuntime swz swz-opt swz-lsp-server EXPORT SwzTargets)
  install(TARGETS SwzPlugin LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/" "${PROJECT_BINARY_DIR}/include/"
        DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}"
        FILES_MATCHING PATTERN "*.h" PATTERN "*.h.inc" PATTERN "*.td"
        PATTERN CMakeFiles EXCLUDE PATTERN docs EXCLUDE)
install(EXPORT SwzTargets NAMESPACE Swz:: DESTINATION "${package_dir}")

write_basic_package_version_file("${PROJECT_BINARY_DIR}/SwzConfigVersion.cmake"
                                 COMPATIBILITY AnyNewerVersion)
configure_file(cmake/SwzConfig.cmake.in package/SwzConfig.cmake @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/package/SwzConfig.cmake"
              "${PROJECT_SOURCE_DIR}/cmake/SwzMlir.cmake"
              "${PROJECT_BINARY_DIR}/SwzConfigVersion.cmake"
        DESTINATION "${package_dir}")

if(SWZ_TOP_LEVEL)
  set(CPACK_PACKAGE_NAME swz)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
