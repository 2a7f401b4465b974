"""Has CMake build the package's module and program. CMAKE_ARGS adds to its options."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pybind11
from setuptools import Extension, setup  # type: ignore
from setuptools.command.build_ext import build_ext  # type: ignore

ROOT = Path(__file__).resolve().parent


class BuildWithCMake(build_ext):  # type: ignore
    def build_extension(self, extension: Extension) -> None:
        build = ROOT / "build" / "wheel"
        package = Path(self.get_ext_fullpath(extension.name)).resolve().parent
        jobs = subprocess.check_output([ROOT / "scripts" / "build-jobs"], text=True).strip()
        commands = (
            ["--preset", "release", "-B", build, "--fresh", "-DMUSTER_WITH_PYTHON=ON",
             f"-DPython_EXECUTABLE={sys.executable}", f"-Dpybind11_DIR={pybind11.get_cmake_dir()}",
             *shlex.split(os.environ.get("CMAKE_ARGS", ""))],
            ["--build", build, "--target", "muster_python", "--parallel", jobs],
            ["--install", build, "--component", "python", "--strip", "--prefix", package],
        )
        for words in commands:
            subprocess.run(["cmake", *map(str, words)], cwd=ROOT, check=True)


setup(version=re.findall(r"project\(muster VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
      ext_modules=[Extension("muster._core", [])], cmdclass={"build_ext": BuildWithCMake})
