# assay_layer(FOLDER [LIBRARY...]) builds src/FOLDER as assay_FOLDER, on top of the layer declared before it.
# A file there that is not C, such as bridge.js, is embedded as `const char embedded_bridge_js[]`, NUL-terminated.
function(assay_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${folder}/*")
  set(resources ${sources})
  list(FILTER sources INCLUDE REGEX "\\.(c|h|cpp)$")
  list(FILTER resources INCLUDE REGEX "\\.(js|css|html|txt|sol|lua)$")
  foreach(resource IN LISTS resources)
    get_filename_component(name "${resource}" NAME)
    string(MAKE_C_IDENTIFIER "embedded_${name}" symbol)
    set(generated "${PROJECT_BINARY_DIR}/embedded/${symbol}.c")
    add_custom_command(
      OUTPUT "${generated}"
      COMMAND "${CMAKE_COMMAND}" "-DINPUT=${resource}" "-DOUTPUT=${generated}" "-DSYMBOL=${symbol}"
              -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
      DEPENDS "${resource}" "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
      VERBATIM)
    list(APPEND sources "${generated}")
  endforeach()
  add_library(assay_${folder} STATIC ${sources})
  set_target_properties(assay_${folder} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(assay_${folder} PUBLIC "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(assay_${folder} PUBLIC ${ASSAY_TOP_LAYER} ${ARGN})
  set(ASSAY_TOP_LAYER assay_${folder} PARENT_SCOPE)
endfunction()
