# Builds the report's page into spillway_tools, so that spillsim needs no file beside it.
foreach(kind html css js)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/page.${kind} page_${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/page.${kind})
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/page_assets.h.in generated/report_page_assets.h @ONLY)
target_include_directories(spillway_tools SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
