cmake_minimum_required(VERSION 3.22)
project(assay VERSION 0.2.0 DESCRIPTION "A smart-contract fuzzer" LANGUAGES C)

# One file is C++. The C compiler's driver builds it too, so that both agree on the sanitizers' libraries.
set(CMAKE_CXX_COMPILER "${CMAKE_C_COMPILER}")
enable_language(CXX)
set(CMAKE_CXX_LINKER_PREFERENCE_PROPAGATES OFF) # programs are linked with the flags for C

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(ASSAY_WERROR "Treat warnings as errors" OFF)
option(ASSAY_LTO "Optimise the program across its files, which makes linking slow" ON)
option(ASSAY_TESTS "Build the tests" OFF)
set(ASSAY_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g")
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -fno-rtti")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(cmake/Blst.cmake) # before the options below, which are for assay's own code
add_compile_definitions(_GNU_SOURCE ASSAY_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>" -Wvla
                    $<$<BOOL:${ASSAY_WERROR}>:-Werror>)
add_compile_options(-ffp-contract=off) # or AArch64 would round the search's weights in another way than x86-64
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # gcc's usual code stalls on words: it reads back as a vector what was just stored limb by limb, and it copies and
  # clears small structs with `rep`. This tuning needs no newer processor, and helps AMD's too.
  add_compile_options(-fno-tree-vectorize -mtune=skylake -mstringop-strategy=libcall)
endif()
if(ASSAY_LTO AND CMAKE_C_COMPILER_ID STREQUAL GNU AND NOT ASSAY_SANITIZE)
  # The objects hold machine code too, which is what the many test programs link.
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-flto;-ffat-lto-objects>")
  add_link_options($<IF:$<STREQUAL:$<TARGET_PROPERTY:NAME>,assay>,-flto=auto,-fno-lto>)
endif()
if(ASSAY_SANITIZE)
  add_compile_options(-fsanitize=${ASSAY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${ASSAY_SANITIZE})
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-fno-sanitize=function>) # which needs a C++ runtime
  if(ASSAY_SANITIZE MATCHES address)
    add_compile_definitions(ASSAY_ASAN)
  endif()
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
foreach(library jansson gmp libsecp256k1 libcrypto libssl z3 yaml-0.1 libcurl hiredis)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()
find_library(UNISTRING unistring REQUIRED)
find_path(TOML_HEADERS toml++/toml.h REQUIRED)
find_path(UNISTRING_HEADERS unistr.h REQUIRED)
include_directories(SYSTEM "${TOML_HEADERS}" "${UNISTRING_HEADERS}")

# One library per folder of src/, each using only the ones before it.
include(cmake/Layer.cmake)
assay_layer(base PkgConfig::jansson PkgConfig::libcurl Threads::Threads m $<IF:$<PLATFORM_ID:Darwin>,c++,stdc++>)
assay_layer(evm PkgConfig::gmp PkgConfig::libsecp256k1 PkgConfig::libcrypto blst)
assay_layer(abi)
assay_layer(chain)
assay_layer(project)
assay_layer(config PkgConfig::yaml-0.1)
assay_layer(analysis)
assay_layer(subject)
assay_layer(sandbox "${UNISTRING}")
assay_layer(trace)
assay_layer(solver PkgConfig::z3)
assay_layer(oracle)
assay_layer(proof)
assay_layer(search)
assay_layer(blocked)
assay_layer(mutation)
assay_layer(harness)
assay_layer(llm)
assay_layer(report)
assay_layer(store)
assay_layer(campaign PkgConfig::hiredis PkgConfig::libssl)
assay_layer(testing)
assay_layer(cli)
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT ASSAY_SANITIZE)
  foreach(layer evm sandbox oracle search) # those that every call goes through
    target_compile_options(assay_${layer} PRIVATE -O3)
  endforeach()
endif()
include(cmake/Stencils.cmake)
include(cmake/WordLists.cmake)

add_executable(assay src/main.c)
target_link_libraries(assay PRIVATE assay_cli)

add_executable(instructions EXCLUDE_FROM_ALL bench/instructions.c)
target_link_libraries(instructions PRIVATE assay_search)
add_executable(replay EXCLUDE_FROM_ALL bench/replay.c)
target_link_libraries(replay PRIVATE assay_campaign "$<$<AND:$<BOOL:${ASSAY_LTO}>,$<C_COMPILER_ID:GNU>>:-flto;-flto=auto>")

include(cmake/Install.cmake)

if(ASSAY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
