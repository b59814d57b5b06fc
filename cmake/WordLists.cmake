# BIP-39's word lists, joined as sandbox/cheats/keys/mnemonics.c reads them. They come from Trezor's Python package
# `mnemonic` (MIT), which is needed only to build.
find_path(WORD_LISTS english.txt PATHS /usr/lib/python3/dist-packages "${PROJECT_BINARY_DIR}/python"
          PATH_SUFFIXES mnemonic/wordlist REQUIRED)
file(GLOB lists "${WORD_LISTS}/*.txt")
set(joined "")
string(ASCII 239 187 191 byte_order_mark) # which Debian 12 has before the first French word
foreach(list IN LISTS lists)
  get_filename_component(language "${list}" NAME_WE)
  file(READ "${list}" words)
  string(REPLACE "${byte_order_mark}" "" words "${words}")
  string(APPEND joined "#${language}\n${words}\n")
endforeach()
file(CONFIGURE OUTPUT word_lists.txt CONTENT "${joined}" @ONLY)
assay_embed(assay_sandbox "${PROJECT_BINARY_DIR}/word_lists.txt")
