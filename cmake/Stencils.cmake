# Adds the stencils of native code (src/evm/native/stencil.h) to the library of the EVM.
# They are cut from ELF objects, for Linux's calling conventions. Elsewhere there are none, and the interpreter runs alone.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  file(CONFIGURE OUTPUT stencils.c CONTENT [[
#include "evm/native/stencil.h"
const size_t STENCIL_COUNT = 0;
const Stencil STENCILS[1] = {{0}};
const Patch STENCIL_PATCHES[1] = {{0}};
const uint8_t STENCIL_CODE[1] = {0};
]])
  target_sources(assay_evm PRIVATE "${PROJECT_BINARY_DIR}/stencils.c")
  return()
endif()

find_program(PYTHON python3 REQUIRED NO_CMAKE_FIND_ROOT_PATH)

# A stencil is copied alone, so it may need nothing beside it: no table, no padding, no guard of its stack or its entry.
set(options -std=gnu17 -O2 -D_GNU_SOURCE -DNDEBUG -U_FORTIFY_SOURCE "-I${PROJECT_SOURCE_DIR}/src" -fpie
            -ffunction-sections -fno-asynchronous-unwind-tables -fno-unwind-tables -fno-jump-tables
            -fno-stack-protector -fomit-frame-pointer -fno-tree-vectorize -fno-tree-slp-vectorize)
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  list(APPEND options -fno-ipa-icf -fno-reorder-blocks-and-partition)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(APPEND options -fcf-protection=none -mmovbe -mbmi -mbmi2)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  list(APPEND options -mbranch-protection=none)
endif()

set(source "${PROJECT_SOURCE_DIR}/src/evm/native/stencils.in.c")
set(generated "${PROJECT_BINARY_DIR}/stencils.c")
add_custom_command(
  OUTPUT "${generated}"
  COMMAND "${PYTHON}" "${CMAKE_CURRENT_LIST_DIR}/stencils.py" "${source}" "${generated}" "${CMAKE_C_COMPILER}" ${options}
  DEPENDS "${source}" "${CMAKE_CURRENT_LIST_DIR}/stencils.py"
  DEPFILE "${generated}.d"
  COMMENT "Building the stencils of native code"
  VERBATIM)
target_sources(assay_evm PRIVATE "${generated}")

# Never built. It gives the source an entry in compile_commands.json, for editors and clang-tidy.
add_library(stencils_source OBJECT EXCLUDE_FROM_ALL "${source}")
target_link_libraries(stencils_source PRIVATE assay_evm)
