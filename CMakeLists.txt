cmake_minimum_required(VERSION 3.22)
project(assay VERSION 0.1.0 DESCRIPTION "A smart-contract fuzzer" LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(ASSAY_WERROR "Treat warnings as errors" OFF)
option(ASSAY_TESTS "Build the tests" OFF)
set(ASSAY_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE ASSAY_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    $<$<BOOL:${ASSAY_WERROR}>:-Werror>)
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # gcc's usual code stalls on words: it reads back as a vector what was just stored limb by limb, and it copies and
  # clears small structs with `rep`. This tuning needs no newer processor, and helps AMD's too.
  add_compile_options(-fno-tree-vectorize -mtune=skylake -mstringop-strategy=libcall)
endif()
if(ASSAY_SANITIZE)
  add_compile_options(-fsanitize=${ASSAY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${ASSAY_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
foreach(library jansson gmp libsecp256k1 libcrypto z3 yaml-0.1 libcurl hiredis)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()

# One library per folder of src/, each using only the ones before it.
include(cmake/Layer.cmake)
assay_layer(base PkgConfig::jansson PkgConfig::libcurl Threads::Threads m)
assay_layer(evm PkgConfig::gmp PkgConfig::libsecp256k1 PkgConfig::libcrypto)
assay_layer(abi)
assay_layer(chain)
assay_layer(project PkgConfig::yaml-0.1)
assay_layer(analysis)
assay_layer(sandbox)
assay_layer(trace PkgConfig::z3)
assay_layer(oracle)
assay_layer(guide)
assay_layer(search)
assay_layer(report)
assay_layer(campaign PkgConfig::hiredis)
assay_layer(cli)

add_executable(assay src/main.c)
target_link_libraries(assay PRIVATE assay_cli)

add_executable(instructions EXCLUDE_FROM_ALL bench/instructions.c)
target_link_libraries(instructions PRIVATE assay_search)

include(cmake/Install.cmake)

if(ASSAY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
