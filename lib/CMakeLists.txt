foreach(layer IN LISTS SWZ_LAYERS)
  add_subdirectory(${layer})
endforeach()
