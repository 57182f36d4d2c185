#pragma once

#include "fusion/problem/job.hpp"
#include "operations/formula_builder.hpp"
#include "operations/shard.hpp"
#include "operations/signature.hpp"
#include "support/hidden.hpp"

#include <gpuconv/operation.hpp>

#include <map>

namespace gpuconv {

struct GPUCONV_HIDDEN Array::State {
    std::string name;
    Type type;
    Shape shape;
    std::optional<Strides> strides;
    bool isOpenEnded = false;
};

struct GPUCONV_HIDDEN ArgmaxOptions::State {
    std::vector<std::pair<int, std::int64_t>> windows;
    std::optional<Expr> label;
    bool isRunning = false;
};

/// The operations that one function is made of, as they run.
struct GPUCONV_HIDDEN Sample::State : FormulaBuilder {
    enum class Hook { Load, Spectrum, Store };

    /// A leaf of the function: its value, or a factor in the spectrum.
    struct Source {
        fusion::Node::Op op = fusion::Node::Op::Value;
        bool isComplex = true;
        std::int64_t channels = 1;
    };

    /// Bin i has the harmonic first + step * i.
    struct Harmonics {
        std::int64_t first = 0;
        std::int64_t step = 1;
    };

    /// The job's problem has its type already.
    State(fusion::Job& ofJob, Signature& ofCalls, Shape hookShape, bool isComplex);

    /// The stage then has only that part of its shape, and of its arrays. Operations still see the whole.
    void takeShard(const std::optional<Sharding>& cut);

    /// Errors then name the stage.
    void run(Hook nextHook, const std::vector<Operation<Sample>>& operations);
    void run(Hook nextHook, const std::vector<Operation<Bin>>& operations);

    /// Null if nothing ran. Throws `LimitExceeded` if it is too large.
    std::shared_ptr<const fusion::Function> finish() const;

    std::string_view hookName() const;
    int axisNumbered(int axis) const;

    Expr leaf(const Source& source) const { return FormulaBuilder::leaf(source.op, source.isComplex); }

    /// Of what comes from memory or from the call: a real has at least the plan's precision.
    Expr widened(fusion::Pair parts) const;

    /// The same expression in a fixed channel, of so many.
    Expr inChannel(const Expr& expr, std::int64_t channel, std::int64_t channels) const;

    /// Checks that it broadcasts to a shape, and adds it to the signature.
    Signature::Array& declare(const Array& array, const Shape& within);
    Signature::Array& declareWritten(const Array& array, const Shape& exactly);

    void requireWritingHook(const Array& array) const;

    fusion::Job& job;
    Signature& signature;
    Shape lengths;                      ///< Of the transform along each axis; 0 for none.
    std::map<int, Harmonics> harmonics; ///< Along the axes of cosines and sines.
    int channelAxis = -1;
    int cutAxis = -1;
    Shard part;
    bool mayHaveRuns = false;

    // What only some stages have.
    std::function<fusion::Pair()> input;
    std::function<fusion::Pair()> oldOutput;
    std::optional<Source> inputSpectrum;
    std::optional<Source> kernelSpectrum;

    Hook hook = Hook::Load;
    Expr current;
    Expr condition = true;
    std::vector<fusion::Write> writes;
    std::optional<fusion::Runs> runs;
    bool readsChannels = false;
    bool hasRun = false;

private:
    std::int64_t extentOnCut(const Array& array) const;
    Array shardOf(const Array& array) const;
    void runEach(Hook nextHook, std::size_t count,
                 const std::function<std::pair<std::vector<Expr>, bool>(std::size_t)>& call);
    void take(const std::vector<Expr>& values, bool isPerChannel);
    Expr asValue(const Expr& returned) const;
};

using Tracer = StateOf<Sample>;

/// Throws `InvalidArgument` or `LimitExceeded`.
ArrayLayout layoutOf(const Array& array);

/// An element of the input or the output, from its memory: in a channel, or in its own (-1).
fusion::Pair readOwn(const fusion::Problem& problem, fusion::Array array, const ArrayLayout& layout,
                     std::int64_t channel = -1);

} // namespace gpuconv
