// The stand-in mpi.h has the extensions too.
#pragma once
