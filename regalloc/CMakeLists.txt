spillway_layer(spillway_regalloc)

# The public headers have names, such as Kernel, that the passes use for types of the IR.
file(GLOB public_sources CONFIGURE_DEPENDS api/*.cc graph/*.cc)
set_source_files_properties(${public_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
