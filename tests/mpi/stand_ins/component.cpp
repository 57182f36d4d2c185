// Stands in for a component of Open MPI or UCX, of which it only matters whether it is loaded.

extern "C" void standInComponent() {}
