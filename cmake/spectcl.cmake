# A folder that users' SpecTcl Makefiles can take for INSTDIR: build/spectcl, which is installed as lib/muster/spectcl.
set(spectcl_folder ${PROJECT_BINARY_DIR}/spectcl)

muster_sources(tailored_sources src spectra/tailored)
add_library(muster_spectcl SHARED ${tailored_sources})
set_target_properties(muster_spectcl PROPERTIES UNITY_BUILD_MODE GROUP CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${spectcl_folder}/lib)
target_include_directories(muster_spectcl PUBLIC include/spectcl ${spectcl_folder}/include)
target_link_libraries(muster_spectcl PRIVATE muster_spectra PkgConfig::tcl)
target_link_options(muster_spectcl INTERFACE LINKER:--build-id)

file(GLOB own_headers CONFIGURE_DEPENDS include/spectcl/muster_spectcl/*.h)
foreach(header IN LISTS own_headers)
  cmake_path(GET header FILENAME name)
  configure_file(${header} ${spectcl_folder}/include/muster_spectcl/${name} COPYONLY)
endforeach()
list(JOIN tcl_CFLAGS " " tcl_compile_flags)
list(JOIN tcl_LDFLAGS " " tcl_link_flags)
configure_file(cmake/SpecTcl_Makefile.include ${spectcl_folder}/etc/SpecTcl_Makefile.include @ONLY)

# Each of SpecTcl's headers is one line, which includes `part`.
function(spectcl_headers part)
  foreach(name IN LISTS ARGN)
    file(CONFIGURE OUTPUT ${spectcl_folder}/include/${name}.h CONTENT "#include <muster_spectcl/${part}.h>\n")
  endforeach()
endfunction()
spectcl_headers(core config histotypes buftypes Analyzer TCLAnalyzer BufferDecoder CRingBufferDecoder BufferTranslator
  TranslatorPointer Event EventProcessor EventSink FilterEventProcessor TreeParameter CTreeParameter CTreeParameterArray
  CTreeVariable CTreeVariableArray TclGrammerApp TCLApplication TCLInterpreter SpecTcl Globals Parameter Spectrum
  Spectrum1DW Spectrum2DW SpectrumFactory Histogrammer TCLHistogrammer Contour GateContainer Exception CTreeException)
spectcl_headers(ring_items DataFormat CRingItem CPhysicsEventItem CRingItemFactory FragmentIndex)
spectcl_headers(ddas DDASHit DDASBuiltUnpacker ParameterMapper)

# Empty, for Makefiles that name the libraries whose part muster_spectcl plays.
foreach(name IN ITEMS DDASUnpacker ddasformat FragmentIndex dataformat daqio DataFlow url Exception)
  file(CONFIGURE OUTPUT ${spectcl_folder}/lib/lib${name}.a CONTENT "!<arch>\n")
endforeach()
