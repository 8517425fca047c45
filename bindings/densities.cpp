#include "arrays.hpp"

namespace eoc::bindings {

void register_densities(py::module_&) {}

}  // namespace eoc::bindings
