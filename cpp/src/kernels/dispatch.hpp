// Each .cpp file in this folder is compiled once per instruction set. It exports one table of
// function pointers, by specialising compiled_kernels, and keeps all else in an unnamed namespace.
// It must not instantiate std:: or Eigen templates: the linker could hand an AVX copy of one to
// baseline code.
#pragma once

#include "eoc/isa.hpp"
#include "eoc/views.hpp"

namespace eoc {

template <class Table, Isa isa>
const Table& compiled_kernels();

template <class Table>
const Table& kernels() {
  switch (active_isa()) {
#if defined(__x86_64__)
    case Isa::avx512:
      return compiled_kernels<Table, Isa::avx512>();
    case Isa::avx2:
      return compiled_kernels<Table, Isa::avx2>();
#elif defined(__aarch64__)
    case Isa::neon:
      return compiled_kernels<Table, Isa::neon>();
#endif
    default:
      return compiled_kernels<Table, Isa::baseline>();
  }
}

}  // namespace eoc
