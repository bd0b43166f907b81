# cmake -DPAGE=FOLDER -DNAME=LIST -P embed.cmake: writes LIST.c, which holds the folder's files.

file(GLOB_RECURSE paths RELATIVE ${PAGE} ${PAGE}/*.js ${PAGE}/*.css)
set(arrays "")
set(rows "")
foreach(path IN LISTS paths)
  string(MAKE_C_IDENTIFIER ${path} name)
  file(READ ${PAGE}/${path} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${hex})
  string(APPEND arrays "static const unsigned char ${name}[] = {${bytes}};\n")
  string(APPEND rows "    {\"${path}\", ${name}, sizeof ${name}},\n")
endforeach()
file(WRITE ${NAME}.c
     "#include \"assets/assets.h\"\n${arrays}const zp_asset ${NAME}[] = {\n${rows}    {0}};\n")
