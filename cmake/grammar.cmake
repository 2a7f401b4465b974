# SQL's lexer and parser, as re2c and Bison make them. They are a target of their own, so that generated code is held
# to neither the project's warnings nor its lint.
set(generated ${PROJECT_BINARY_DIR}/grammar)
set(parse ${PROJECT_SOURCE_DIR}/src/sql/parse)
file(MAKE_DIRECTORY ${generated})
bison_target(grammar ${parse}/grammar.y ${generated}/grammar.cc DEFINES_FILE ${generated}/grammar.h
  COMPILE_FLAGS "-Wall -Wno-empty-rule -Wno-precedence -Werror")
add_custom_command(OUTPUT ${generated}/lexer.cc DEPENDS ${parse}/lexer.re
  COMMAND ${MUSTER_RE2C} -W -Werror --no-generation-date ${parse}/lexer.re -o ${generated}/lexer.cc)

add_library(muster_grammar OBJECT ${generated}/grammar.cc ${generated}/lexer.cc)
set_target_properties(muster_grammar PROPERTIES UNITY_BUILD OFF POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_compile_options(muster_grammar PRIVATE -w -O1)
target_include_directories(muster_grammar SYSTEM PUBLIC ${generated})
target_link_libraries(muster_grammar PRIVATE muster_engine)
