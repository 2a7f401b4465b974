// What every SpecTcl header brings. These headers must compile as C++11, and spell their names as SpecTcl does.
#pragma once

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#include <algorithm>
#include <iostream>
#include <list>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#ifndef HAVE_STD_NAMESPACE
#define HAVE_STD_NAMESPACE 1
#endif
#ifndef SPECTCL_5_INIT
#define SPECTCL_5_INIT 1
#endif
#define STD(name) std::name  // NOLINT(bugprone-macro-parentheses)

// As ROOT has them.
using Char_t = char;
using UChar_t = unsigned char;
using Short_t = short;
using UShort_t = unsigned short;
using Int_t = int;
using UInt_t = unsigned int;
using Long_t = long;
using ULong_t = unsigned long;
using Float_t = float;
using Bool_t = bool;

using DFloat_t = double;
using Address_t = void*;
const Bool_t kfTRUE = true;
const Bool_t kfFALSE = false;

namespace muster {
namespace spectra {

// muster's side of these classes.
class Tailored;
class TreeRegistry;

}  // namespace spectra
}  // namespace muster
