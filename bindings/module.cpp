#include <pybind11/pybind11.h>

namespace eoc::bindings {

void register_runtime(pybind11::module_&);
void register_outputs(pybind11::module_&);
void register_neighbors(pybind11::module_&);
void register_densities(pybind11::module_&);
void register_trees(pybind11::module_&);
void register_forests(pybind11::module_&);
void register_feature_maps(pybind11::module_&);
void register_laplace(pybind11::module_&);
void register_diversity(pybind11::module_&);
void register_selection(pybind11::module_&);
void register_fusion(pybind11::module_&);
void register_ecoc(pybind11::module_&);

PYBIND11_MODULE(_core, module) {
  register_runtime(module);
  register_outputs(module);
  register_neighbors(module);
  register_densities(module);
  register_trees(module);
  register_forests(module);
  register_feature_maps(module);
  register_laplace(module);
  register_diversity(module);
  register_selection(module);
  register_fusion(module);
  register_ecoc(module);
}

}  // namespace eoc::bindings
