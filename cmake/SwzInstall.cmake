# The installed tree, its CMake package, and a tarball of it.
include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Swz")

install(TARGETS ${SWZ_LIBRARIES} EXPORT SwzTargets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
if(NOT SWZ_CORE_ONLY)
  foreach(tool swz swz-opt swz-lsp-server)
    add_executable(Swz::${tool} ALIAS ${tool})
  endforeach()
  install(TARGETS SwzTransforms SwzCudaRuntime swz swz-opt swz-lsp-server EXPORT SwzTargets)
  install(TARGETS SwzPlugin LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/" "${PROJECT_BINARY_DIR}/include/"
        DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}"
        FILES_MATCHING PATTERN "*.h" PATTERN "*.h.inc" PATTERN "*.td"
        PATTERN CMakeFiles EXCLUDE PATTERN docs EXCLUDE)
install(EXPORT SwzTargets NAMESPACE Swz:: DESTINATION "${package_dir}")

write_basic_package_version_file("${PROJECT_BINARY_DIR}/SwzConfigVersion.cmake"
                                 COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_SOURCE_DIR}/cmake/SwzConfig.cmake"
              "${PROJECT_SOURCE_DIR}/cmake/FindMlir22.cmake"
              "${PROJECT_BINARY_DIR}/SwzConfigVersion.cmake"
        DESTINATION "${package_dir}")

if(SWZ_TOP_LEVEL)
  set(CPACK_PACKAGE_NAME swz)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
