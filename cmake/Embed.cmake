# cmake -DINPUT=file -DOUTPUT=file -P Embed.cmake writes the bytes of a file as a string literal of C++.
file(READ "${INPUT}" text HEX)
string(REGEX REPLACE ".." "\\\\x\\0" text "${text}")
file(WRITE "${OUTPUT}" "\"${text}\"\n")
