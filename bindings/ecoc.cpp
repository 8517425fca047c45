#include "arrays.hpp"
#include "eoc/ecoc/decode.hpp"
#include "eoc/ecoc/design.hpp"
#include "eoc/ecoc/evolve.hpp"

namespace eoc::bindings {
namespace {

Array<std::int8_t> code_array(Code code) {
  return to_array(std::move(code.signs), {code.rows, code.cols});
}

void register_codes(py::module_& module) {
  module.def(
      "design_code",
      [](Index n_classes, Index n_columns, std::uint64_t seed) {
        return code_array(without_gil([&] { return design_code(n_classes, n_columns, seed); }));
      },
      "n_classes"_a, "n_columns"_a, "seed"_a);

  py::enum_<CodeCriterion>(module, "CodeCriterion")
      .value("hamming", CodeCriterion::hamming)
      .value("diversity", CodeCriterion::diversity);
  module.def(
      "evolve_code",
      [](Index n_classes, Index n_columns, CodeCriterion criterion, Index population_size,
         Index n_generations, double mutation_probability, std::uint64_t seed) {
        const EvolutionSettings settings{criterion, population_size, n_generations,
                                         mutation_probability, seed};
        auto evolved = without_gil([&] { return evolve_code(n_classes, n_columns, settings); });
        return std::pair(code_array(std::move(evolved.code)), to_array(std::move(evolved.history)));
      },
      "n_classes"_a, "n_columns"_a, "criterion"_a, "population_size"_a, "n_generations"_a,
      "mutation_probability"_a, "seed"_a);
}

void register_decoder(py::module_& module) {
  py::enum_<DecodingLoss>(module, "DecodingLoss")
      .value("hamming", DecodingLoss::hamming)
      .value("hinge", DecodingLoss::hinge)
      .value("exponential", DecodingLoss::exponential)
      .value("squared", DecodingLoss::squared)
      .value("logistic", DecodingLoss::logistic);
  py::class_<Decoder>(module, "Decoder")
      .def(py::init([](const Array<std::int8_t>& code, DecodingLoss loss) {
             const CodeView view = as_matrix(code);
             return without_gil([&] { return Decoder(view, loss); });
           }),
           "code"_a, "loss"_a)
      .def(
          "predict",
          [](const Decoder& decoder, const Array<double>& outputs) {
            const auto view = as_matrix(outputs);
            auto classes = new_array<ClassCode>(view.cols);
            const std::span out(classes.mutable_data(), view.cols);
            without_gil([&] { decoder.predict(view, out); });
            return classes;
          },
          "outputs"_a)
      .def(
          "predict_proba",
          [](const Decoder& decoder, const Array<double>& outputs, double sharpness) {
            const auto view = as_matrix(outputs);
            auto probabilities = new_array<double>(view.cols, decoder.n_classes());
            const auto out = as_mutable_matrix(probabilities);
            without_gil([&] { decoder.predict_proba(view, sharpness, out); });
            return probabilities;
          },
          "outputs"_a, "sharpness"_a);
}

}  // namespace

void register_ecoc(py::module_& module) {
  register_codes(module);
  register_decoder(module);
}

}  // namespace eoc::bindings
