#include "arrays.hpp"

namespace eoc::bindings {

void register_diversity(py::module_&) {}

}  // namespace eoc::bindings
