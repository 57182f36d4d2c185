#include "trials/caller.hpp"

#include <gpuconv/buffer.hpp>
#include <gpuconv/convolve.hpp>

namespace gpuconv::trials {

Caller::Caller(const Trial& trial, const Device& device) : trial_(trial), device_(device) {
    if (trial.ownStream) {
        stream_.emplace(device);
    }
}

void Caller::setKernel(Convolution& plan, StridedArray& operand, const std::vector<bool>& unread) const {
    withViews(operand, [&](const std::vector<View>& views) {
        if (views.size() == 1) {
            stream_ ? plan.setKernel(views[0], *stream_) : plan.setKernel(views[0]);
            return;
        }
        std::vector<ConstView> parts(views.begin(), views.end());
        for (std::size_t part = 0; part < parts.size() && trial_.separateEntries && !unread.empty(); ++part) {
            const std::size_t entry = part * unread.size() / parts.size();
            parts[part] = unread[entry] ? ConstView(nullptr, parts[part].type(), 0) : parts[part];
        }
        stream_ ? plan.setKernel(parts, *stream_) : plan.setKernel(parts);
    });
}

void Caller::setSpectrum(const Convolution& plan, StridedArray& spectrum, const SpectrumCheck& check) const {
    withViews(spectrum, [&](const std::vector<View>& views) {
        plan.kernel().setSpectrum(views[0].subview(0, views[0].size() - StridedArray::trailingGuard),
                                  optionsFor(check));
    });
}

void Caller::getSpectrum(const Convolution& plan, StridedArray& spectrum, const SpectrumCheck& check) const {
    withViews(spectrum, [&](const std::vector<View>& views) {
        plan.kernel().getSpectrum(views[0].subview(0, views[0].size() - StridedArray::trailingGuard),
                                  optionsFor(check));
    });
}

ApplyOptions Caller::optionsFor(const Subject& subject, std::optional<std::int64_t> items) const {
    ApplyOptions options;
    if (stream_) {
        options.stream(*stream_);
    }
    if (trial_.callerWorkspace) {
        options.workspace(
            Buffer(device_, std::vector<float>(subject.plan->info().workspaceBytes() / sizeof(float), NAN)));
    }
    if (items) {
        options.batch(*items);
    }

    for (const auto& [axis, length, bound] : trial_.variable) {
        options.length(axis, length);
    }
    const Strides& ofOutput = trial_.inPlace ? trial_.inputStrides : trial_.outputStrides;
    const Strides& from = subject.isAdjoint ? ofOutput : trial_.inputStrides;
    const Strides& to = subject.isAdjoint ? trial_.inputStrides : ofOutput;
    if (!trial_.variable.empty() && !from.empty()) {
        options.inputStrides(from);
    }
    if (!trial_.variable.empty() && !to.empty()) {
        options.outputStrides(to);
    }
    return options;
}

void Caller::callOnce(const Subject& subject, const View& from, const View& to,
                      const ApplyOptions& options) const {
    withViews(*subject.prepared, [&](const std::vector<View>& prepared) {
        if (subject.isAdjoint) {
            convolveAdjoint(device_, prepared[0], from, to, trial_.spec(), options);
        } else {
            convolve(device_, trial_.prepareInput ? prepared[0] : from,
                     trial_.prepareInput ? from : prepared[0], to, trial_.spec(), options);
        }
    });
}

void Caller::apply(const Subject& subject, StridedArray& from, StridedArray& to,
                   std::optional<std::int64_t> items) const {
    const ApplyOptions options = optionsFor(subject, items);
    withViews(to, [&](const std::vector<View>& outputs) {
        const auto applyTo = [&](const std::vector<View>& inputs) {
            if (subject.plan == nullptr) {
                callOnce(subject, inputs[0], outputs[0], options);
            } else if (inputs.size() == 1 && outputs.size() == 1) {
                subject.plan->apply(inputs[0], outputs[0], options);
            } else {
                subject.plan->apply(std::vector<ConstView>(inputs.begin(), inputs.end()), outputs, options);
            }
        };
        &from == &to ? applyTo(outputs) : withViews(from, applyTo);
    });
}

void Caller::withViews(StridedArray& array, const std::function<void(const std::vector<View>&)>& use) const {
    const std::vector<View> memory = array.memory();
    std::vector<Buffer> buffers;
    std::vector<View> views;
    views.reserve(memory.size());
    for (const View& part : memory) {
        views.push_back(trial_.onHost ? part.subview(trial_.offset)
                                      : buffers.emplace_back(device_, part).subview(trial_.offset));
    }

    use(views);
    if (stream_ && !buffers.empty()) {
        stream_->synchronize();
    }
    for (std::size_t part = 0; part < buffers.size(); ++part) {
        buffers[part].read(memory[part]);
    }
}

SpectrumOptions Caller::optionsFor(const SpectrumCheck& check) const {
    SpectrumOptions options;
    if (stream_) {
        options.stream(*stream_);
    }
    return check.centred ? options.centred() : options;
}

} // namespace gpuconv::trials
