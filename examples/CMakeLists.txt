foreach(example IN ITEMS word_count mutual_friends page_rank)
  add_executable(${example} ${example}.cc)
  target_link_libraries(${example} PRIVATE muster::muster)
endforeach()
