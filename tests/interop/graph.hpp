#pragma once

#include "runtime_caller.hpp"

// On NVIDIA's platform, HIP wraps CUDA's graph calls only for nvcc.
#ifdef __HIP_PLATFORM_AMD__
#define GRAPH(name) hip##name
#else
#define GRAPH(name) cuda##name
#endif

namespace gpuconv::test {

/// What some calls enqueue on a stream. It is captured in the strictest mode, where the driver refuses to
/// allocate or to wait.
class Graph {
public:
    Graph(RuntimeCaller::Queue queue, const std::function<void()>& calls) : queue_(std::move(queue)) {
        require(GRAPH(StreamBeginCapture)(queue_.get(), GRAPH(StreamCaptureModeGlobal)));
        CHECK_NOTHROW(calls());
        GRAPH(Graph_t) graph = nullptr;
        require(GRAPH(StreamEndCapture)(queue_.get(), &graph));
        graph_ = owned(graph, GRAPH(GraphDestroy));

        GRAPH(GraphExec_t) executable = nullptr;
        require(GRAPH(GraphInstantiateWithFlags)(&executable, graph, 0));
        executable_ = owned(executable, GRAPH(GraphExecDestroy));
    }

    int nodes() const {
        std::size_t count = 0;
        require(GRAPH(GraphGetNodes)(graph_.get(), nullptr, &count));
        return static_cast<int>(count);
    }

    void replay() const {
        require(GRAPH(GraphLaunch)(executable_.get(), queue_.get()));
        RuntimeCaller::finish(queue_);
    }

private:
    static void require(GRAPH(Error_t) status) { REQUIRE(static_cast<int>(status) == 0); }

    RuntimeCaller::Queue queue_;
    std::shared_ptr<std::remove_pointer_t<GRAPH(Graph_t)>> graph_;
    std::shared_ptr<std::remove_pointer_t<GRAPH(GraphExec_t)>> executable_;
};

} // namespace gpuconv::test
