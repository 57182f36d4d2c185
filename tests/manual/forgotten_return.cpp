// The compiler must warn of both operations, which leave the value as it is.
#include <gpuconv/operation.hpp>

const gpuconv::Operation<gpuconv::Sample> dropsResult = [](const gpuconv::Sample& s) { s.value() * 2; };

const gpuconv::Operation<gpuconv::Sample> keepsResultToItself = [](const gpuconv::Sample& s) {
    const gpuconv::Expr twice = s.value() * 2;
};
