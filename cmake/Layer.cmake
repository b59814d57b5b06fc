# assay_embed(TARGET FILE) adds a file such as bridge.js as `const char embedded_bridge_js[]`, NUL-terminated.
function(assay_embed target resource)
  get_filename_component(name "${resource}" NAME)
  string(MAKE_C_IDENTIFIER "embedded_${name}" symbol)
  set(generated "${PROJECT_BINARY_DIR}/embedded/${symbol}.c")
  add_custom_command(
    OUTPUT "${generated}"
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${resource}" "-DOUTPUT=${generated}" "-DSYMBOL=${symbol}"
            -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
    DEPENDS "${resource}" "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
    VERBATIM)
  target_sources(${target} PRIVATE "${generated}")
endfunction()

# assay_layer(FOLDER [LIBRARY...]) builds src/FOLDER as assay_FOLDER, on top of the layer declared before it.
# The files there that are not code to compile are embedded.
function(assay_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${folder}/*")
  set(resources ${sources})
  list(FILTER sources INCLUDE REGEX "\\.(c|h|cpp)$")
  list(FILTER sources EXCLUDE REGEX "\\.in\\.c$")
  list(FILTER resources INCLUDE REGEX "\\.(js|css|html|txt|sol|lua)$")
  add_library(assay_${folder} STATIC ${sources})
  foreach(resource IN LISTS resources)
    assay_embed(assay_${folder} "${resource}")
  endforeach()
  set_target_properties(assay_${folder} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(assay_${folder} PUBLIC "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(assay_${folder} PUBLIC ${ASSAY_TOP_LAYER} ${ARGN})
  set(ASSAY_TOP_LAYER assay_${folder} PARENT_SCOPE)
endfunction()
