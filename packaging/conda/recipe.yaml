# rattler-build build --recipe packaging/conda
context:
  version: 0.1.0

package:
  name: muster
  version: ${{ version }}

source:
  path: ../..

build:
  script: python -m pip install --no-deps --no-build-isolation .
  python:
    entry_points:
      - muster = muster.__main__:main

requirements:
  build: [gxx_linux-64, cmake, ninja, pkg-config, bison, re2c]
  host: [python, pip, setuptools, wheel, pybind11, openmpi, libabseil, cli11, fmt, nlohmann_json, libhwy, isa-l,
         libutf8proc, xxhash, zstd, zlib, bzip2, liblzma-devel, libmemcached, tk, gsl, libthrift, libboost-devel,
         snappy, lz4-c, brotli, re2, openssl, libiconv]
  run: [python, openmpi, tzdata]

tests:
  - script:
      - muster sql "SELECT 6 * 7" | grep -x 42
      - python -c "import muster; assert muster.sql('SELECT 6 * 7').fetchall() == [(42,)]"

about:
  summary: Analyses very large files on threads or MPI ranks, in bounded memory
  # muster's own code is under the MIT licence; GSL, with which it is linked, is not.
  license: MIT AND GPL-3.0-or-later
  license_file: LICENSE
