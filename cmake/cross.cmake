# A toolchain file for Debian's cross compilers. scripts/cross-build uses it, and makes the sysroot.
#   -DMUSTER_TRIPLET=aarch64-linux-gnu -DCMAKE_SYSROOT=FOLDER
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES MUSTER_TRIPLET)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${MUSTER_TRIPLET})
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_CXX_COMPILER ${MUSTER_TRIPLET}-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${CMAKE_SYSTEM_PROCESSOR} -L ${CMAKE_SYSROOT})

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind IN ITEMS LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(libraries ${CMAKE_SYSROOT}/usr/lib/${MUSTER_TRIPLET})
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${libraries}/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig)

# The target's mpicxx cannot run here to say where Open MPI is.
set(MPI_SKIP_COMPILER_WRAPPER ON)
set(MPI_CXX_HEADER_DIR ${libraries}/openmpi/include CACHE PATH "")
set(MPI_CXX_LIB_NAMES mpi CACHE STRING "")
set(MPI_mpi_LIBRARY ${libraries}/openmpi/lib/libmpi.so CACHE FILEPATH "")
# The tests use the target's launcher: a 32-bit rank cannot talk to a 64-bit one on its own host.
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
set(MPIEXEC_EXECUTABLE "${emulator} ${CMAKE_SYSROOT}/usr/bin/orterun" CACHE STRING "")
