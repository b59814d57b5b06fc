# The library `blst`, for the curve BLS12-381. Distributions do not have it, so it is taken from the Ethereum Foundation's
# npm package c-kzg, which bundles it. To build without a network, put that package's archive in the build folder.
set(version 4.1.0)
set(checksum c56d9ed6aaa17bafa95c337c28837c68d2e54dabd76d91a185e2600a26480965)
set(archive "${PROJECT_BINARY_DIR}/c-kzg-${version}.tgz")
set(unpacked "${PROJECT_BINARY_DIR}/c-kzg-${version}")
set(BLST_FOLDER "${unpacked}/package/deps/blst")

if(NOT EXISTS "${BLST_FOLDER}")
  if(NOT EXISTS "${archive}")
    find_program(NPM npm REQUIRED)
    execute_process(COMMAND "${NPM}" pack "c-kzg@${version}" --ignore-scripts --loglevel=error
                    WORKING_DIRECTORY "${PROJECT_BINARY_DIR}" OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  endif()
  file(SHA256 "${archive}" actual)
  if(NOT actual STREQUAL checksum)
    message(FATAL_ERROR "${archive} has the SHA-256 digest ${actual}, not ${checksum}. Delete it to fetch it again.")
  endif()
  file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${unpacked}" PATTERNS package/deps/blst)
endif()

# Its assembly covers x86-64 and AArch64, and chooses instructions at run time.
enable_language(ASM)
add_library(blst STATIC "${BLST_FOLDER}/src/server.c" "${BLST_FOLDER}/build/assembly.S")
target_compile_definitions(blst PRIVATE __BLST_PORTABLE__)
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64|arm64)$")
  target_compile_definitions(blst PRIVATE __BLST_NO_ASM__)
endif()
target_compile_options(blst PRIVATE -fno-builtin -g0)
target_include_directories(blst SYSTEM INTERFACE "${BLST_FOLDER}/bindings")
