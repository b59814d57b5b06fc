# Writes the file INPUT to OUTPUT as the C string SYMBOL.
file(READ "${INPUT}" hex HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${hex}")
file(WRITE "${OUTPUT}" "const char ${SYMBOL}[] = {${characters}0};\n")
